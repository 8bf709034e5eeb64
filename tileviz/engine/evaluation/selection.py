"""Choose among kernels, and fuse them, by cross-validation on the training samples alone.

Kernel ridge regression stands in for the SVM here, since one inverse gives the predictions of every fold.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tileviz.engine.evaluation.machines import DAMPING
from tileviz.engine.evaluation.metrics import average_precisions
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

_RIDGE = 0.05
#: Beside MAP, the squared error weighs just enough to part ties, as when every kernel is perfect.
_ERROR_WEIGHT = 0.04
#: The rounding error of a score stays below this, times the number of samples.
_ROUNDING_A_SAMPLE = 4e-6
#: LAPACK gets matrices of at most this many rows, which take it a few milliseconds.
_LAPACK_SIDE = 400
#: A kernel is summed over blocks of about this many values, which bounds the memory.
_BLOCK_VALUES = 2**24


def histogram_kernel(counts: sparse.csr_array, progress: Progress = QUIET) -> np.ndarray:
    """Return Evaluate's kernel, with the Hellinger distance, which is one matrix product, in place of χ².

    That is exp(−d / mean d), where d is the squared distance between the square roots of two histograms.
    """
    samples, bins = counts.shape
    values = np.power(counts.data, DAMPING / 2, dtype=np.float32)
    roots = sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
    products = np.zeros((samples, samples), np.float32)
    width = _BLOCK_VALUES // samples
    for first in range(0, bins, width):
        progress.check()
        block = (roots if bins <= width else roots[:, first : first + width]).toarray()
        products += block @ block.T
    scales = 1 / np.sqrt(products.diagonal().clip(1e-12))
    products *= np.outer(scales, scales)
    lengths = products.diagonal()
    distances = (lengths[:, None] + lengths - 2 * products).clip(0)
    return np.exp(distances / -max(distances.mean(), np.float32(1e-6)))


def unseen_scores(kernel: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Return each sample's scores, (samples, classes), from a ridge regression on the other folds.

    With G the inverse of the regularised kernel, the predictions for the fold F are y[F] − G[F,F]⁻¹ (G y)[F].

    Targets are centred on the other folds. Otherwise leaving a sample out would make its class rarer, and
    count against it. The regression is linear in its targets, so centring them is the same as taking away
    their mean times the prediction for a column of ones.
    """
    inverse = _regularised_inverse(kernel)
    targets = np.column_stack([truth, np.ones(len(truth))]).astype(np.float32)
    weights = inverse @ targets
    scores = np.zeros(truth.shape, np.float32)
    for fold in np.unique(folds):
        inside = folds == fold
        if inside.all():
            continue
        residuals = np.linalg.solve(inverse[np.ix_(inside, inside)], weights[inside])
        for_classes, for_ones = np.hsplit(targets[inside] - residuals, [truth.shape[1]])
        scores[inside] = for_classes - for_ones * truth[~inside].mean(axis=0)
    # A kernel that says nothing leaves only rounding errors, and those depend on each sample's own label.
    is_only_rounding = np.abs(scores).max() < _ROUNDING_A_SAMPLE * len(kernel)
    return np.zeros_like(scores) if is_only_rounding else scores


def _regularised_inverse(kernel: np.ndarray) -> np.ndarray:
    """Return the inverse of the kernel with the ridge added, and with 1 added to stand for a bias."""
    regularised = np.add(kernel, 1, dtype=np.float32)
    regularised[np.diag_indices_from(regularised)] += _RIDGE
    root = _inverse_root(regularised)
    return root.T @ root


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """Return the inverse of a positive definite matrix's lower Cholesky factor.

    SciPy's LAPACK holds the interpreter lock, which would stall the window. So a large matrix is halved,
    and the halves' answers are joined by matrix products, which do not hold it.
    """
    from scipy.linalg import lapack  # Slow to import.

    if len(matrix) <= _LAPACK_SIDE:
        factor, _ = lapack.spotrf(matrix, lower=True)
        inverse, _ = lapack.strtri(factor, lower=True)
        return inverse
    half = len(matrix) // 2
    first = _inverse_root(matrix[:half, :half])
    link = matrix[half:, :half] @ first.T
    second = _inverse_root(matrix[half:, half:] - link @ link.T)
    root = np.zeros_like(matrix)
    root[:half, :half] = first
    root[half:, half:] = second
    root[half:, :half] = -second @ (link @ first)
    return root


def merit(kernel: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> float:
    """Return a kernel's cross-validated MAP, from 0 to 1, less a little for its squared error."""
    scores = unseen_scores(kernel, truth, folds)
    squared_error = np.square(scores + truth.mean(axis=0) - truth).mean()
    return float(np.mean(average_precisions(truth, scores)) - _ERROR_WEIGHT * squared_error)


class Fusion(NamedTuple):
    """The numbers of some kernels in `order` of merit. The first `length` of them do best together."""

    order: list[int]
    length: int


def choose_fusion(
    kernels: Sequence[np.ndarray], truth: np.ndarray, folds: np.ndarray, most: int, progress: Progress = QUIET
) -> Fusion:
    """Order the kernels by their own merit, as the tiling paper does, and fuse up to `most` of them.

    The fusion ends where its merit is greatest, since a weak kernel dilutes the strong ones before it.
    """
    judge = partial(merit, truth=truth, folds=folds)
    alone = list(parallel_map(judge, kernels, progress, "Choosing tilings"))
    order = np.argsort(np.negative(alone), kind="stable").tolist()

    def merit_of_first(count: int) -> float:
        return judge(np.mean([kernels[number] for number in order[:count]], axis=0))

    counts = range(2, min(most, len(kernels)) + 1)
    together = [max(alone), *parallel_map(merit_of_first, counts, progress, "Choosing tilings")]
    return Fusion(order, length=int(np.argmax(together)) + 1)
