"""What every question is asked of."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tileviz.engine.dataset.model import Area, Dataset, LabelSource, Problem
from tileviz.engine.dataset.windows import Windowing, windowing_for
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, TilingSettings
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import listed


@dataclass(frozen=True)
class Inputs:
    """A dataset with its settings: all that a result depends on. Equal inputs give equal results.

    `vocabulary` is the one that a project has kept. `split` names the split to learn from, in place of the
    usual one. `problems` are the files that were left out of the dataset, which every result repeats.
    `missing` are the labelled pictures of a project whose files are gone, without which there is no result.
    `scheduler` is the address of a Dask cluster to extract features on, which changes no result.
    """

    dataset: Dataset
    features: FeatureSettings = field(default_factory=FeatureSettings)
    tiling: TilingSettings = field(default_factory=TilingSettings)
    heatmap: HeatmapSettings = field(default_factory=HeatmapSettings)
    evaluation: EvaluationSettings = field(default_factory=EvaluationSettings)
    ignored: tuple[Area, ...] = ()
    starred: tuple[Tiling, ...] = ()
    vocabulary: Vocabulary | None = None
    split: str | None = None
    missing: tuple[Path, ...] = ()
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    scheduler: str | None = field(default=None, compare=False)
    #: The tiling that the user has selected, which only a study of tilings is given.
    selected: Tiling | None = None

    @property
    def missing_note(self) -> str | None:
        """The sentence that says why nothing is learned, if labelled pictures are missing."""
        if not self.missing:
            return None
        names = listed([str(path) for path in self.missing], most=3)
        subject = f"picture {names} is" if len(self.missing) == 1 else f"pictures {names} are"
        return f"The labelled {subject} missing or changed, so the results would differ."

    def check_complete(self) -> None:
        """Raise `UserError` if labelled pictures are missing."""
        if note := self.missing_note:
            raise UserError(f"{note} In the window, use File > Missing files to locate or remove.")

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

    def fits(self, vocabulary: Vocabulary) -> bool:
        """Say whether a vocabulary was learned from these features, with these areas ignored."""
        return vocabulary.settings == self.features and vocabulary.ignored == self.ignored

    @cached_property
    def windowing(self) -> Windowing:
        """How the dataset's recordings are cut into windows."""
        return windowing_for(self.dataset.samples, self.features.window)
