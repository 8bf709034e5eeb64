"""Evidence: a score for each class and place of one picture, before any smoothing."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import sparse

from tileviz.engine.decomposition.cells import Cells

#: Scores are multiplied by this to give log-odds against "no class".
LOG_ODDS_A_SCORE = 3.0
#: No class, nor "no class", is taken to be less likely than the likeliest by more than this, in log-odds.
WIDEST_ODDS = 6.0
LEAST_SCORE = -WIDEST_ODDS / LOG_ODDS_A_SCORE
#: Fine evidence is shown with at most this many places, and pooled into cells from about this many.
_MOST_SHOWN = 1_500_000
_POOLED = 65_000


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities for these logits, along the first axis."""
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Return the probability of no class, which scores zero, and then that of each class."""
    no_class = np.zeros((1, *scores.shape[1:]))
    return softmax(LOG_ODDS_A_SCORE * np.concatenate([no_class, scores], dtype=np.float32))


def _thinned(layers: np.ndarray, most: int) -> np.ndarray:
    """Return evenly spaced rows and columns of some layers, with at most about so many places."""
    step = math.ceil(math.sqrt(layers[0].size / most))
    return layers[:, step // 2 :: step, step // 2 :: step] if step < min(layers.shape[1:]) else layers


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a model makes of one picture. A score above zero speaks for its class.

    Attributes
    ----------
    classes : tuple of str
        The classes that were scored.
    scores : (classes, rows, columns)
        The scores, as finely as the features give them or, of a very large picture, as it can be shown.
    cells : Cells
        The division of the frame that the paper's program is solved on.
    cell_scores : (classes, cells)
        Each cell's mean score.
    words : (cells, words) or None
        The count of each word in each cell, if the words were read.
    pixel_scores : (classes, height, width) or None
        Each pixel's own scores, if the evidence is fine.
    """

    classes: tuple[str, ...]
    scores: np.ndarray
    cells: Cells
    cell_scores: np.ndarray
    words: sparse.csr_array | None
    pixel_scores: np.ndarray | None = None

    @classmethod
    def of_pixels(
        cls, classes: tuple[str, ...], scores: np.ndarray, cells: Cells, words: sparse.csr_array | None
    ) -> "Evidence":
        """Return fine evidence. A cell's scores are the log-odds of its pixels' mean probabilities."""
        chances = probabilities(_thinned(scores, _POOLED))
        size = cells.raster_size
        means = cells.means(
            np.array([cv2.resize(layer, size, interpolation=cv2.INTER_AREA) for layer in chances])
        )
        cell_scores = np.log(means[1:].clip(1e-9) / means[0].clip(1e-9)) / LOG_ODDS_A_SCORE
        return cls(classes, _thinned(scores, _MOST_SHOWN), cells, cell_scores, words, scores)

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
