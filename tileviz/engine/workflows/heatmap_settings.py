"""The choices that go into a heatmap."""

from collections.abc import Iterable
from dataclasses import dataclass

from tileviz.engine.data.model import LabelSource, Sample
from tileviz.engine.decomposition.cells import MAX_GRID, Cells, grid, regions
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, check_controls
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.features.kinds import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

CLASSIFIERS = {"logistic": "Logistic regression", "log-odds": "Log-odds of words", "svm": "Linear SVM"}


@dataclass(frozen=True)
class Recipe:
    """How classes are learned.

    `boxes` makes the learning weak: that many boxes a class are given, and only labels for the rest.
    `raw` keeps the paper's scores, w·h on a cell's counts, with no threshold or scale.
    """

    classifier: str = "logistic"
    boxes: int | None = None
    raw: bool = False

    def __post_init__(self) -> None:
        check_choice("classifier", self.classifier, CLASSIFIERS)
        if self.raw and self.classifier == "logistic":
            raise UserError("Unscaled scores need a classifier with a weight for each word: svm or log-odds.")
        if self.boxes is not None and self.boxes < 0:
            raise UserError("The number of boxes a class cannot be negative.")


@dataclass(frozen=True)
class HeatmapSettings:
    """`classes` is None to take each picture's own. `tiling` takes the place of the grid.

    `context` names the class that also gets the residual histogram. `steadiness` is the number of
    seconds over which a video's scores are smoothed.
    """

    labels: LabelSource = "boxes"
    classes: tuple[str, ...] | None = None
    gamma: float = DEFAULT_GAMMA
    coverage: float = 0.0
    grid: int = 16
    tiling: Tiling | None = None
    method: str = "lp"
    recipe: Recipe = Recipe()
    context: str | None = None
    steadiness: float = 0.0

    def __post_init__(self) -> None:
        check_controls(self.gamma, self.coverage)
        if not 1 <= self.grid <= MAX_GRID:
            raise UserError(f"The grid has from 1 to {MAX_GRID} cells a side, not {self.grid}.")
        if not 0 <= self.steadiness <= 60:
            raise UserError(f"Smoothing over time is from 0 to 60 seconds, not {self.steadiness:g}.")
        check_choice("method", self.method, METHODS)

    @property
    def cells(self) -> Cells:
        return (
            regions(parse_mask(self.tiling.mask), self.tiling.membership)
            if self.tiling
            else grid(self.grid, self.grid)
        )


PRESETS = {
    "default": (FeatureSettings(), HeatmapSettings()),
    "paper": (
        FeatureSettings(words=4000, step=5),
        HeatmapSettings(gamma=0.7, coverage=0.5, recipe=Recipe("svm", raw=True)),
    ),
}


@dataclass(frozen=True)
class Stroke:
    """A brush stroke on a sample's frame: the cells along `points` are `label`, or if not `wanted` are not.

    `radius` is half a cell of the grid that it was drawn on, so that it keeps its width on a finer one.
    """

    sample: str
    frame: int
    label: str
    wanted: bool
    points: tuple[tuple[float, float], ...]
    radius: float


def strokes_on(strokes: Iterable[Stroke], sample: Sample, frame: int) -> tuple[Stroke, ...]:
    return tuple(stroke for stroke in strokes if (stroke.sample, stroke.frame) == (sample.id, frame))
