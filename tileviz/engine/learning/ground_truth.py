"""Ground truth: what a picture's annotations say of each place, in the form that classifiers learn from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.coverage import Coverage, Size
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.cells import STANDARD_GRID
from tileviz.engine.io.label_images.rasterising import rasterise

#: The truth of classes that are learned alone lies on a square of this side.
TRUTH_SIDE = 32
TRUTH_SIZE = (TRUTH_SIDE, TRUTH_SIDE)
#: Less of a place than this is rounding noise.
_NOISE = 1e-3
#: Labels are taken for strokes if at most this much of a picture is known.
STROKES_SHARE = 0.25


def _on_grid(image: np.ndarray) -> np.ndarray:
    """Return an image's mean in each cell of the standard grid."""
    return cv2.resize(image, (STANDARD_GRID, STANDARD_GRID), interpolation=cv2.INTER_AREA).ravel()


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """What is known of one picture, as images of shares from 0 to 1.

    Attributes
    ----------
    labels : sequence of int
        The numbers of the picture's classes.
    exact, boxed : (labels, rows, columns)
        The share of each place that certainly is each of them, and the share that only lies in its box.
    known : (rows, columns)
        The share of which anything is known. The rest teaches nothing and scores nothing.
    objects : sequence of (int, image)
        Each object on its own, for the classifiers that learn from objects' histograms.
    unplaced : bool
        Whether the labels are all that is known. Each is then boxed by the whole picture.
    painted : (rows, columns) or 0
        The share that the user has painted.
    """

    labels: Sequence[int]
    exact: np.ndarray
    boxed: np.ndarray
    known: np.ndarray
    objects: Sequence[tuple[int, np.ndarray]] = ()
    unplaced: bool = False
    painted: np.ndarray | float = 0.0

    @classmethod
    def of_objects(cls, objects: Sequence[tuple[int, np.ndarray]], size: Size = TRUTH_SIZE) -> "GroundTruth":
        """Return the truth of a picture that holds these objects, and otherwise background."""
        width, height = size
        labels = list(dict.fromkeys(label for label, _ in objects))
        boxed = np.zeros((len(labels), height, width), np.float32)
        for label, image in objects:
            np.maximum(boxed[labels.index(label)], image, out=boxed[labels.index(label)])
        return cls(labels, 0 * boxed, boxed, np.ones((height, width), np.float32), objects)

    @classmethod
    def of_labels(cls, labels: Sequence[int], size: Size = TRUTH_SIZE) -> "GroundTruth":
        """Return the truth of picture labels. With none, the whole picture is background."""
        whole = np.ones(size[::-1], np.float32)
        return replace(cls.of_objects([(label, whole) for label in labels], size), unplaced=bool(labels))

    @classmethod
    def of_places(
        cls, sample: Sample, classes: Sequence[str], size: Size = TRUTH_SIZE, keep_objects: bool = True
    ) -> "GroundTruth":
        """Return the truth of a sample's places. All but plain boxes are exact."""
        coverage = rasterise(sample, size, keep_objects=keep_objects)
        names = [name for name in coverage.classes if name in classes]

        def stacked(source: Coverage) -> np.ndarray:
            images = [source.classes.get(name, 0 * source.unknown) for name in names]
            return np.array(images, np.float32).reshape(len(names), *source.unknown.shape)

        covered = stacked(coverage)
        shaped = tuple(box for box in sample.boxes if box.shape)
        if sample.accepted or len(shaped) == len(sample.boxes):
            exact = covered
        elif sample.has_shapes:
            exact = stacked(rasterise(replace(sample, boxes=shaped), size))
        else:
            exact = 0 * covered
        only_paint = replace(sample, boxes=(), label_images=(), unknown=(), accepted=None)
        return cls(
            labels=[classes.index(name) for name in names],
            exact=exact,
            boxed=(covered - exact).clip(0),
            known=_without_noise(1 - coverage.unknown),
            objects=[(classes.index(name), image) for name, image in coverage.objects if name in classes],
            painted=1 - rasterise(only_paint, size).unknown if sample.paint else 0.0,
        )

    @cached_property
    def images(self) -> dict[int, np.ndarray]:
        """The share of each place that each class covers, with boxes taken at their word."""
        return dict(zip(self.labels, self.exact + self.boxed, strict=True))

    @property
    def covered(self) -> np.ndarray:
        """The share of each place that any class covers."""
        return (self.exact + self.boxed).sum(axis=0).clip(0, 1)

    @property
    def background(self) -> np.ndarray:
        """The share of each place that is known to hold no class."""
        return _without_noise(self.known - self.covered)

    def on_grid(self, classes: int) -> np.ndarray:
        """Return the share of each cell of the standard grid that each class covers, (classes, cells)."""
        shares = np.zeros((classes, STANDARD_GRID**2), np.float32)
        for label, image in self.images.items():
            shares[label] = _on_grid(image)
        return shares


def _without_noise(image: np.ndarray) -> np.ndarray:
    return np.where(image > _NOISE, image, np.float32(0))


class GridTruth(NamedTuple):
    """Several pictures' truths on the standard grid.

    `shares`, (pictures, classes, cells), is how much of each cell each class covers, and `known`,
    (pictures, 1, cells), is how much of it is known at all.
    """

    shares: np.ndarray
    known: np.ndarray

    @classmethod
    def of(cls, truths: Collection[GroundTruth], classes: int) -> "GridTruth":
        shares = np.array([truth.on_grid(classes) for truth in truths])
        known = np.array([[_on_grid(truth.known)] for truth in truths])
        return cls(shares, known)

    @property
    def has_class(self) -> np.ndarray:
        """Whether each picture holds each class, (pictures, classes)."""
        return np.asarray(self.shares.any(axis=2))

    def only(self, pictures: np.ndarray) -> "GridTruth":
        return GridTruth(self.shares[pictures], self.known[pictures])
