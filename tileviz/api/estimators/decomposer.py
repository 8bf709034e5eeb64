"""Learn what classes look like, and split pictures among them."""

from collections.abc import Sequence
from typing import Any, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tileviz.api.estimators.labels import Boxes, read_boxes, read_labels
from tileviz.api.estimators.words import Words, histogram_columns, read_words, tagged_for_words
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.methods import SOLVERS, cell_histograms, split_histogram
from tileviz.engine.decomposition.program import DEFAULT_GAMMA
from tileviz.engine.decomposition.weights import Decomposition, decompose
from tileviz.engine.errors import check_choice
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.learner import FOLDS
from tileviz.engine.learning.model import Classifier
from tileviz.engine.learning.one_vs_rest import make_learner, train
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import HeatmapSettings, Recipe


class Decomposer(TransformerMixin, BaseEstimator):
    """Learn a score for each class on the cells of a grid, and share each picture among the classes.

    Each class is learned alone, against all the rest. A picture's scores s then give its weights b by

        maximise  Σ s[class, cell] · b[class, cell] − gamma · Σ |b[class, cell] − b[class, neighbour]|

    under the constraints of `tileviz.decompose`.

    Parameters
    ----------
    gamma : float, default=0.05
        The smoothness, on scores with a standard deviation of 1.
    coverage : float, default=0.0
        The least share of a picture that must go to some class.
    grid : int, default=16
        The number of cells a side.
    classifier : {"logistic", "log-odds", "svm"}, default="logistic"
        What scores the cells.
    solver : {"live", "exact"}, default="live"
        "live" is quicker, and within 0.5% of the optimum.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels in order, or the column numbers of an indicator matrix.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    Learn from pictures that are all sand or all sea, and decompose one with sea above sand.

    >>> import numpy as np
    >>> from tileviz import Decomposer, WordExtractor
    >>> sand, sea = np.zeros((16, 16, 1)), np.ones((16, 16, 1))
    >>> extractor = WordExtractor("precomputed", n_words=2).fit([sand, sea])
    >>> model = Decomposer(grid=2).fit(extractor.transform([sand, sea] * 4), ["sand", "sea"] * 4)
    >>> [beach] = model.decompose(extractor.transform([np.vstack([sea, sand])]))
    >>> model.classes_[beach.weights.argmax(axis=0)].tolist()
    [['sea', 'sea'], ['sand', 'sand']]
    """

    def __init__(
        self,
        gamma: float = DEFAULT_GAMMA,
        coverage: float = 0.0,
        grid: int = 16,
        classifier: str = "logistic",
        solver: str = "live",
    ) -> None:
        self.gamma = gamma
        self.coverage = coverage
        self.grid = grid
        self.classifier = classifier
        self.solver = solver

    def fit(self, X: Sequence[Words], y: Any, boxes: Sequence[Boxes] | None = None) -> Self:
        """Learn what each class looks like.

        Parameters
        ----------
        X : sequence of length n_samples
            The output of one `WordExtractor`.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            A label for each sample, or an indicator matrix.
        boxes : sequence of length n_samples, default=None
            Each sample's objects, as (class, (x0, y0, x1, y1)) in the unit square. Without them, a label
            is taken to fill its picture.
        """
        recipe = self._checked_settings().recipe
        pictures, vocabulary = read_words(X)
        classes, has_class = read_labels(y, len(pictures))
        if boxes is None:
            truths = [GroundTruth.of_labels(np.flatnonzero(own).tolist()) for own in has_class]
        else:
            truths = read_boxes(boxes, classes.tolist(), len(pictures))

        learner = make_learner(recipe.classifier, pictures, vocabulary.size, QUIET)
        self._model = cast(Classifier, train(learner, truths, _folds(has_class), len(classes)).classifier)
        self._vocabulary = vocabulary
        self.classes_ = classes
        return self

    def decompose(self, X: Sequence[Words]) -> list[Decomposition]:
        """Share each sample's cells among the classes.

        Parameters
        ----------
        X : sequence of length n_samples
            Words from the vocabulary that `fit` saw. Any other raises `ValueError`.

        Returns
        -------
        list of Decomposition
            For each sample, `weights` of shape (n_classes, grid, grid), and their `objective`.
        """
        check_is_fitted(self)
        pictures, _ = read_words(X, self._vocabulary)
        cells = self._checked_settings().cells
        return [self._decompose_one(codes, cells) for codes in pictures]

    def transform(self, X: Sequence[Words]) -> np.ndarray:
        """Split each sample's word histogram among the classes.

        Parameters
        ----------
        X : sequence of length n_samples
            Words from the vocabulary that `fit` saw. Any other raises `ValueError`.

        Returns
        -------
        ndarray of shape (n_samples, (n_classes + 1) × words)
            Each class's histogram, then the residual that no class took. Each row adds up to 1.
        """
        check_is_fitted(self)
        pictures, vocabulary = read_words(X, self._vocabulary)
        cells = self._checked_settings().cells
        rows = []
        for codes in pictures:
            weights = self._decompose_one(codes, cells).weights.reshape(-1, len(cells))
            histograms = cell_histograms(codes, cells, vocabulary.size)
            rows.append(split_histogram(histograms, weights).ravel())
        return normalize(np.array(rows, np.float32), "l1")

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the names of the columns of `transform`, such as "class_cat_word20" or "residual_word3"."""
        check_is_fitted(self)
        classes = [f"class_{label}" for label in self.classes_]
        return histogram_columns([*classes, "residual"], self._vocabulary)

    def __sklearn_tags__(self) -> Tags:
        return tagged_for_words(super().__sklearn_tags__())

    def _checked_settings(self) -> HeatmapSettings:
        check_choice("solver", self.solver, SOLVERS)
        recipe = Recipe(self.classifier)
        return HeatmapSettings(gamma=self.gamma, coverage=self.coverage, grid=self.grid, recipe=recipe)

    def _decompose_one(self, codes: Codes, cells: Cells) -> Decomposition:
        scores = self._model.scores(codes, cells)
        return decompose(scores.reshape(-1, *cells.shape), self.gamma, self.coverage, self.solver)


def _folds(has_class: np.ndarray) -> list[int]:
    """Deal the samples into folds like cards, class after class, so that each fold has some of each."""
    first_class = has_class.argmax(axis=1)
    dealing_order = np.argsort(first_class, kind="stable")
    turn = np.argsort(dealing_order)
    return (turn % FOLDS).tolist()
