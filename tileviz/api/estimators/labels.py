"""Read the labels and boxes that the estimators learn from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.multiclass import type_of_target

from tileviz.engine.dataset.coverage import box_image
from tileviz.engine.errors import UserError
from tileviz.engine.learning.ground_truth import TRUTH_SIZE, GroundTruth
from tileviz.engine.wording import counted

#: One sample's objects, each as its class and its corners (x0, y0, x1, y1) in the unit square.
Boxes = Sequence[tuple[Any, Sequence[float]]]


def read_labels(y: Any, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes, and a (samples, classes) boolean array of the classes that each sample has.

    `y` holds a label for each sample, or is an indicator matrix, whose classes are its column numbers.
    """
    if y is None:
        raise UserError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.ndim == 0 or len(labels) != samples:
        raise UserError(f"y needs a label, or a row of 0s and 1s, for each of {counted(samples, 'sample')}.")

    kind = type_of_target(y)
    if kind == "multilabel-indicator":
        return np.arange(labels.shape[1]), labels.astype(bool)
    if kind in ("binary", "multiclass"):
        classes = np.unique(labels)
        return classes, labels.reshape(-1, 1) == classes
    raise UserError(f"y holds classes, not {kind} values.")


def read_boxes(boxes: Sequence[Boxes], classes: list[Any], samples: int) -> list[GroundTruth]:
    """Return where each sample's objects are."""
    if len(boxes) != samples:
        raise UserError(f"boxes needs a list, which may be empty, for each of {counted(samples, 'sample')}.")
    return [
        GroundTruth.of_objects([_read_box(label, corners, classes) for label, corners in own])
        for own in boxes
    ]


def _read_box(label: Any, corners: Sequence[float], classes: list[Any]) -> tuple[int, np.ndarray]:
    x0, y0, x1, y1 = corners
    in_frame = 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1
    if label not in classes or not in_frame:
        raise UserError(
            "A box is one of y's classes and (x0, y0, x1, y1) from 0 to 1, "
            f"not {label!r} and {x0, y0, x1, y1}."
        )
    return classes.index(label), box_image((x0, y0, x1, y1), TRUTH_SIZE)
