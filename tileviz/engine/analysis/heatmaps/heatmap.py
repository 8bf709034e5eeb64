"""Decompose one picture into the classes that a model knows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress

import cv2
import numpy as np
import shapely
from scipy import sparse

from tileviz.engine.analysis.heatmaps.learning import Model, spread_evenly
from tileviz.engine.analysis.heatmaps.outline import Outline
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.strokes import Stroke
from tileviz.engine.decomposition import methods
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.outlines import fine_size
from tileviz.engine.decomposition.program import IS, IS_NOT, Program, WarmStart
from tileviz.engine.decomposition.pyramid import SUB_REGIONS, WHOLE_OBJECT
from tileviz.engine.evaluation.overlap import Overlap, of_true_classes
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

#: A class counts as found from this share of the picture on. A smaller one would be written as 0.0%.
LEAST_SHARE = 0.0005
#: Up to this many classes are all listed. Of more, only those that were found are.
_FEW_CLASSES = 4
#: With motion words, a cell where nothing moves scores at most this.
_STILL_SCORE = -0.5
_PAPER_COVERAGE = 0.5
#: Outlines are compared with the truth in an image of at most this many pixels.
_SCORED_PIXELS = 80_000
#: The brush touches the cells under these offsets from its centre, in units of its radius.
_BRISTLES = 0.9 * np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T


@dataclass(frozen=True, eq=False)
class Heatmap:
    """How a picture's cells are shared among `classes`.

    `weights` and `scores`, which are each cell's mean, are (classes, cells). `words` is (cells, words).
    If the cells have been refined into an `outline`, then the areas, the shares and the overlaps are its.
    """

    classes: tuple[str, ...]
    settings: HeatmapSettings
    scores: np.ndarray
    weights: np.ndarray
    objective: float
    words: sparse.csr_array
    solver: str = "exact"
    outline: Outline | None = None

    @property
    def cells(self) -> Cells:
        return self.settings.cells

    @cached_property
    def outlines(self) -> list[shapely.Geometry]:
        """Each class's area in the unit square: its outline, or the cells where it weighs over a half."""
        if self.outline:
            return self.outline.shapes
        return [self.cells.outline(weights > 0.5) for weights in self.weights]

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of the picture."""
        return self.outline.shares if self.outline else self.weights @ self.cells.areas

    @property
    def listed_classes(self) -> tuple[str, ...]:
        """The classes to name in a legend."""
        if len(self.classes) <= _FEW_CLASSES:
            return self.classes
        return tuple(compress(self.classes, self.shares >= LEAST_SHARE))

    def label_image(self, size: tuple[int, int]) -> np.ndarray:
        """Return each pixel's class for a picture of this (width, height): 0 for none, and n for the n-th."""
        if self.outline:
            return self.outline.label_image()
        layers = np.vstack([np.full(len(self.cells), 0.5), self.weights])
        labels = layers.argmax(axis=0).astype(np.uint16)
        return cv2.resize(labels[self.cells.raster], size, interpolation=cv2.INTER_NEAREST_EXACT)

    @cached_property
    def histograms(self) -> np.ndarray:
        """The words of each class and then those that are left over, as (classes + 1, words)."""
        name = self.settings.context
        context = self.classes.index(name) if name in self.classes else None
        return methods.split_histogram(self.words, self.weights, context)

    def agreement(self, sample: Sample, also: Sequence[str] = ()) -> dict[str, Overlap]:
        """Compare each class's area with its place in `sample`, leaving out unknown pixels.

        `also` are classes that count as missed if they are there and were not looked for.
        """
        if not sample.has_ground_truth:
            return {}
        areas: np.ndarray | float
        if self.outline:
            size = fine_size(sample.width, sample.height, _SCORED_PIXELS)
            truth = _truth_in_pixels(sample, size)
            true, known, areas = truth.classes, 1 - truth.unknown, 1 / truth.unknown.size
            labels = self.outline.at_size(size)
            chosen = {name: labels == label for label, name in enumerate(self.classes, 1)}
        else:
            true, known = truth_on_cells(sample, self.cells)
            areas = self.cells.areas
            chosen = dict(zip(self.classes, self.weights > 0.5, strict=True))
        nothing = np.zeros_like(known)
        names = [*self.classes, *(name for name in also if name in true and name not in chosen)]
        return {
            name: Overlap.of(chosen.get(name, nothing), true.get(name, nothing), known, areas)
            for name in names
        }

    def overlaps(self, sample: Sample) -> dict[str, float]:
        """Return the IoU of each class that has a true place in `sample`."""
        return of_true_classes(self.agreement(sample))


_truth_in_pixels = lru_cache(maxsize=4)(rasterise)


@lru_cache(maxsize=32)
def truth_on_cells(sample: Sample, cells: Cells) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the share of each cell that each of a sample's classes covers, and the share that is known."""
    coverage = rasterise(sample, cells.raster_size)
    shares = {name: cells.means(image) for name, image in coverage.classes.items() if image.any()}
    return shares, 1 - cells.means(coverage.unknown)


@dataclass(frozen=True)
class Query:
    """What to look for in one picture. `present` says that it is known to hold these classes."""

    codes: Codes
    classes: tuple[str, ...]
    present: bool = False
    strokes: tuple[Stroke, ...] = ()


def brushed(stroke: Stroke, cells: Cells) -> np.ndarray:
    """Return the numbers of the cells under a stroke. On a mask's tiles the brush is just a point."""
    points = np.reshape(stroke.points, (-1, 1, 2))
    if cells.polygons is None:
        points = points + stroke.radius * _BRISTLES
    return np.unique(cells.at(points.reshape(-1, 2)))


def hints(strokes: Sequence[Stroke], classes: tuple[str, ...], cells: Cells) -> np.ndarray:
    """Turn strokes into `Program.hints`. Later strokes overrule earlier ones."""
    marks = np.zeros((len(classes), len(cells)), np.int8)
    for stroke in strokes:
        if stroke.label not in classes:
            continue
        touched = brushed(stroke, cells)
        if stroke.wanted:  # A cell can be only one class.
            marks[:, touched] = np.where(marks[:, touched] == IS, 0, marks[:, touched])
        marks[classes.index(stroke.label), touched] = IS if stroke.wanted else IS_NOT
    return marks


def share_ranges(settings: HeatmapSettings, classes: tuple[str, ...]) -> np.ndarray:
    """Return each class's least and greatest share, (classes, 2)."""
    stated = {limit.label: (limit.least, limit.most) for limit in settings.ranges}
    return np.array([stated.get(name, (0, 1)) for name in classes], float)


def picture_scores(
    model: Model, query: Query, settings: HeatmapSettings, cells: Cells | None = None
) -> np.ndarray:
    """Return each cell's mean score for the classes that are sought, as (classes, cells).

    The cells are by default those of the settings.
    """
    cells = cells or settings.cells
    sought = [model.classes.index(name) for name in query.classes]
    scores = model.classifier.scores(query.codes, cells, query.present, sought)
    if settings.centre:
        scores = scores + settings.centre * cells.centrality
    if model.store.vocabulary.kind.moves:
        moving_points = np.bincount(cells.at(query.codes.positions), minlength=len(cells))
        scores = np.where(moving_points == 0, np.minimum(scores, _STILL_SCORE), scores)
    return scores[sought]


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
    """Share a picture's cells among the classes of `query`, by the method of `settings`.

    `pyramid` is from `learn_pyramid`, for LP-SPM. `solver` matters to LP-relax and LP-round, and `start` to
    the live solver. `scores` take the place of `picture_scores`.
    """
    cells = settings.cells
    method = settings.method
    words = methods.cell_histograms(query.codes, cells, len(model.store.vocabulary))
    if scores is None:
        scores = picture_scores(model, query, settings)
    if not query.classes:
        return Heatmap((), settings, scores, scores, 0.0, words)

    coverage = 0 if method in methods.WITHOUT_COVERAGE else settings.coverage
    has_ranges = any(limit.label in query.classes for limit in settings.ranges)
    ranges = (
        share_ranges(settings, query.classes)
        if has_ranges and method not in methods.WITHOUT_COVERAGE
        else None
    )
    marks = hints(query.strokes, query.classes, cells)
    program = Program(scores * cells.sizes, cells, settings.gamma, coverage, marks, ranges)
    progress.update("Solving")
    if method == "spm":
        assert pyramid is not None
        return _by_pyramid(model, query, settings, program, words, pyramid, progress)

    if method == "voting":
        weights = methods.vote(program)
    elif method == "mrf":
        weights = methods.solve(program, "mrf", progress)
    else:
        weights = _solved(program, solver, progress, start)
    if method == "round":
        weights = methods.rounded(weights, scores)
    if method in methods.WITHOUT_COVERAGE:
        solver = "exact"  # These have no live form.
    return Heatmap(query.classes, settings, scores, weights, program.objective(weights), words, solver)


def _solved(program: Program, solver: str, progress: Progress, start: WarmStart | None) -> np.ndarray:
    """Solve the program. Unless something forces it in, a class with no score above zero gets no weight."""
    if start is not None or program.coverage or program.ranges is not None:
        return methods.solve(program, solver, progress, start)
    assert program.hints is not None
    in_play = (program.scores > 0).any(axis=1) | (program.hints == IS).any(axis=1)
    weights = np.zeros(program.scores.shape)
    if in_play.any():
        smaller = replace(program, scores=program.scores[in_play], hints=program.hints[in_play])
        weights[in_play] = methods.solve(smaller, solver, progress)
    return weights


def _by_pyramid(
    model: Model,
    query: Query,
    settings: HeatmapSettings,
    program: Program,
    words: sparse.csr_array,
    pyramid: np.ndarray,
    progress: Progress,
) -> Heatmap:
    """Decompose by LP-SPM, which scores cells by the pyramid's own SVMs."""
    from tileviz.engine.decomposition.spm import solve_spm  # OR-Tools is slow to import.

    cells = program.cells
    counts = words
    if not model.recipe.raw:  # Scale the counts to one point in a cell, whatever the picture's size.
        counts = words * (cells.sizes.sum() / (words.sum() or 1))
    sought = pyramid[[model.classes.index(name) for name in query.classes]]
    pull = settings.centre * cells.centrality
    program = replace(program, scores=sought[:, WHOLE_OBJECT] @ counts.T + pull * cells.sizes)
    weights, objective = solve_spm(program, counts, sought[:, SUB_REGIONS], progress)
    scores = spread_evenly(sought) @ counts.T / cells.sizes + pull
    return Heatmap(query.classes, settings, scores, weights, objective, words)


def variants(settings: HeatmapSettings) -> dict[str, HeatmapSettings]:
    """Return every method by title, with and without coverage. If that is off, the paper's is used."""
    settings = replace(settings, outline=False)
    coverage = settings.coverage or _PAPER_COVERAGE
    found = {methods.METHODS[method]: replace(settings, method=method) for method in ("voting", "mrf")}
    for method in ("lp", "round", "spm"):
        title = methods.METHODS[method]
        found[title] = replace(settings, method=method, coverage=0)
        found[f"{title}, {coverage:.0%}"] = replace(settings, method=method, coverage=coverage)
    return found
