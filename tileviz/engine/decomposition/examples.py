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

#: A truth image shows where a class is. It is a square of this side, with values from 0 to 1.
TRUTH_SIDE = 32
#: The truth image of a class that fills its picture.
WHOLE = np.ones((TRUTH_SIDE, TRUTH_SIDE), np.float32)


def box_image(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """Return the truth image of a box in the unit square: how much of each pixel it covers."""
    return np.outer(_covered_between(y0, y1), _covered_between(x0, x1)).astype(np.float32)


def _covered_between(start: float, end: float) -> np.ndarray:
    """Return how much of each pixel along one side of a truth image lies between two places from 0 to 1."""
    pixels = np.arange(TRUTH_SIDE)
    return (end * TRUTH_SIDE - pixels).clip(0, 1) - (start * TRUTH_SIDE - pixels).clip(0, 1)


def on_cells(image: np.ndarray, cells: Cells) -> np.ndarray:
    """Return each cell's mean of an image of the frame, which may have any size."""
    return cells.means(cv2.resize(image, cells.raster_size, interpolation=cv2.INTER_AREA))


@dataclass(frozen=True, eq=False)
class Truth:
    """What is known of one picture. Each of its `objects` is a class number and a truth image."""

    objects: Sequence[tuple[int, np.ndarray]]

    @cached_property
    def images(self) -> dict[int, np.ndarray]:
        """A truth image for each class in the picture, with all of that class's objects."""
        merged: dict[int, np.ndarray] = {}
        for label, image in self.objects:
            merged[label] = np.maximum(merged.get(label, 0), image)
        return merged

    @property
    def covered(self) -> np.ndarray:
        """A truth image of all the objects together."""
        return np.max([np.zeros_like(WHOLE), *self.images.values()], axis=0)

    def shares(self, classes: int) -> np.ndarray:
        """Return the share of each cell of the standard grid that each class covers, (classes, cells)."""
        shares = np.zeros((classes, STANDARD_GRID**2), np.float32)
        for label, image in self.images.items():
            on_grid = cv2.resize(image, (STANDARD_GRID, STANDARD_GRID), interpolation=cv2.INTER_AREA)
            shares[label] = on_grid.ravel()
        return shares


class RawScorer(Protocol):
    """A learned classifier, before calibration."""

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        """Return a picture's scores, (classes, cells), in the classifier's own units."""


class Learner(Protocol):
    """A way to learn classifiers.

    It is made once from the training pictures' codes, and can then be fitted to any truth about any of them.
    """

    #: Whether scores are log-odds already, so that one threshold serves every class.
    calibrated: bool

    def fit(self, truths: dict[int, Truth], classes: int, progress: Progress) -> np.ndarray:
        """Return weights, with a row for each class, from the truths of the pictures with these numbers."""

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        """Return a training picture's scores on the standard grid, (classes, cells)."""

    def scorer(self, weights: np.ndarray) -> RawScorer:
        """Return the classifier that has these weights, which can score any picture."""


def overlaps(chosen: np.ndarray, shares: np.ndarray, areas: np.ndarray | float = 1.0) -> np.ndarray:
    """Return the IoU, along the last axis, of the chosen cells with a truth that covers `shares` of each."""
    intersection = (chosen * shares * areas).sum(axis=-1)
    union = ((chosen + shares) * areas).sum(axis=-1) - intersection
    return intersection / np.maximum(union, 1e-12)
