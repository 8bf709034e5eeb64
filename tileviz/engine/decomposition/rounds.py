"""One round of learning from boxes or picture labels: decide anew what each undecided token is."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.decomposition.lessons import BACKGROUND, Examples, Lesson
from tileviz.engine.decomposition.neighbours import first_guess
from tileviz.engine.decomposition.softmax import probabilities
from tileviz.engine.progress import Progress

#: A round shares a token as the predicted probability to the first power times the first guess to the second.
_SHARPENING = 2.0
_ANCHORING = 0.5
_LEAST_GUESS = 0.01
#: A class keeps at least this share of its boxes in each picture, or of the picture if it has only a label.
LEAST_OF_BOX = 0.6
_LEAST_OF_PICTURE = 0.08
_SCALING_STEPS = 6


class Sharer:
    """Shares the undecided part of each example among its candidates and the background.

    All shares are (classes + 1, examples), and `guess` is the first.
    """

    def __init__(self, lessons: Sequence[Lesson], examples: Examples, progress: Progress) -> None:
        pictures, self._starts, self._picture_of = np.unique(
            examples.pictures, return_index=True, return_inverse=True
        )
        self._mass = examples.undecided * examples.weights
        self._is_unplaced = np.array([lessons[picture].unplaced for picture in pictures])
        in_boxes = examples.candidates / examples.candidates.sum(axis=0).clip(1e-9)
        self.guess = np.vstack([in_boxes, np.zeros(len(self._mass))], dtype=np.float32)
        unplaced = self._is_unplaced[self._picture_of]
        if unplaced.any():
            self.guess[:, unplaced] = first_guess(lessons, examples, unplaced, progress)
        allowed = np.vstack([examples.candidates > 0, np.ones(len(self._mass), bool)])
        self._anchor = allowed * np.where(unplaced, self.guess + _LEAST_GUESS, 1) ** _ANCHORING

        label_counts = np.array([len(lessons[picture].labels) for picture in pictures])
        least_shares = np.where(
            self._is_unplaced, (_LEAST_OF_PICTURE * label_counts).clip(0, 1), LEAST_OF_BOX
        )
        self._least = least_shares * self._by_picture(in_boxes)
        self._guessed_background = self._by_picture(self.guess)[BACKGROUND]

    def _by_picture(self, shares: np.ndarray) -> np.ndarray:
        """Return the number of undecided tokens that each row gets in each picture, and never quite 0."""
        return np.add.reduceat(shares * self._mass, self._starts, axis=1) + 1e-6

    def share(self, logits: np.ndarray) -> np.ndarray:
        """Return the shares that these logits give, once each picture's classes have their least sizes.

        Left alone, rounds would wear boxed objects away. With picture labels they would rather eat the
        background, of which there are no certain examples, so that keeps the size that was first guessed.
        """
        odds = (probabilities(_SHARPENING * logits) + 1e-12) * self._anchor
        boosts = np.ones((len(odds), len(self._starts)), np.float32)
        for _ in range(_SCALING_STEPS):
            shares = odds * boosts[:, self._picture_of]
            shares /= shares.sum(axis=0)
            sizes = self._by_picture(shares)
            boosts[:BACKGROUND] = (boosts[:BACKGROUND] * self._least / sizes[:BACKGROUND]).clip(1, 1e12)
            boosts[BACKGROUND] *= np.where(self._is_unplaced, self._guessed_background / sizes[BACKGROUND], 1)
            boosts[BACKGROUND] = boosts[BACKGROUND].clip(1e-12, 1e12)
        return shares
