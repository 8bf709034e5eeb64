"""Every setting that a result depends on, with its default and its allowed values.

These records are saved in projects, so their fields are part of the project format. A new field needs
a default, and any other change needs a step in `project.migrations`.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar, get_args

from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.dataset.windows import PAPER_WINDOW
from tileviz.engine.decomposition.cells import MAX_GRID, STANDARD_GRID, Cells, grid, regions
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, check_controls
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.measuring.units import check_length
from tileviz.engine.tiling.edges import EDGES
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import MAX_LAMBDA

# Each of these tables gives a setting's allowed values, with their titles in the window.
FEATURE_KINDS = {
    "sift": "SIFT (quick)",
    "sift4": "SIFT at four scales",
    "dinov2": "DINOv2 (finds objects)",
    "motion": "Motion (fixed camera)",
    "motion+sift": "Motion and SIFT",
}
CODINGS = {"hard": "Nearest word", "soft": "Soft, 5 words", "llc": "LLC, 5 words"}
DETAILS = {1: "Standard", 2: "Fine (4 crops)", 3: "Finest (9 crops)"}
PRECISIONS = {"auto": "Float32 on a GPU, else int8", "int8": "Int8 (quick)", "float32": "Float32 (exact)"}
CLASSIFIERS = {
    "logistic": "Logistic regression",
    "independent": "Logistic, each class alone",
    "log-odds": "Log-odds of words",
    "svm": "Linear SVM",
}
CANDIDATES = {"all": "Any class", "own": "Its own labels", "suggested": "The likeliest few"}
SCALES = {"auto": "Automatic", "fine": "Fine (each pixel)", "coarse": "Coarse (patches)"}
SPLITTING = {"auto": "If they are round", "on": "At every neck", "off": "Never"}
STUDIES = {
    "tilings": "Do tilings help?",
    "fitness": "Does fitness predict it?",
    "objects": "Does decomposing help?",
    "weak": "…from only 10 boxes?",
    "composed": "Composed pictures",
}
#: These studies are of heatmaps, and the others of tilings.
HEATMAP_STUDIES = ("objects", "weak", "composed")
MACHINES = {"auto": "Automatic", "kernel": "χ² kernel", "linear": "Linear, feature map"}

DEFAULT_STEP = 6
DEFAULT_LEAST_SIZE = 15
MAX_LEAST_SIZE = 100_000_000
DEFAULT_MODEL = "facebook/dinov2-small"
MAX_WORDS = 16_384
MAX_SPLITS = 50
MAX_CENTRE = 10


@dataclass(frozen=True)
class FeatureSettings:
    """How pictures become visual words.

    `step` is the distance between SIFT's points, in pixels. `window` is the number of frames in each
    window of a recording, or None to fit the windows to its events.

    `model` is DINOv2's name on Hugging Face, a folder that holds it, or an ONNX file. The network sees a
    picture in `detail` crops a side, and computes in `precision`.
    """

    kind: str = "sift"
    words: int = 1024
    coding: str = "hard"
    step: int = DEFAULT_STEP
    model: str = DEFAULT_MODEL
    window: int | None = None
    detail: int = 1
    precision: str = "auto"

    def __post_init__(self) -> None:
        check_choice("features", self.kind, FEATURE_KINDS)
        check_choice("coding", self.coding, CODINGS)
        if not 2 <= self.words <= MAX_WORDS:
            raise UserError(f"A vocabulary has from 2 to {MAX_WORDS:,} words, not {self.words:,}.")
        if not 2 <= self.step <= 32:
            raise UserError(f"SIFT's step is from 2 to 32 pixels, not {self.step}.")
        if self.window is not None and self.window < 4:
            raise UserError(f"A window has at least 4 frames, not {self.window}.")
        if self.detail not in DETAILS:
            raise UserError(f"Detail is a whole number from 1 to {max(DETAILS)}, not {self.detail!r}.")
        check_choice("precision", self.precision, PRECISIONS)


@dataclass(frozen=True)
class TilingSettings:
    """Which tilings are ranked, and by what.

    `others` are further masks whose tilings join the same list. `target` is the one class to set against
    the rest, or None for every class. `lam` is λ, the price of a region; None derives it from the data.
    `fitness` is None to suit the features. `edges` says whether regions blend into each other.
    """

    labels: LabelSource = "pictures"
    mask: str = DEFAULT_MASK
    fitness: str | None = None
    lam: float | None = None
    target: str | None = None
    others: tuple[str, ...] = ()
    edges: str = "soft"

    def __post_init__(self) -> None:
        check_choice("labels", self.labels, get_args(LabelSource))
        check_choice("edges", self.edges, EDGES)
        for mask in self.masks:
            parse_mask(mask)
        if self.fitness is not None:
            check_choice("fitness", self.fitness, FITNESS)
        if self.lam is not None and not 0 <= self.lam <= MAX_LAMBDA:
            raise UserError(f"Lambda runs from 0 to {MAX_LAMBDA:g}, not {self.lam:g}.")

    @property
    def masks(self) -> tuple[str, ...]:
        """The names of all the masks to rank, each once, with the main one first."""
        return tuple(dict.fromkeys([self.mask, *self.others]))


@dataclass(frozen=True)
class Recipe:
    """How classes are learned for heatmaps.

    On a network's tokens, the classes of "logistic" compete, and learn the shapes within boxes and picture
    labels. "independent" learns each class alone, as "logistic" does on other features.
    `boxes` makes the learning weak: that many boxes a class are given, and only labels for the rest.
    `raw` keeps the paper's scores, w·h on a cell's counts, with no threshold or scale.
    `scale` is fine for filter responses, coarse for the features, or auto to let the labels choose.
    """

    classifier: str = "logistic"
    boxes: int | None = None
    raw: bool = False
    scale: str = "auto"

    def __post_init__(self) -> None:
        check_choice("classifier", self.classifier, CLASSIFIERS)
        check_choice("scale", self.scale, SCALES)
        if self.raw and self.classifier in ("logistic", "independent"):
            raise UserError(
                "Unscaled scores, as in the paper's preset, need a classifier with a weight for each word: "
                "svm or log-odds."
            )
        if self.boxes is not None and self.boxes < 0:
            raise UserError("The number of boxes a class cannot be negative.")

    def choosing(self, **choices: Any) -> "Recipe":
        """Return the recipe with a user's choices. Fine evidence has its own classifier, and uses all labels.

        So a choice of it undoes an earlier choice of either, and the other way round.
        """
        needs_coarse = choices.get("classifier", "logistic") != "logistic" or choices.get("boxes") is not None
        if choices.get("scale") == "fine":
            if needs_coarse:
                raise UserError("Fine evidence takes no other classifier, and cannot be learned weakly.")
            return Recipe(scale="fine")
        recipe = replace(self, **choices)
        return replace(recipe, scale="auto") if needs_coarse and recipe.scale == "fine" else recipe


@dataclass(frozen=True)
class ShareRange:
    """The least and the greatest share of a picture that a class may have, wherever it is looked for."""

    label: str
    least: float = 0.0
    most: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.least <= self.most <= 1:
            raise UserError(
                f"A share's range lies from 0 to 1, lowest first, not {self.least:g} to {self.most:g}."
            )


@dataclass(frozen=True)
class HeatmapSettings:
    """How a picture is shared among classes.

    `candidates` says which classes the program is told that a picture may hold. `classes` are those to show
    and measure, or None for all; hiding one changes no other. The regions of `tiling` take the place of
    the grid. `context` names the class that also gets the residual histogram.
    `steadiness` is the number of seconds over which a video's scores are smoothed.

    `outline` makes the classes follow the picture's edges. Two priors are off by default: `ranges` limit
    classes' shares, and `centre` is added to every score in the picture's middle, and taken off at its rim.

    A predicted piece of fewer than `least_size` pixels is dropped. `split` says when objects that touch are
    told apart. `pixel_size`, in micrometres, overrules the one that a picture's file states.
    """

    labels: LabelSource = "boxes"
    classes: tuple[str, ...] | None = None
    gamma: float = DEFAULT_GAMMA
    coverage: float = 0.0
    grid: int = STANDARD_GRID
    tiling: Tiling | None = None
    method: str = "lp"
    recipe: Recipe = Recipe()
    context: str | None = None
    steadiness: float = 0.0
    outline: bool = True
    ranges: tuple[ShareRange, ...] = ()
    centre: float = 0.0
    candidates: str = "all"
    least_size: int = DEFAULT_LEAST_SIZE
    split: str = "auto"
    pixel_size: float | None = None

    def __post_init__(self) -> None:
        check_choice("labels", self.labels, get_args(LabelSource))
        check_controls(self.gamma, self.coverage)
        if not 1 <= self.grid <= MAX_GRID:
            raise UserError(f"The grid has from 1 to {MAX_GRID} cells a side, not {self.grid}.")
        if not 0 <= self.steadiness <= 60:
            raise UserError(f"Smoothing over time is from 0 to 60 seconds, not {self.steadiness:g}.")
        check_choice("method", self.method, METHODS)
        check_choice("candidates", self.candidates, CANDIDATES)
        check_choice("splitting", self.split, SPLITTING)
        if not 0 <= self.least_size <= MAX_LEAST_SIZE:
            raise UserError(
                f"An object's least size is from 0 to {MAX_LEAST_SIZE:,} pixels, not {self.least_size:,}."
            )
        if self.pixel_size is not None:
            check_length(self.pixel_size)
        if not 0 <= self.centre <= MAX_CENTRE:
            raise UserError(f"The pull to the centre is from 0 to {MAX_CENTRE}, not {self.centre:g}.")
        if sum(limit.least for limit in self.ranges) > 1 + 1e-9:
            raise UserError("The classes' least shares add up to more than the whole picture.")

    @property
    def outlined(self) -> bool:
        """Whether outlines are made. They refine only the plain program on a grid."""
        return self.outline and self.method == "lp" and self.tiling is None

    @property
    def cells(self) -> Cells:
        if self.tiling:
            return regions(parse_mask(self.tiling.mask), self.tiling.membership)
        return grid(self.grid, self.grid)


@dataclass(frozen=True)
class EvaluationSettings:
    """Which study is run, and how the samples are divided into training and test.

    With `splits`, `per_class` and `by_group` all unset, the dataset's own split is used if it has one.
    `per_class` is None to train on half. `by_group` leaves out each group in turn.
    """

    study: str = "tilings"
    splits: int | None = None
    per_class: int | None = None
    by_group: bool = False
    machine: str = "auto"

    def __post_init__(self) -> None:
        check_choice("study", self.study, STUDIES)
        check_choice("SVM", self.machine, MACHINES)
        if self.splits is not None and not 1 <= self.splits <= MAX_SPLITS:
            raise UserError(f"There can be from 1 to {MAX_SPLITS} splits, not {self.splits:,}.")
        if self.per_class is not None and self.per_class < 1:
            raise UserError("At least one sample a class is needed for training.")


class Preset(NamedTuple):
    """Settings for heatmaps that are chosen together."""

    features: FeatureSettings
    heatmap: HeatmapSettings


PRESETS = {
    "default": Preset(FeatureSettings(), HeatmapSettings()),
    "paper": Preset(
        FeatureSettings(words=4000, step=5, window=PAPER_WINDOW),
        HeatmapSettings(gamma=0.7, coverage=0.5, recipe=Recipe("svm", raw=True), outline=False),
    ),
}

Record = TypeVar("Record", FeatureSettings, TilingSettings, Recipe, HeatmapSettings, EvaluationSettings)


def given(**options: Any) -> dict[str, Any]:
    """Return the options that a user gave. An option of None was not given."""
    return {name: value for name, value in options.items() if value is not None}


def overridden(record: Record, **options: Any) -> Record:
    """Return the record with the options that are `given`."""
    return replace(record, **given(**options))
