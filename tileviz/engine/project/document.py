"""The document: everything that a user has chosen, as one immutable value. Views only render it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from tileviz.engine.data.model import Area, Dataset, LabelSource, Problem, Sample
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.features.kinds import KINDS, FeatureSettings
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.project.palette import with_colours
from tileviz.engine.studies.protocol import EvaluationSettings
from tileviz.engine.tiling.drawing import PREFIX
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS, FITNESS
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import MAX_LAMBDA
from tileviz.engine.workflows.heatmap_settings import HeatmapSettings, Stroke

Workspace = Literal["tilings", "decompose", "evaluate"]


class Mark(NamedTuple):
    """What a file is known by: its bytes, its time of change in nanoseconds, and a hash of its content."""

    size: int
    changed: int
    digest: str


class Lost(NamedTuple):
    """A saved sample whose file is gone or changed. It keeps its labels, and its `place` in the order."""

    place: int
    sample: Sample
    mark: Mark


@dataclass(frozen=True)
class TilingSettings:
    """`lam` is None to derive λ from the data. `target` is the one class to set against the rest.

    `others` are further masks whose tilings join the same list. `fitness` is None to suit the features.
    """

    labels: LabelSource = "pictures"
    mask: str = DEFAULT_MASK
    fitness: str | None = None
    lam: float | None = None
    target: str | None = None
    others: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for mask in (self.mask, *self.others):
            parse_mask(mask)
        if self.fitness is not None:
            check_choice("fitness", self.fitness, FITNESS)
        if self.lam is not None and not 0 <= self.lam <= MAX_LAMBDA:
            raise UserError(f"Lambda runs from 0 to {MAX_LAMBDA:g}, not {self.lam:g}.")


@dataclass(frozen=True)
class View:
    """What is being looked at. Changing it is no edit, so undo passes over it.

    `tiling` is the selected one, or None to follow the best. `tile` lies in the region that is explained.
    Only tilings that keep the tiles `together` in one region are listed.
    """

    workspace: Workspace = "tilings"
    sample: str = ""
    frame: int = 0
    only_class: str | None = None
    tiling: Tiling | None = None
    tile: int = 0
    together: tuple[int, ...] = ()
    divergence: bool = False
    gallery: Literal["best", "distinct", "all", "starred", "classes", "sizes", "why"] = "best"
    underlay: Literal["picture", "mean", "features", "boxes", "sheet", "starred"] = "picture"
    regions: int | None = None
    equal: bool = False
    opacity: float = 0.6
    shade: bool = True
    smooth: bool = False
    boxes: bool = False
    shelf: Literal["classes", "methods", "histograms"] = "classes"
    worst_first: bool = False
    round: int | None = None
    motion_map: bool = False
    moving_points: bool = False


def selecting(view: View, tiling: Tiling | None) -> View:
    """With this tiling selected, and no filter that could hide it or that spoke of another mask."""
    return replace(view, tiling=tiling, regions=None, equal=False, together=(), tile=0)


@dataclass(frozen=True)
class Document:
    """`colours` lists every class, even one without samples yet.

    `masks` are the drawn masks that were kept when another mask took their place.
    `vocabulary` is the one that the work was saved with; without it, one is learned or recalled.
    `ignored` are areas of every video that count for nothing, such as a burnt-in clock.
    """

    dataset: Dataset
    colours: Mapping[str, str]
    features: FeatureSettings = field(default_factory=FeatureSettings)
    tiling: TilingSettings = field(default_factory=TilingSettings)
    heatmap: HeatmapSettings = field(default_factory=HeatmapSettings)
    evaluation: EvaluationSettings = field(default_factory=EvaluationSettings)
    vocabulary: Vocabulary | None = None
    starred: tuple[Tiling, ...] = ()
    masks: tuple[str, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    missing: tuple[Lost, ...] = ()
    ignored: tuple[Area, ...] = ()
    view: View = field(default_factory=View)

    @classmethod
    def new(cls, dataset: Dataset) -> "Document":
        """Opens on a held-out picture, where there is one."""
        held_out = [sample for sample in dataset.samples if sample.held_out]
        showcase = [sample for sample in held_out if dataset.drawn and "coast" in sample.labels]
        first = (showcase[::-1] or held_out or dataset.samples)[0]
        # Box classes share a picture, so they get the most distinct colours.
        colours = with_colours(
            {}, sorted(dataset.classes, key=lambda name: name not in dataset.counts["boxes"])
        )
        return cls(dataset, {name: colours[name] for name in dataset.classes}, view=View(sample=first.id))

    @property
    def work(self) -> tuple[object, ...]:
        """The parts that took effort to make, unlike a slider's position."""
        return self.dataset, self.colours, self.starred, self.strokes, self.drawn_masks, self.ignored

    @property
    def fitness(self) -> str:
        """Normalising each region would discard where sparse words fall, so motion has its own default."""
        return self.tiling.fitness or ("joint" if KINDS[self.features.kind].moves else DEFAULT_FITNESS)

    @property
    def drawn_masks(self) -> tuple[str, ...]:
        current = [self.tiling.mask] if self.tiling.mask.startswith(PREFIX) else []
        return tuple(dict.fromkeys([*self.masks, *current]))

    @property
    def problems(self) -> tuple[Problem, ...]:
        cause = "missing, or changed since the project was saved; its labels are kept (use File > Locate)"
        return (*(Problem(str(lost.sample.path), cause) for lost in self.missing), *self.dataset.problems)

    @property
    def sample(self) -> Sample:
        return self.dataset.by_id.get(self.view.sample, self.dataset.samples[0])

    @property
    def only_class(self) -> str | None:
        """The class that is chosen in the list, unless an edit or an undo has removed it."""
        return self.view.only_class if self.view.only_class in self.colours else None

    @property
    def known_classes(self) -> list[str]:
        """The classes that heatmaps can be made of."""
        counts = self.dataset.counts[self.dataset.source(self.heatmap.labels)]
        return [name for name in self.colours if name in counts]

    @property
    def frame(self) -> int:
        return min(max(self.view.frame, 0), (self.sample.frames or 1) - 1)
