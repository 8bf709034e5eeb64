"""Classifiers with a weight for each word: log-odds, and the paper's linear SVMs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells, grid
from tileviz.engine.decomposition.examples import TRUTH, Truth
from tileviz.engine.decomposition.methods import cell_histograms
from tileviz.engine.progress import Progress

_PRIOR = 2.0  # Imagined points for each word, spread like all the words, on both sides of the odds.
_CONTEXT = 0.025


@dataclass(frozen=True, eq=False)
class MeanScorer:
    """A cell's score is the mean weight of the words in and just around it, so no cell is empty."""

    weights: np.ndarray

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        height, width = cells.raster.shape
        counts = sparse.csr_array(
            (codes.mass, (codes.pixels(height, width), codes.words)), (height * width, self.weights.shape[1])
        )
        sums = (
            np.vstack([self.weights @ counts.T, counts.sum(axis=1)])
            .astype(np.float32)
            .reshape(-1, height, width)
        )
        spread = {"sigmaX": _CONTEXT * width, "sigmaY": _CONTEXT * height}
        blurred = cells.means(np.array([cv2.GaussianBlur(image, (0, 0), **spread) for image in sums]))  # type: ignore[call-overload]
        return blurred[:-1] / np.maximum(blurred[-1], 1e-12)


@dataclass(frozen=True, eq=False)
class SumScorer:
    """The paper's w·h on a cell's raw counts, which grow with the picture."""

    weights: np.ndarray

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        return self.weights @ cell_histograms(codes, cells, self.weights.shape[1]).T / cells.sizes


class WordLearner:
    calibrated = False

    def __init__(self, pictures: Sequence[Codes], words: int) -> None:
        self._pictures, self._words = pictures, words

    def histogram(self, picture: int, where: np.ndarray | None = None) -> np.ndarray:
        codes = self._pictures[picture]
        mass = codes.mass if where is None else codes.mass * where.ravel()[codes.pixels(TRUTH, TRUTH)]
        return np.bincount(codes.words, mass, self._words)

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        return self.scorer(weights).scores(self._pictures[picture], grid(STANDARD_GRID, STANDARD_GRID))

    def scorer(self, weights: np.ndarray) -> MeanScorer:
        return MeanScorer(weights)


class LogOdds(WordLearner):
    """For each class and word, the log of how much commoner the word is on the class than elsewhere."""

    def fit(self, truths: dict[int, Truth], classes: int, progress: Progress) -> np.ndarray:
        inside, total = np.zeros((classes, self._words)), np.zeros(self._words)
        for picture, truth in truths.items():
            progress.check()
            total += self.histogram(picture)
            for label, where in truth.images.items():
                inside[label] += self.histogram(picture, where)
        prior = _PRIOR * self._words * (total + 1) / (total + 1).sum()
        on, off = inside + prior, total - inside + prior
        return np.log(on / on.sum(axis=1, keepdims=True) / (off / off.sum(axis=1, keepdims=True)))


class Svm(WordLearner):
    """One against all, with no bias, on each object's normalised histogram and on what objects leave over."""

    def fit(self, truths: dict[int, Truth], classes: int, progress: Progress) -> np.ndarray:
        return self._fit(truths, classes, self.histogram, progress)

    def fit_pyramid(self, truths: dict[int, Truth], classes: int, progress: Progress) -> np.ndarray:
        """For LP-SPM, (classes, 8, words): an object's three bands, its four quarters, and all of it."""

        def pyramid(picture: int, where: np.ndarray) -> np.ndarray:
            x, y, width, height = cv2.boundingRect((where >= where.max() / 2).astype(np.uint8))
            down, across = (np.mgrid[:TRUTH, :TRUTH] + 0.5 - np.reshape((y, x), (2, 1, 1))).clip(0)
            band = np.minimum(3 * down // height, 2)
            quarter = 2 * (2 * down >= height) + (2 * across >= width)
            parts = [*(band == k for k in range(3)), *(quarter == k for k in range(4)), 1]
            return np.concatenate([self.histogram(picture, where * part) for part in parts])

        return self._fit(truths, classes, pyramid, progress).reshape(classes, 8, self._words)

    def _fit(
        self,
        truths: dict[int, Truth],
        classes: int,
        pool: Callable[[int, np.ndarray], np.ndarray],
        progress: Progress,
    ) -> np.ndarray:
        from sklearn.svm import LinearSVC  # Slow to import.

        rows, present = [], []
        for picture, truth in truths.items():
            progress.check()
            for where in (*(image for _, image in truth.objects), 1 - truth.covered):
                if where.any() and (counts := pool(picture, where)).any():
                    # Sparse rows keep liblinear from holding the interpreter while it copies them.
                    rows.append(sparse.csr_matrix(counts / np.linalg.norm(counts)))
                    present.append({other for other, image in truth.objects if np.array_equal(image, where)})
        matrix = sparse.vstack(rows, "csr")
        weights = np.zeros((classes, matrix.shape[1]))
        for label in progress.track("Training SVMs", range(classes)):
            # A picture with two labels is no negative for either.
            positive = np.array([label in together for together in present])
            if positive.any() and not positive.all():
                machine = LinearSVC(
                    fit_intercept=False, class_weight="balanced", dual=True, tol=0.05, random_state=0
                )
                weights[label] = machine.fit(matrix, positive).coef_[0]
        return weights
