"""What every question is asked of."""

from dataclasses import dataclass, field
from functools import cached_property

from tileviz.engine.dataset.model import Area, Dataset, LabelSource, Problem
from tileviz.engine.dataset.strokes import Stroke
from tileviz.engine.dataset.windows import Windowing, windowing_for
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, TilingSettings
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS
from tileviz.engine.tiling.notation import Tiling


@dataclass(frozen=True)
class Inputs:
    """A dataset with its settings: all that a result depends on. Equal inputs give equal results.

    `vocabulary` is the one that a project has kept. `split` names the split to learn from, in place of the
    usual one. `problems` are the files that were left out of the dataset, which every result repeats.
    `scheduler` is the address of a Dask cluster to extract features on, which changes no result.
    """

    dataset: Dataset
    features: FeatureSettings = field(default_factory=FeatureSettings)
    tiling: TilingSettings = field(default_factory=TilingSettings)
    heatmap: HeatmapSettings = field(default_factory=HeatmapSettings)
    evaluation: EvaluationSettings = field(default_factory=EvaluationSettings)
    ignored: tuple[Area, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    starred: tuple[Tiling, ...] = ()
    vocabulary: Vocabulary | None = None
    split: str | None = None
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    scheduler: str | None = field(default=None, compare=False)

    @property
    def fitness(self) -> str:
        """The name of the fitness function.

        Motion has its own default, since normalising each region would discard where its sparse words fall.
        """
        if self.tiling.fitness:
            return self.tiling.fitness
        return "joint" if KINDS[self.features.kind].moves else DEFAULT_FITNESS

    @property
    def tiling_labels(self) -> LabelSource:
        """The kind of label that tilings are ranked by: the chosen one, unless the dataset lacks it."""
        return self.dataset.source(self.tiling.labels)

    @property
    def heatmap_labels(self) -> LabelSource:
        """The kind of label that heatmaps are learned from: the chosen one, unless the dataset lacks it."""
        return self.dataset.source(self.heatmap.labels)

    @cached_property
    def windowing(self) -> Windowing:
        """How the dataset's recordings are cut into windows."""
        return windowing_for(self.dataset.samples, self.features.window)
