"""What classifiers learn from, and what each way of learning must offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells
from tileviz.engine.progress import Progress

#: Where a class is, is a square image of this side with values from 0 to 1.
TRUTH = 32
WHOLE = np.ones((TRUTH, TRUTH), np.float32)


def box_image(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """How much of each pixel a box in the unit square covers."""
    start, end = (np.array([[x0, y0], [x1, y1]])[:, :, None] * TRUTH - np.arange(TRUTH)).clip(0, 1)
    across, down = end - start
    return np.outer(down, across).astype(np.float32)


def on_cells(image: np.ndarray, cells: Cells) -> np.ndarray:
    """Each cell's mean of an image of the frame, of any size."""
    return cells.means(cv2.resize(image, cells.raster.shape[::-1], interpolation=cv2.INTER_AREA))


@dataclass(frozen=True, eq=False)
class Truth:
    """One picture's objects: each a class number and an image of where it is."""

    objects: Sequence[tuple[int, np.ndarray]]

    @cached_property
    def images(self) -> dict[int, np.ndarray]:
        merged: dict[int, np.ndarray] = {}
        for label, image in self.objects:
            merged[label] = np.maximum(merged.get(label, 0), image)
        return merged

    @property
    def covered(self) -> np.ndarray:
        """An image of where any object is."""
        return np.max([0 * WHOLE, *self.images.values()], axis=0)

    def shares(self, classes: int) -> np.ndarray:
        """(classes, cells) on the usual grid."""
        shares = np.zeros((classes, STANDARD_GRID**2), np.float32)
        for label, image in self.images.items():
            shares[label] = cv2.resize(
                image, (STANDARD_GRID, STANDARD_GRID), interpolation=cv2.INTER_AREA
            ).ravel()
        return shares


class RawScorer(Protocol):
    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        """(classes, cells), in the classifier's own units, whatever the picture's size."""


class Learner(Protocol):
    """Made from the training pictures' codes, and then fitted to any truth about any of them."""

    #: Whether scores are log-odds already, so that one threshold serves every class.
    calibrated: bool

    def fit(self, truths: dict[int, Truth], classes: int, progress: Progress) -> np.ndarray:
        """Weights, a row for each class, from the pictures with these numbers."""

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        """A training picture's scores on the usual grid."""

    def scorer(self, weights: np.ndarray) -> RawScorer: ...


def overlaps(chosen: np.ndarray, shares: np.ndarray, areas: np.ndarray | float = 1.0) -> np.ndarray:
    """IoU, along the last axis, of chosen cells with a truth that covers `shares` of each."""
    hits = (chosen * shares * areas).sum(axis=-1)
    return hits / np.maximum(((chosen + shares) * areas).sum(axis=-1) - hits, 1e-12)
