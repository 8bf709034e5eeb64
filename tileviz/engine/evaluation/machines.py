"""One-against-all SVMs. Features have a row for each sample, and the training samples come first."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy import sparse

from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_KERNEL_C, _LINEAR_C = 10.0, 10.0
_BLOCK = 2000
#: The kernel takes counts to this power, so that a texture that repeats does not outweigh all else.
DAMPING = 0.75
#: liblinear has one random generator for all threads, so two fits at once would not be repeatable.
_LIBLINEAR = threading.Lock()


def normalised(counts: sparse.csr_array, order: int = 1) -> sparse.csr_array:
    """Rows of length 1 in the L1 or L2 norm, as float32. An empty row stays empty."""
    lengths = counts.power(order).sum(axis=1) ** (1 / order)
    found = sparse.csr_array(sparse.diags_array(1 / lengths.clip(1e-12)) @ counts, dtype=np.float32)
    found.eliminate_zeros()
    return found


class Machine(ABC):
    """`truth` is (training samples, classes).

    Histograms are first embedded in an array. A weighted mean of such arrays is their fusion.
    """

    def __init__(self, truth: np.ndarray) -> None:
        self.truth, self.known = truth, len(truth)

    @abstractmethod
    def embed(self, counts: sparse.csr_array, progress: Progress) -> np.ndarray: ...

    @abstractmethod
    def scores(self, embedding: np.ndarray, progress: Progress) -> np.ndarray:
        """(test samples, classes)"""

    def _each_class(
        self, decide: Callable[[np.ndarray], np.ndarray], fallback: np.ndarray, progress: Progress
    ) -> np.ndarray:
        """A column for each class. `fallback` is for one with no examples, or no others."""

        def one(own: np.ndarray) -> np.ndarray:
            return decide(own) if own.any() and not own.all() else fallback

        return np.column_stack(list(parallel_map(one, list(self.truth.T), progress)))


class KernelMachine(Machine):
    """The embedding is the kernel exp(−χ² / A), where A is the mean distance between training samples."""

    def embed(self, counts: sparse.csr_array, progress: Progress) -> np.ndarray:
        from tileviz.engine.evaluation.chi2 import chi2_distances  # numba is slow to import.

        rows = normalised(counts.power(DAMPING))
        kernel = chi2_distances(rows, rows[: self.known], progress)
        kernel /= -(kernel[: self.known].mean() or 1)
        return np.exp(kernel, out=kernel)

    def scores(self, embedding: np.ndarray, progress: Progress) -> np.ndarray:
        from sklearn.svm import SVC  # Slow to import.

        known, tested = embedding[: self.known].astype(float), embedding[self.known :]

        def decide(own: np.ndarray) -> np.ndarray:
            machine = SVC(kernel="precomputed", C=_KERNEL_C).fit(known, own)
            weights = np.zeros(self.known, np.float32)
            weights[machine.support_] = machine.dual_coef_[0]
            return tested @ weights + machine.intercept_[0]

        return self._each_class(decide, np.full(len(tested), -1.0), progress)


class LinearMachine(Machine):
    """On Vedaldi and Zisserman's explicit map for the additive χ² kernel.

    The embedding is the scores themselves, since the maps of several tilings would not fit in memory.
    """

    def features(self, counts: sparse.csr_array) -> sparse.csr_array:
        from sklearn.kernel_approximation import AdditiveChi2Sampler  # Slow to import.

        return AdditiveChi2Sampler().transform(normalised(counts))

    def embed(self, counts: sparse.csr_array, progress: Progress) -> np.ndarray:
        from sklearn.svm import LinearSVC  # Slow to import.

        known = sparse.csr_matrix(self.features(counts[: self.known]), dtype=float)
        known.indices, known.indptr = known.indices.astype(np.int32), known.indptr.astype(np.int32)

        def decide(own: np.ndarray) -> np.ndarray:
            with _LIBLINEAR:
                progress.check()
                machine = LinearSVC(C=_LINEAR_C, dual=True, tol=0.1, random_state=0).fit(known, own)
            return np.append(machine.coef_[0], machine.intercept_)

        weights = self._each_class(decide, np.append(np.zeros(known.shape[1]), -1), progress).astype(
            np.float32
        )
        blocks = (counts[first : first + _BLOCK] for first in range(self.known, counts.shape[0], _BLOCK))
        return np.vstack([self.features(block) @ weights[:-1] + weights[-1] for block in blocks])

    def scores(self, embedding: np.ndarray, progress: Progress) -> np.ndarray:
        return embedding


class PlainMachine(LinearMachine):
    """On the histograms themselves, at unit length."""

    def features(self, counts: sparse.csr_array) -> sparse.csr_array:
        return normalised(counts, 2)
