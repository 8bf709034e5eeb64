"""Intersection over union (IoU): how well the area that a class was given agrees with its true place."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np


class Overlap(NamedTuple):
    """One class's areas, as shares of a picture or summed over pictures.

    `intersection` is both predicted and true, `union` is either, and `known` is all that has a ground truth.
    """

    intersection: float
    union: float
    true: float
    known: float

    @classmethod
    def of(cls, chosen: np.ndarray, true: np.ndarray | None, known: np.ndarray) -> "Overlap":
        """Compare the `chosen` pixels with the truth. `true` and `known` are shares of each pixel."""
        predicted, all_known = (float(shares.sum()) / known.size for shares in (known[chosen], known))
        intersection = all_true = 0.0
        if true is not None:
            intersection, all_true = (float(shares.sum()) / known.size for shares in (true[chosen], true))
        return cls(intersection, predicted + all_true - intersection, all_true, all_known)

    @property
    def iou(self) -> float:
        return self.intersection / self.union if self.union else 0.0

    @property
    def baseline(self) -> float:
        """The IoU of giving the class the whole picture."""
        return self.true / self.known


def pooled(pictures: Iterable[Mapping[str, Overlap]]) -> dict[str, Overlap]:
    """Sum each class's areas over pictures, so that it pays for being found where it is not.

    A class that is truly in none of them has no IoU, and is left out.
    """
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(Overlap._fields)))
    for by_class in pictures:
        for name, overlap in by_class.items():
            totals[name] += overlap
    summed = {name: Overlap(*total.tolist()) for name, total in totals.items()}
    return {name: overlap for name, overlap in summed.items() if overlap.true}


def mean_iou(pictures: Iterable[Mapping[str, Overlap]]) -> float | None:
    """Return the mIoU: the mean over classes of their `pooled` IoU. It is None with no true class."""
    by_class = pooled(pictures)
    return fmean(overlap.iou for overlap in by_class.values()) if by_class else None


def of_true_classes(by_class: Mapping[str, Overlap]) -> dict[str, float]:
    """Return the IoU of each class that one picture truly holds."""
    return {name: overlap.iou for name, overlap in by_class.items() if overlap.true}


def mean_of_true_classes(pictures: Iterable[Mapping[str, Overlap]]) -> float | None:
    """Return the paper's measure: the mean IoU of each class in each picture that truly holds it."""
    ious = [iou for by_class in pictures for iou in of_true_classes(by_class).values()]
    return fmean(ious) if ious else None


def confusion_iou(confusion: np.ndarray) -> float:
    """Return a confusion matrix's mean IoU over the rows, which are the true labels, that have any pixels."""
    hits, true = confusion.diagonal(), confusion.sum(axis=1)
    return float(np.mean(hits[true > 0] / (true + confusion.sum(axis=0) - hits)[true > 0]))
