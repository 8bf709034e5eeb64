"""Learn classes from a dataset, and decompose pictures into them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from tileviz.engine.data.model import LabelSource, Sample
from tileviz.engine.data.splits import folds, stratified
from tileviz.engine.decomposition.cells import MAX_GRID, Cells, grid
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, Program, check_controls
from tileviz.engine.decomposition.scoring import Scorer
from tileviz.engine.decomposition.training import FOLDS, Example, train
from tileviz.engine.errors import UserError
from tileviz.engine.features.codes import Codes
from tileviz.engine.features.store import CodeStore
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.workflows.rank import classes_to_compare
from tileviz.engine.workflows.words import Encoded

#: Classifiers learn from at most this many samples, with classes taking turns.
MAX_EXAMPLES = 1500
_TRUTH = 64


@dataclass(frozen=True)
class HeatmapSettings:
    """`classes` is None to take each picture's own."""

    labels: LabelSource = "boxes"
    classes: tuple[str, ...] | None = None
    gamma: float = DEFAULT_GAMMA
    coverage: float = 0.0
    grid: int = 16

    def __post_init__(self) -> None:
        check_controls(self.gamma, self.coverage)
        if not 1 <= self.grid <= MAX_GRID:
            raise UserError(f"The grid has from 1 to {MAX_GRID} cells a side, not {self.grid}.")


@dataclass(frozen=True, eq=False)
class Model:
    """Classifiers for `classes`, learned from the `source` labels of the samples with these ids."""

    classes: tuple[str, ...]
    scorer: Scorer
    source: LabelSource
    learned_from: frozenset[str]
    store: CodeStore
    provisional: bool

    def own_classes(self, sample: Sample) -> tuple[str, ...]:
        return tuple(name for name in self.classes if name in sample.classes(self.source))


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`scores` and `weights` are (classes, cells)."""

    classes: tuple[str, ...]
    cells: Cells
    scores: np.ndarray
    weights: np.ndarray
    objective: float

    @cached_property
    def outlines(self) -> list[shapely.Geometry]:
        """The area in which each class's weight is above a half."""
        return [self.cells.outline(weights > 0.5) for weights in self.weights]

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of the picture."""
        return self.weights @ self.cells.areas


def truth(sample: Sample, source: LabelSource, name: str) -> np.ndarray:
    """Where a class is: a small square image of how much of each pixel its boxes cover, or all of it."""
    if source == "pictures":
        return np.broadcast_to(np.float32(1), (_TRUTH, _TRUTH))
    covered = np.zeros((_TRUTH, _TRUTH), np.float32)
    for box in sample.boxes:
        if box.label == name:
            corners = np.reshape(box.xyxy, (2, 2)) / (sample.width, sample.height) * _TRUTH
            start, end = (corners[:, :, None] - np.arange(_TRUTH)).clip(0, 1)
            across, down = end - start
            np.maximum(covered, np.outer(down, across), out=covered)
    return covered


def learnable(samples: Sequence[Sample], source: LabelSource) -> tuple[list[Sample], list[str]]:
    """The samples to learn from, and their classes. Raises `UserError` if nothing can be learned.

    With boxes, a picture that has none is left out: it may just be waiting for its turn.
    """
    boxed = [sample for sample in samples if sample.boxes] if source == "boxes" else []
    chosen = stratified(boxed or samples)[:MAX_EXAMPLES]
    if boxed:
        return chosen, sorted({box.label for sample in chosen for box in sample.boxes}, key=str.casefold)
    return chosen, classes_to_compare(chosen, source)


def learn_classes(
    encoded: Encoded, samples: Sequence[Sample], source: LabelSource, progress: Progress = QUIET
) -> Model:
    chosen, classes = learnable([sample for sample in samples if sample.id in encoded.ready], source)
    number = {name: place for place, name in enumerate(classes)}
    examples = [
        Example(
            codes, {number[c]: truth(sample, source, c) for c in sample.classes(source) if c in number}, fold
        )
        for (sample, codes), fold in zip(
            encoded.read(chosen, "Reading words", progress), folds(chosen, FOLDS), strict=True
        )
    ]
    scorer = train(examples, len(classes), len(encoded.store.vocabulary), progress)
    ids = frozenset(sample.id for sample in chosen)
    return Model(tuple(classes), scorer, source, ids, encoded.store, encoded.provisional)


def decompose_codes(
    model: Model,
    codes: Codes,
    classes: tuple[str, ...],
    settings: HeatmapSettings,
    progress: Progress = QUIET,
) -> Heatmap:
    from tileviz.engine.decomposition.exact import solve_exact  # OR-Tools is slow to import.

    cells = grid(settings.grid, settings.grid)
    scores = model.scorer.scores(codes, cells, [model.classes.index(name) for name in classes])
    if not classes:
        return Heatmap(classes, cells, scores, scores, 0.0)
    program = Program(scores, cells, settings.gamma, settings.coverage)
    progress.update("Solving")
    weights = solve_exact(program, progress)
    return Heatmap(classes, cells, scores, weights, program.objective(weights))
