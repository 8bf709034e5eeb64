"""Learn what classes look like, and split pictures among them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from tileviz.engine.decomposition.api import Decomposition, decompose
from tileviz.engine.decomposition.examples import WHOLE, Truth, box_image
from tileviz.engine.decomposition.methods import cell_histograms, split_histogram
from tileviz.engine.decomposition.program import DEFAULT_GAMMA
from tileviz.engine.decomposition.training import FOLDS, make_learner, train
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import HeatmapSettings, Recipe
from tileviz.estimators.inputs import as_codes, as_truth, word_count

Boxes = Sequence[tuple[Any, Sequence[float]]]


def _truth(boxes: Boxes, classes: list[Any]) -> Truth:
    for label, (x0, y0, x1, y1) in boxes:
        if label not in classes or not (0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
            raise UserError(
                "A box is one of y's classes and (x0, y0, x1, y1) from 0 to 1, "
                f"not {label!r} and {x0, y0, x1, y1}."
            )
    return Truth([(classes.index(label), box_image(*corners)) for label, corners in boxes])


class Decomposer(TransformerMixin, BaseEstimator):
    """Learns a score for each class on the cells of a grid, and solves the program of `tileviz.decompose`.

    Parameters
    ----------
    gamma, coverage : float
        As for `tileviz.decompose`, on scores with a standard deviation of 1.
    grid : int
        Cells a side.
    classifier : "logistic", "log-odds" or "svm"
    solver : "live" or "exact"

    Attributes
    ----------
    classes_ : array (classes,)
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

    def _settings(self) -> HeatmapSettings:
        return HeatmapSettings(
            gamma=self.gamma, coverage=self.coverage, grid=self.grid, recipe=Recipe(self.classifier)
        )

    def fit(self, X: Sequence[Any], y: Any, boxes: Sequence[Boxes] | None = None) -> Self:
        """`X` comes from `WordExtractor`. `y` is a label for each sample, or an indicator matrix.

        `boxes` gives each sample's objects as (class, (x0, y0, x1, y1)) in the unit square. Without them,
        a label is taken to fill its picture.
        """
        recipe, pictures = self._settings().recipe, as_codes(X)
        classes, truth = as_truth(y, len(pictures))
        if boxes is None:
            truths = [Truth([(label, WHOLE) for label in np.flatnonzero(own).tolist()]) for own in truth]
        else:
            truths = [_truth(own, classes.tolist()) for own, _ in zip(boxes, pictures, strict=True)]
        self._words = word_count(pictures)
        folds = np.argsort(np.argsort(truth.argmax(axis=1), kind="stable")) % FOLDS
        self._model = train(
            make_learner(recipe.classifier, pictures, self._words, QUIET),
            truths,
            folds.tolist(),
            len(classes),
        )
        self.classes_ = classes
        return self

    def decompose(self, X: Sequence[Any]) -> list[Decomposition]:
        """For each sample, `weights` (classes, grid, grid) and their `objective`."""
        check_is_fitted(self)
        cells = self._settings().cells
        scores = (self._model.scores(codes, cells, present=False) for codes in as_codes(X, self._words))
        return [
            decompose(each.reshape(-1, *cells.shape), self.gamma, self.coverage, self.solver)
            for each in scores
        ]

    def transform(self, X: Sequence[Any]) -> np.ndarray:
        """(samples, (classes + 1) × words): each class's histogram, then the residual. Rows sum to 1."""
        found, cells = self.decompose(X), self._settings().cells
        rows = [
            split_histogram(
                cell_histograms(codes, cells, self._words), each.weights.reshape(-1, len(cells))
            ).ravel()
            for codes, each in zip(as_codes(X, self._words), found, strict=True)
        ]
        return normalize(np.array(rows, np.float32), "l1")
