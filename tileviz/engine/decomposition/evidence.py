"""Evidence: a score for each class and place of one picture, before any smoothing."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import sparse

from tileviz.engine.decomposition.cells import Cells

#: Scores are multiplied by this to give log-odds against "no class".
LOG_ODDS_A_SCORE = 3.0


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities for these logits, along the first axis."""
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Return the probability of no class, which scores zero, and then that of each class."""
    no_class = np.zeros((1, *scores.shape[1:]))
    return softmax(LOG_ODDS_A_SCORE * np.concatenate([no_class, scores], dtype=np.float32))


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a model makes of one picture. A score above zero speaks for its class.

    Attributes
    ----------
    classes : tuple of str
        The classes that were scored.
    scores : (classes, rows, columns)
        The scores, as finely as the features give them.
    cells : Cells
        The division of the frame that the paper's program is solved on.
    cell_scores : (classes, cells)
        Each cell's mean score.
    words : (cells, words)
        The count of each word in each cell.
    """

    classes: tuple[str, ...]
    scores: np.ndarray
    cells: Cells
    cell_scores: np.ndarray
    words: sparse.csr_array

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The probability of no class and then of each class, (classes + 1, rows, columns)."""
        return probabilities(self.scores)

    def probabilities_at(self, size: tuple[int, int]) -> np.ndarray:
        """Return the `probabilities` of the scores interpolated to (width, height)."""
        return probabilities(np.array([cv2.resize(layer, size) for layer in self.scores.astype(np.float32)]))

    @property
    def certainty(self) -> np.ndarray:
        """The probability of what is likeliest at each place, (rows, columns)."""
        return self.probabilities.max(axis=0)
