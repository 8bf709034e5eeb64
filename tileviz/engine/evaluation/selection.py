"""Choose among kernels, and fuse them, by cross-validation on the training samples alone.

Kernel ridge regression stands in for the SVM here, since one inverse gives the predictions of every fold.
"""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.evaluation.metrics import average_precision
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

_RIDGE = 0.05


def unseen_scores(kernel: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """(samples, classes): each fold's scores from a ridge regression on all the others.

    Targets are centred on those others. Otherwise leaving a sample out would make its class rarer, and
    count against it.
    """
    from scipy.linalg import lapack  # Slow to import.

    factor, _ = lapack.spotrf(kernel + np.float32(1) + _RIDGE * np.eye(len(kernel), dtype=np.float32))
    upper, _ = lapack.spotri(factor)
    inverse = upper + np.triu(upper, 1).T
    targets = np.column_stack([truth, np.ones(len(truth))]).astype(np.float32)
    weights, scores = inverse @ targets, np.zeros(truth.shape, np.float32)
    for fold in np.unique(folds):
        if not (inside := folds == fold).all():
            found = targets[inside] - np.linalg.solve(inverse[np.ix_(inside, inside)], weights[inside])
            scores[inside] = found[:, :-1] - found[:, -1:] * truth[~inside].mean(axis=0)
    return scores


def merit(kernel: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> float:
    """MAP, with the squared error to part ties, as when every kernel is perfect."""
    scores = unseen_scores(kernel, truth, folds)
    precisions = [
        average_precision(own, found) for own, found in zip(truth.T, scores.T, strict=True) if own.any()
    ]
    return float(np.mean(precisions) - 0.04 * np.square(scores + truth.mean(axis=0) - truth).mean())


def fusion_order(
    kernels: Sequence[np.ndarray],
    truth: np.ndarray,
    folds: np.ndarray,
    count: int,
    progress: Progress = QUIET,
) -> tuple[list[int], list[float]]:
    """Up to `count` kernels, each the best addition to those before, and every kernel's merit alone."""
    chosen: list[int] = []
    total, alone = np.zeros_like(kernels[0]), list[float]()

    def merit_with(number: int) -> float:
        return merit((total + kernels[number]) / (len(chosen) + 1), truth, folds)

    for _ in progress.track("Choosing tilings", range(min(count, len(kernels)))):
        left = [number for number in range(len(kernels)) if number not in chosen]
        merits = list(parallel_map(merit_with, left, progress))
        chosen.append(left[int(np.argmax(merits))])
        total += kernels[chosen[-1]]
        alone = alone or merits
    return chosen, alone
