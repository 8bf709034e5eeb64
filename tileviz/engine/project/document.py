"""The document: everything that a user has chosen, as one immutable value. Views only render it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import UNLISTED, Area, Dataset, LabelSource, Problem, Sample
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.learning.model import Model
from tileviz.engine.project.palette import with_colours
from tileviz.engine.project.view import View
from tileviz.engine.settings import (
    HEATMAP_STUDIES,
    EvaluationSettings,
    FeatureSettings,
    HeatmapSettings,
    TilingSettings,
)
from tileviz.engine.studies.report import Report
from tileviz.engine.tiling.drawing import PREFIX
from tileviz.engine.tiling.notation import Tiling


class FileIdentity(NamedTuple):
    """A file is known by its size in bytes, its time of change in nanoseconds, and a hash of its content."""

    size: int
    changed: int
    digest: str

    @property
    def stamp(self) -> tuple[int, int]:
        return self.size, self.changed


class MissingSample(NamedTuple):
    """This is a saved sample whose file is gone or changed. It keeps its labels and its `place`."""

    place: int
    sample: Sample
    identity: FileIdentity


class KeptReport(NamedTuple):
    """This is a study's last report, with the `report_inputs` that it came from.

    Those are None if it was already out of date when its project was saved.
    """

    report: Report
    inputs: Inputs | None


@dataclass(frozen=True)
class Document:
    """A document holds a dataset, the user's work on it, the settings and the view.

    `colours` lists every class, even one without samples yet.
    `masks` are the drawn masks that were kept when another mask took their place.
    `features` are those of tilings. Heatmaps use them too, until they are given `heatmap_features`.
    Each vocabulary is the one that the work was saved with; without it, one is learned or recalled.
    `reports` has the last report of each study that was run.
    `ignored` are areas of every picture and video that count for nothing, such as a burnt-in clock.
    `model` is applied in the place of one learned from the pictures. A project keeps only its `model_file`.
    `visitor` is a picture of an applied folder that Decompose shows. It is no part of the work.
    `left_out` are the files in the dataset's folder that the user has removed, which do not count as new.
    `file_digest` stands for the content of the project file that the document was loaded from.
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
    missing: tuple[MissingSample, ...] = ()
    ignored: tuple[Area, ...] = ()
    view: View = field(default_factory=View)
    heatmap_features: FeatureSettings | None = None
    heatmap_vocabulary: Vocabulary | None = None
    reports: Mapping[str, KeptReport] = field(default_factory=dict)
    model: Model | None = None
    model_file: Path | None = None
    left_out: tuple[str, ...] = ()
    visitor: Sample | None = field(default=None, compare=False)
    file_digest: str = field(default="", compare=False)

    @classmethod
    def new(cls, dataset: Dataset) -> "Document":
        """Return a document with the default settings, and a colour for each class."""
        # Box classes share a picture, so they get the first and most distinct colours.
        boxes_first = sorted(dataset.classes, key=lambda name: name not in dataset.counts["boxes"])
        colours = with_colours({}, boxes_first, dataset.samples)
        in_dataset_order = {name: colours[name] for name in dataset.classes}
        tiling = TilingSettings(labels=starting_labels(dataset))
        return cls(dataset, in_dataset_order, tiling=tiling, view=View(sample=_first_to_show(dataset).id))

    @property
    def work(self) -> tuple[object, ...]:
        """The parts that took effort to make, unlike a slider's position."""
        return (self.dataset, self.colours, self.starred, self.drawn_masks, self.ignored, self.missing)

    @cached_property
    def inputs(self) -> Inputs:
        """The parts that results depend on, with the features of tilings. Paint teaches only heatmaps."""
        labelled = [lost.sample for lost in self.missing if lost.sample.all_classes or lost.sample.has_places]
        return Inputs(
            dataset=self.dataset.unpainted,
            features=self.features,
            tiling=self.tiling,
            heatmap=self.heatmap,
            evaluation=self.evaluation,
            ignored=self.ignored,
            starred=self.starred,
            vocabulary=self.vocabulary,
            missing=tuple(sample.path for sample in labelled),
            problems=self.problems,
        )

    @cached_property
    def heatmap_inputs(self) -> Inputs:
        """The `inputs` with the paint and the features of heatmaps. Recordings keep their windows."""
        painted = replace(self.inputs, dataset=self.dataset)
        features = replace(self.heatmap_features or self.features, window=self.features.window)
        if features == self.features:
            return painted
        return replace(painted, features=features, vocabulary=self.heatmap_vocabulary)

    @property
    def shares_features(self) -> bool:
        """Whether heatmaps and tilings have the same features, and so the same vocabulary."""
        return self.heatmap_inputs.features == self.features

    def study_inputs(self, study: str | None = None) -> Inputs:
        """Return the inputs of a study, by default the chosen one. It has the features of what it studies."""
        study = study or self.evaluation.study
        if study in HEATMAP_STUDIES:
            return replace(self.heatmap_inputs, dataset=self.dataset.unpainted)
        selected = self.view.tilings.selected
        if study == "tilings" and selected and selected.mask in self.tiling.masks:
            return replace(self.inputs, selected=selected)
        return self.inputs

    def report_inputs(self, study: str | None = None) -> Inputs:
        """Return a study's inputs without the fields that none reads, so changing them keeps its report."""
        evaluation = replace(self.evaluation, study=study or self.evaluation.study)
        return replace(self.study_inputs(study), evaluation=evaluation, vocabulary=None)

    def with_report(self, kept: KeptReport) -> "Document":
        return replace(self, reports={**self.reports, kept.report.study: kept})

    def with_features(self, features: FeatureSettings, *, of_heatmaps: bool) -> "Document":
        """Return the document with new features for heatmaps or for tilings. The other keeps what it has."""
        current = self.heatmap_inputs
        if features == (current.features if of_heatmaps else self.features):
            return self
        if of_heatmaps:
            same_windows = replace(self.features, window=features.window)
            return replace(self, features=same_windows, heatmap_features=features)
        return replace(
            self, features=features, heatmap_features=current.features, heatmap_vocabulary=current.vocabulary
        )

    @property
    def drawn_masks(self) -> tuple[str, ...]:
        current = [self.tiling.mask] if self.tiling.mask.startswith(PREFIX) else []
        return tuple(dict.fromkeys([*self.masks, *current]))

    @property
    def problems(self) -> tuple[Problem, ...]:
        cause = (
            "missing, or changed since the project was saved; its labels are kept (see File > Missing files)"
        )
        return (*(Problem(str(lost.sample.path), cause) for lost in self.missing), *self.dataset.problems)

    @property
    def is_visiting(self) -> bool:
        """Whether the `visitor` is on show."""
        view = self.view
        return self.visitor is not None and (view.workspace, view.sample) == ("decompose", self.visitor.id)

    @property
    def sample(self) -> Sample:
        if self.visitor and self.is_visiting:
            return self.visitor
        return self.dataset.by_id.get(self.view.sample, self.dataset.samples[0])

    @property
    def only_class(self) -> str | None:
        """The class that is chosen in the list, unless an edit or an undo has removed it."""
        return self.view.only_class if self.view.only_class in self.colours else None

    @property
    def only_found(self) -> str | None:
        """The class that a picture must be found to hold, if it is to be listed. Only Decompose looks."""
        name = self.view.only_found
        return name if name and self.view.workspace == "decompose" and name in self.known_classes else None

    @property
    def known_classes(self) -> list[str]:
        """The classes that heatmaps can be made of."""
        if self.model:
            return list(self.model.classes)
        counts = self.dataset.counts[self.dataset.source(self.heatmap.labels)]
        return [name for name in self.colours if name in counts]

    @property
    def brush_classes(self) -> list[str]:
        """The classes that are offered for painting. One that only labels whole pictures is a group."""
        counts = self.dataset.counts
        return [name for name in self.colours if name in counts["boxes"] or name not in counts["pictures"]]

    @property
    def frame(self) -> int:
        return min(max(self.view.frame, 0), (self.sample.frames or 1) - 1)


def starting_labels(dataset: Dataset) -> LabelSource:
    """Return the kind of label that tilings start from: that of whole pictures, unless those are strays.

    Beside boxes, picture labels are strays if they are on under half as many pictures, or all alike.
    """
    if not dataset.counts["boxes"] or not dataset.counts["pictures"]:
        return "pictures"
    listed = [sample for sample in dataset.samples if sample.split != UNLISTED]
    label_sets = [frozenset(sample.classes("pictures")) for sample in listed]
    boxed = sum(bool(sample.classes("boxes")) for sample in listed)
    are_few = 2 * sum(map(bool, label_sets)) < boxed
    return "boxes" if are_few or len(set(label_sets)) == 1 else "pictures"


def _first_to_show(dataset: Dataset) -> Sample:
    """Choose a held-out picture if there is one."""
    held_out = [sample for sample in dataset.samples if sample.held_out]
    return held_out[0] if held_out else dataset.samples[0]
