"""What classifiers learn from, and what each way of learning must offer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from tileviz.engine.dataset import coverage
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells
from tileviz.engine.progress import Progress

#: A truth image shows where a class is. It is a square of this side, with values from 0 to 1.
TRUTH_SIDE = 32
#: The truth image of a class that fills its picture.
WHOLE = np.ones((TRUTH_SIDE, TRUTH_SIDE), np.float32)
#: The truth image of nothing.
EMPTY = np.zeros_like(WHOLE)
#: Less of a pixel than this is rounding noise.
_NOISE = 1e-3


def box_image(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """Return the truth image of a box in the unit square: how much of each pixel it covers."""
    return coverage.box_image((x0, y0, x1, y1), (TRUTH_SIDE, TRUTH_SIDE))


def _on_grid(image: np.ndarray) -> np.ndarray:
    """Return a truth image's mean in each cell of the standard grid."""
    return cv2.resize(image, (STANDARD_GRID, STANDARD_GRID), interpolation=cv2.INTER_AREA).ravel()


def _without_noise(image: np.ndarray) -> np.ndarray:
    return np.where(image > _NOISE, image, np.float32(0))


@dataclass(frozen=True, eq=False)
class Truth:
    """What is known of one picture. Each of its `objects` is a class number and a truth image.

    `unknown` is a truth image of the pixels that may be anything. They must teach nothing and score nothing.
    """

    objects: Sequence[tuple[int, np.ndarray]]
    unknown: np.ndarray = field(default_factory=lambda: EMPTY)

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
        return sum(self.images.values(), EMPTY).clip(0, 1)

    @property
    def known(self) -> np.ndarray:
        """A truth image of all that is known, whether object or background."""
        return _without_noise(1 - self.unknown)

    @property
    def background(self) -> np.ndarray:
        """A truth image of what is known to hold no object."""
        return _without_noise(self.known - self.covered)

    @property
    def known_shares(self) -> np.ndarray:
        """The share of each cell of the standard grid that is known, (cells,)."""
        return _on_grid(self.known)

    def shares(self, classes: int) -> np.ndarray:
        """Return the share of each cell of the standard grid that each class covers, (classes, cells)."""
        shares = np.zeros((classes, STANDARD_GRID**2), np.float32)
        for label, image in self.images.items():
            shares[label] = _on_grid(image)
        return shares


class GridTruth(NamedTuple):
    """Several pictures' truths on the standard grid.

    `shares`, (pictures, classes, cells), is how much of each cell each class covers, and `known`,
    (pictures, 1, cells), is how much of it is known at all.
    """

    shares: np.ndarray
    known: np.ndarray

    @classmethod
    def of(cls, truths: Collection[Truth], classes: int) -> "GridTruth":
        shares = np.array([truth.shares(classes) for truth in truths])
        known = np.array([[truth.known_shares] for truth in truths])
        return cls(shares, known)

    @property
    def has_class(self) -> np.ndarray:
        """Whether each picture holds each class, (pictures, classes)."""
        return np.asarray(self.shares.any(axis=2))

    def only(self, pictures: np.ndarray) -> "GridTruth":
        return GridTruth(self.shares[pictures], self.known[pictures])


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


def overlaps(
    chosen: np.ndarray, shares: np.ndarray, known: np.ndarray | float = 1.0, areas: np.ndarray | float = 1.0
) -> np.ndarray:
    """Return the IoU, along the last axis, of the chosen cells with a truth that covers `shares` of each.

    Only the `known` share of each cell counts, so choosing unknown pixels is neither right nor wrong.
    """
    intersection = (chosen * shares * areas).sum(axis=-1)
    union = ((chosen * known + shares) * areas).sum(axis=-1) - intersection
    return intersection / np.maximum(union, 1e-12)
