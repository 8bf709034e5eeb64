"""What each way of learning must offer."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.model import Classifier
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.progress import Progress

FOLDS = 3
#: Weak learning relabels its pictures at most this many times.
ROUNDS = 10


class Fit(NamedTuple):
    """A fitted classifier, with what it takes to measure it and to learn more from the same truth.

    `without_fold` gives the classifier that has not seen the pictures of one fold. `truths` are those that
    weak learning guessed, by the number of their picture.
    """

    classifier: Classifier | PixelClassifier
    without_fold: Callable[[int, Progress], Classifier | PixelClassifier] | None = None
    truths: Mapping[int, GroundTruth] | None = None


class RawScorer(Protocol):
    """A learned classifier, before calibration."""

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        """Return a picture's scores, (classes, cells), in the classifier's own units."""


class Learner(Protocol):
    """A way to learn each class against the rest.

    It is made once from the training pictures' codes, and can then be fitted to any truth about any of them.
    """

    #: Whether scores are log-odds already, so that one threshold serves every class.
    calibrated: bool

    def fit(self, truths: dict[int, GroundTruth], classes: int, progress: Progress) -> np.ndarray:
        """Return weights, with a row for each class, from the truths of the pictures with these numbers."""

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        """Return a training picture's scores on the standard grid, (classes, cells)."""

    def scorer(self, weights: np.ndarray) -> RawScorer:
        """Return the classifier that has these weights, which can score any picture."""
