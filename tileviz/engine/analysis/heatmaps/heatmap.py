"""Decompose a picture into the classes that a model knows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse

from tileviz.engine.analysis.heatmaps.learning import Model, evenly, truth_of
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.strokes import Stroke
from tileviz.engine.decomposition import methods
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.examples import on_cells, overlaps
from tileviz.engine.decomposition.program import IS, IS_NOT, Program, WarmStart
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

_STILL = -0.5


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`scores`, as each cell's mean, and `weights` are (classes, cells). `words` is (cells, words)."""

    classes: tuple[str, ...]
    settings: HeatmapSettings
    scores: np.ndarray
    weights: np.ndarray
    objective: float
    words: sparse.csr_array
    solver: str = "exact"

    @property
    def cells(self) -> Cells:
        return self.settings.cells

    @cached_property
    def outlines(self) -> list[shapely.Geometry]:
        """The area in which each class's weight is above a half."""
        return [self.cells.outline(weights > 0.5) for weights in self.weights]

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of the picture."""
        return self.weights @ self.cells.areas

    @cached_property
    def histograms(self) -> np.ndarray:
        """(classes + 1, words): each class's, then the residual."""
        context = self.classes.index(self.settings.context) if self.settings.context in self.classes else None
        return methods.split_histogram(self.words, self.weights, context)

    def overlaps(self, sample: Sample) -> dict[str, float]:
        """For each class with boxes in `sample`, their IoU with its cells above a half."""
        return {
            self.classes[label]: float(
                overlaps(self.weights[label] > 0.5, on_cells(image, self.cells), self.cells.areas)
            )
            for label, image in truth_of(sample, "boxes", self.classes).images.items()
        }


@dataclass(frozen=True)
class Query:
    """What to look for in one picture. `present` says that it is known to hold these classes."""

    codes: Codes
    classes: tuple[str, ...]
    present: bool = False
    strokes: tuple[Stroke, ...] = ()


def brushed(stroke: Stroke, cells: Cells) -> np.ndarray:
    """The numbers of the cells under a stroke."""
    reach = 0.9 * stroke.radius * np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T * (cells.polygons is None)
    return np.unique(cells.at((np.reshape(stroke.points, (-1, 1, 2)) + reach).reshape(-1, 2)))


def hints(strokes: Sequence[Stroke], classes: tuple[str, ...], cells: Cells) -> np.ndarray:
    """`Program.hints`. Later strokes overrule earlier ones."""
    marks = np.zeros((len(classes), len(cells)), np.int8)
    for stroke in strokes:
        if stroke.label in classes:
            touched = brushed(stroke, cells)
            if stroke.wanted:
                marks[:, touched] = np.minimum(marks[:, touched], 0)
            marks[classes.index(stroke.label), touched] = IS if stroke.wanted else IS_NOT
    return marks


def picture_scores(model: Model, query: Query, settings: HeatmapSettings) -> np.ndarray:
    """Each cell's mean, (classes, cells). With motion words, a cell where nothing moves is below zero."""
    scores = model.classifier.scores(query.codes, settings.cells, query.present)
    if model.store.vocabulary.kind.moves:
        still = np.bincount(settings.cells.at(query.codes.positions), minlength=len(settings.cells)) == 0
        scores = np.where(still, np.minimum(scores, _STILL), scores)
    return scores[[model.classes.index(name) for name in query.classes]]


def decompose_picture(
    model: Model,
    query: Query,
    settings: HeatmapSettings,
    pyramid: np.ndarray | None = None,
    solver: str = "exact",
    progress: Progress = QUIET,
    scores: np.ndarray | None = None,
    start: WarmStart | None = None,
) -> Heatmap:
    """`pyramid` is from `learn_pyramid`, for LP-SPM. `solver` matters to LP-relax and LP-round.

    `scores` take the place of `picture_scores`. `start` is for the live solver.
    """
    cells, method = settings.cells, settings.method
    labels = [model.classes.index(name) for name in query.classes]
    words = methods.cell_histograms(query.codes, cells, len(model.store.vocabulary))
    scores = picture_scores(model, query, settings) if scores is None else scores
    if not labels:
        return Heatmap((), settings, scores, scores, 0.0, words)
    coverage = 0 if method in methods.WITHOUT_COVERAGE else settings.coverage
    program = Program(
        scores * cells.sizes, cells, settings.gamma, coverage, hints(query.strokes, query.classes, cells)
    )
    progress.update("Solving")
    if method == "spm":
        from tileviz.engine.decomposition.spm import solve_spm  # OR-Tools is slow to import.

        assert pyramid is not None
        # Unless scores are raw, counts are scaled to one point in a cell, whatever the picture's size.
        counts = words if model.recipe.raw else words * (cells.sizes.sum() / (words.sum() or 1))
        own = pyramid[labels]
        weights, objective = solve_spm(
            replace(program, scores=own[:, 7] @ counts.T), counts, own[:, :7], progress
        )
        return Heatmap(
            query.classes, settings, evenly(own) @ counts.T / cells.sizes, weights, objective, words
        )
    if method in methods.WITHOUT_COVERAGE:
        weights = methods.vote(program) if method == "voting" else methods.solve(program, "mrf", progress)
        solver = "exact"
    else:
        weights = methods.solve(program, solver, progress, start)
    if method == "round":
        weights = methods.rounded(weights, scores)
    return Heatmap(query.classes, settings, scores, weights, program.objective(weights), words, solver)


def variants(settings: HeatmapSettings) -> dict[str, HeatmapSettings]:
    """Every method, with and without coverage, by title. If coverage is off, "with" means the paper's 50%."""
    coverage, titles = settings.coverage or 0.5, methods.METHODS
    found = {titles[method]: replace(settings, method=method) for method in ("voting", "mrf")}
    for method in ("lp", "round", "spm"):
        found[titles[method]] = replace(settings, method=method, coverage=0)
        found[f"{titles[method]}, {coverage:.0%}"] = replace(settings, method=method, coverage=coverage)
    return found
