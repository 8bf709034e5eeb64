"""Check what the estimators are given."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.multiclass import type_of_target

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.errors import UserError


def as_codes(X: Sequence[Any], words: int | None = None) -> list[Codes]:
    """With `words`, less any that were never seen in training."""
    if not len(X) or not all(isinstance(item, Codes) for item in X):
        raise UserError("Expected the output of WordExtractor.transform, with at least one sample.")
    return [codes if words is None else codes.only(codes.words < words) for codes in X]


def word_count(pictures: Sequence[Codes]) -> int:
    return max(int(codes.words.max(initial=0)) for codes in pictures) + 1


def as_truth(y: Any, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and which each sample has, from a label each or from an indicator matrix."""
    if y is None or len(y) != samples:
        raise UserError(f"y needs a label, or a row of 0s and 1s, for each of the {samples:,} samples.")
    kind = type_of_target(y)
    if kind == "multilabel-indicator":
        classes, truth = np.arange(np.shape(y)[1]), np.asarray(y, bool)
    elif kind in ("binary", "multiclass"):
        classes, truth = np.unique(y), np.ravel(y)[:, None] == np.unique(y)
    else:
        raise UserError(f"y holds classes, not {kind} values.")
    return classes, truth
