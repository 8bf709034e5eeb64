"""One-against-all SVMs on histograms."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy import sparse

from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: The kernel takes counts to this power, so that a texture that repeats does not outweigh all else.
DAMPING = 0.75
#: The SVMs' C, the price of a training sample on the wrong side of the margin.
_ERROR_PRICE = 10.0
#: The score of a class that cannot be learned, because all the training samples have it or none does.
_UNLEARNED_SCORE = -1.0
#: Test samples get their feature map this many at a time, which bounds the memory.
_BLOCK_SAMPLES = 2000
#: liblinear has one random generator for all threads, so two fits at once would not be repeatable.
_LIBLINEAR = threading.Lock()


def _raised(counts: sparse.csr_array, power: float) -> sparse.csr_array:
    """Return the counts to a power. SciPy's own method first sorts each row, which takes far longer."""
    return sparse.csr_array((counts.data**power, counts.indices, counts.indptr), counts.shape)


def normalised(counts: sparse.csr_array, order: int = 1) -> sparse.csr_array:
    """Return the rows at length 1 in the L1 or L2 norm, as float32. An empty row stays empty."""
    lengths = _raised(counts, order).sum(axis=1) ** (1 / order)
    rows = sparse.csr_array(counts, dtype=np.float32, copy=True)
    rows.data /= lengths.clip(1e-12).astype(np.float32).repeat(np.diff(rows.indptr))
    rows.eliminate_zeros()
    return rows


class Machine(ABC):
    """A way to learn classes from the training samples' histograms, and to score the test samples.

    `truth` is (training samples, classes). Scoring takes two steps, `embed` and `scores`, so that several
    kinds of histogram can be fused in between, as a weighted mean of their embeddings.

    With `folds`, a fold for each training sample, scores are shifted so that zero parts the classes from the
    background of samples that have none.
    """

    def __init__(self, truth: np.ndarray, folds: np.ndarray | None = None) -> None:
        self.truth = truth
        self._folds = folds
        self._train_count = len(truth)

    @abstractmethod
    def embed(self, counts: sparse.csr_array, progress: Progress) -> np.ndarray:
        """Return the embedding of `counts`, whose rows are the training samples, then the test samples."""

    @abstractmethod
    def scores(self, embedding: np.ndarray, progress: Progress) -> np.ndarray:
        """Return each test sample's score for each class, (test samples, classes)."""

    def _background_cut(self, held_out_scores: "HeldOutScores") -> float:
        """Return the score below which a sample is background, found by cross-validation.

        An SVM's own zero leans to the commoner side, and on unseen recordings every score can lie on one
        side of it. So the cut is halfway between the mean top score of samples with a class and without.
        """
        has_a_class = np.asarray(self.truth.any(axis=1))
        if self._folds is None or has_a_class.all():
            return 0.0
        top_scores = np.full(self._train_count, np.nan)
        for fold in np.unique(self._folds):
            learned = np.flatnonzero(self._folds != fold)
            held_out = np.flatnonzero(self._folds == fold)
            if has_a_class[learned].any() and not has_a_class[learned].all():
                machine = type(self)(self.truth[learned])
                top_scores[held_out] = held_out_scores(machine, learned, held_out).max(axis=1)
        scored = ~np.isnan(top_scores)
        sides = [top_scores[scored & has_a_class], top_scores[scored & ~has_a_class]]
        if not all(map(len, sides)):
            return 0.0
        return float(np.mean([side.mean() for side in sides]))

    def _for_each_class(
        self, fit: Callable[[np.ndarray], np.ndarray], unlearned: np.ndarray, progress: Progress
    ) -> np.ndarray:
        """Return a column for each class: `fit` of its members, or `unlearned` if it has all or none."""

        def column(members: np.ndarray) -> np.ndarray:
            if members.all() or not members.any():
                return unlearned
            return fit(members)

        return np.column_stack(list(parallel_map(column, list(self.truth.T), progress)))


#: Takes a new machine and the numbers of the samples to learn from and to score, and gives their scores.
HeldOutScores = Callable[[Machine, np.ndarray, np.ndarray], np.ndarray]


class KernelMachine(Machine):
    """SVMs with the kernel exp(−χ² / A), where A is the mean distance between training samples.

    The embedding is that kernel, (all samples, training samples).
    """

    def embed(self, counts: sparse.csr_array, progress: Progress) -> np.ndarray:
        from tileviz.engine.evaluation.chi2 import chi2_distances  # numba is slow to import.

        rows = normalised(_raised(counts, DAMPING))
        distances = chi2_distances(rows, self._train_count, progress)
        mean_distance = distances[: self._train_count].mean() or 1
        # The matrix can take hundreds of megabytes, so it becomes the kernel in place.
        distances /= -mean_distance
        return np.exp(distances, out=distances)

    def scores(self, embedding: np.ndarray, progress: Progress) -> np.ndarray:
        from sklearn.svm import SVC  # Slow to import.

        train_kernel = embedding[: self._train_count].astype(float)
        test_kernel = embedding[self._train_count :]

        def class_scores(members: np.ndarray) -> np.ndarray:
            svm = SVC(kernel="precomputed", C=_ERROR_PRICE).fit(train_kernel, members)
            weights = np.zeros(self._train_count, np.float32)
            weights[svm.support_] = svm.dual_coef_.ravel()
            return test_kernel @ weights + svm.intercept_

        def held_out_scores(machine: Machine, learned: np.ndarray, held_out: np.ndarray) -> np.ndarray:
            return machine.scores(embedding[np.ix_(np.append(learned, held_out), learned)], progress)

        unlearned = np.full(len(test_kernel), _UNLEARNED_SCORE)
        return self._for_each_class(class_scores, unlearned, progress) - self._background_cut(held_out_scores)


class LinearMachine(Machine):
    """Linear SVMs on Vedaldi and Zisserman's explicit feature map for the additive χ² kernel.

    The embedding is the scores themselves, since the maps of several tilings would not fit in memory.
    """

    def features(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Return the vectors that the SVMs see, a row for each histogram."""
        from sklearn.kernel_approximation import AdditiveChi2Sampler  # Slow to import.

        return AdditiveChi2Sampler().transform(normalised(counts))

    def embed(self, counts: sparse.csr_array, progress: Progress) -> np.ndarray:
        weights, biases = self._fit(counts[: self._train_count], progress)
        scores = []
        for first in range(self._train_count, counts.shape[0], _BLOCK_SAMPLES):
            block = counts[first : first + _BLOCK_SAMPLES]
            scores.append(self.features(block) @ weights + biases)

        def held_out_scores(machine: Machine, learned: np.ndarray, held_out: np.ndarray) -> np.ndarray:
            return machine.embed(counts[np.append(learned, held_out)], progress)

        return np.vstack(scores) - self._background_cut(held_out_scores)

    def scores(self, embedding: np.ndarray, progress: Progress) -> np.ndarray:
        return embedding

    def _fit(self, counts: sparse.csr_array, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights, (features, classes), and each class's bias."""
        from sklearn.svm import LinearSVC  # Slow to import.

        features = sparse.csr_matrix(self.features(counts), dtype=float)
        # liblinear takes only 32-bit indices.
        features.indices = features.indices.astype(np.int32)
        features.indptr = features.indptr.astype(np.int32)

        def weights_and_bias(members: np.ndarray) -> np.ndarray:
            with _LIBLINEAR:
                progress.check()
                svm = LinearSVC(C=_ERROR_PRICE, dual=True, tol=0.1, random_state=0).fit(features, members)
            return np.append(svm.coef_, svm.intercept_)

        unlearned = np.append(np.zeros(features.shape[1]), _UNLEARNED_SCORE)
        columns = self._for_each_class(weights_and_bias, unlearned, progress).astype(np.float32)
        weights, biases = np.split(columns, [features.shape[1]])
        return weights, biases


class PlainMachine(LinearMachine):
    """Linear SVMs on the histograms themselves, at unit length."""

    def features(self, counts: sparse.csr_array) -> sparse.csr_array:
        return normalised(counts, order=2)
