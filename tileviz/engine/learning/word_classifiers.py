"""Classifiers with a weight for each word: log-odds, and the paper's linear SVMs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import Cells, standard_grid
from tileviz.engine.decomposition.methods import cell_histograms
from tileviz.engine.decomposition.pyramid import PARTS, object_parts
from tileviz.engine.errors import UserError
from tileviz.engine.learning.ground_truth import TRUTH_SIDE, GroundTruth
from tileviz.engine.progress import Progress

#: Both sides of the odds start with this many imagined points a word, spread like all the real ones.
_PRIOR_POINTS = 2.0
#: A word also counts around its place, by a Gaussian blur of this share of the frame.
_BLUR = 0.025


@dataclass(frozen=True, eq=False)
class MeanScorer:
    """A scorer that gives a cell the mean weight of the words in and just around it, so none is empty.

    `weights` is (classes, words).
    """

    weights: np.ndarray

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        height, width = cells.raster.shape
        _, words = self.weights.shape
        pixel_of_point = codes.pixels(height, width)
        counts = sparse.csr_array((codes.mass, (pixel_of_point, codes.words)), (height * width, words))
        # The points are counted as one more row, so that all the images are pooled in one call.
        by_pixel = np.vstack([self.weights @ counts.T, counts.sum(axis=1)])
        images = by_pixel.astype(np.float32).reshape(-1, height, width)
        blurred = [cv2.GaussianBlur(image, (0, 0), _BLUR * width, sigmaY=_BLUR * height) for image in images]
        weight_sums, points = np.vsplit(cells.means(np.array(blurred)), [len(self.weights)])
        return weight_sums / np.maximum(points, 1e-12)


@dataclass(frozen=True, eq=False)
class SumScorer:
    """The paper's scorer, w·h on a cell's raw counts, which grow with the picture.

    `weights` is (classes, words).
    """

    weights: np.ndarray

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        _, words = self.weights.shape
        return self.weights @ cell_histograms(codes, cells, words).T / cells.sizes


class WordLearner:
    """What the learners of word weights have in common. Each subclass adds its `fit`."""

    calibrated = False

    def __init__(self, pictures: Sequence[Codes], words: int) -> None:
        self._pictures = pictures
        self._words = words

    def histogram(self, picture: int, image: np.ndarray | None = None) -> np.ndarray:
        """Return a training picture's count of each word, weighted by a truth image if there is one."""
        codes = self._pictures[picture]
        mass = codes.mass
        if image is not None:
            mass = mass * image.ravel()[codes.pixels(TRUTH_SIDE, TRUTH_SIDE)]
        return np.bincount(codes.words, mass, self._words)

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        return self.scorer(weights).scores(self._pictures[picture], standard_grid())

    def scorer(self, weights: np.ndarray) -> MeanScorer:
        return MeanScorer(weights)


class LogOdds(WordLearner):
    """A learner that weighs a word by the log of how much commoner it is on the class than elsewhere."""

    def fit(self, truths: dict[int, GroundTruth], classes: int, progress: Progress) -> np.ndarray:
        everywhere = np.zeros(self._words)
        on_class = np.zeros((classes, self._words))
        for picture, truth in truths.items():
            progress.check()
            everywhere += self.histogram(picture, truth.known)
            for label, image in truth.images.items():
                on_class[label] += self.histogram(picture, image)
        off_class = (everywhere - on_class).clip(0)
        prior = _PRIOR_POINTS * self._words * _frequencies(everywhere + 1)
        return np.log(_frequencies(on_class + prior) / _frequencies(off_class + prior))


def _frequencies(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


class Svm(WordLearner):
    """A learner of linear SVMs, one against all and with no bias.

    Their examples are the normalised histograms of each object, and of each picture's known background.
    """

    def fit(self, truths: dict[int, GroundTruth], classes: int, progress: Progress) -> np.ndarray:
        return self._fit(truths, classes, self.histogram, progress)

    def fit_pyramid(self, truths: dict[int, GroundTruth], classes: int, progress: Progress) -> np.ndarray:
        """Return the weights that LP-SPM needs, (classes, parts, words), as `pyramid` lays them out."""

        def part_histograms(picture: int, image: np.ndarray) -> np.ndarray:
            return np.concatenate([self.histogram(picture, part) for part in object_parts(image)])

        return self._fit(truths, classes, part_histograms, progress).reshape(classes, PARTS, self._words)

    def _fit(
        self,
        truths: dict[int, GroundTruth],
        classes: int,
        pool: Callable[[int, np.ndarray], np.ndarray],
        progress: Progress,
    ) -> np.ndarray:
        """Return each class's weights for the counts that `pool` gives for a picture and a truth image."""
        from sklearn.svm import LinearSVC  # Slow to import.

        examples, example_labels = _svm_examples(truths, pool, progress)
        weights = np.zeros((classes, examples.shape[1]))
        for label in progress.track("Training SVMs", range(classes)):
            positive = np.array([label in labels for labels in example_labels])
            if positive.any() and not positive.all():
                svm = LinearSVC(
                    fit_intercept=False, class_weight="balanced", dual=True, tol=0.05, random_state=0
                )
                weights[label] = svm.fit(examples, positive).coef_.ravel()
        return weights


def _svm_examples(
    truths: dict[int, GroundTruth], pool: Callable[[int, np.ndarray], np.ndarray], progress: Progress
) -> tuple[sparse.csr_matrix, list[set[int]]]:
    """Return a row of unit length for each object and each background, and the classes that each row is.

    A row has several classes where they cover the same area, so that a picture with two labels is no
    negative for either.
    """
    rows = []
    row_labels = []
    for picture, truth in truths.items():
        progress.check()
        object_images = [image for _, image in truth.objects]
        for area in (*object_images, truth.background):
            if not area.any():
                continue
            counts = pool(picture, area)
            if counts.any():
                # Sparse rows keep liblinear from holding the interpreter while it copies them.
                rows.append(sparse.csr_matrix(counts / np.linalg.norm(counts)))
                row_labels.append({label for label, image in truth.objects if np.array_equal(image, area)})
    if not rows:
        raise UserError("No labelled area holds any word, so an SVM has nothing to learn from.")
    return sparse.vstack(rows, "csr"), row_labels
