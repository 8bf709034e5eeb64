"""Measure pictures by their own labels, with no model and no learning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tileviz.engine.analysis.heatmaps.pipeline import each_picture
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.dataset.painting import paint_on
from tileviz.engine.errors import UserError
from tileviz.engine.io.label_images.own_objects import has_values_alike, own_segmentation
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings


@dataclass(frozen=True)
class LabelPlan:
    """The way to measure labels, used like a `HeatmapPlan`. Label n is the n-th of `all_classes`.

    `numbered` says that the label images give each object a value, even those that hold only one.
    """

    all_classes: tuple[str, ...]
    settings: HeatmapSettings
    numbered: bool = False

    @classmethod
    def of(cls, samples: Sequence[Sample], settings: HeatmapSettings) -> "LabelPlan":
        """Return the plan for these samples' classes. Raise `UserError` if none has a place."""
        classes = sorted({name for sample in samples for name in sample.classes("boxes")}, key=str.casefold)
        if not classes:
            raise UserError("There is nothing to measure: no picture has a label image, an outline or a box.")
        numbered = any(has_values_alike(image) for sample in samples for image in sample.label_images)
        return cls(tuple(classes), settings, numbered)

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that are shown and measured."""
        shown = self.settings.classes
        return tuple(name for name in self.all_classes if shown is None or name in shown)

    def heatmap(
        self, sample: Sample, frame: int = 0, with_weights: bool = False, progress: Progress = QUIET
    ) -> SegmentedPicture:
        """Return a picture's labels with its paint on top. None of them is dropped for its size."""
        if not (sample.has_places or sample.accepted):
            raise UserError("it has no labels to measure")
        labelled = own_segmentation(sample, self.all_classes, self.numbered)
        if not sample.accepted:
            labelled = labelled.painted(paint_on(sample, frame), labelled.size)
        return SegmentedPicture(sample, frame, self.settings, labelled.showing(self.classes))

    def run(
        self,
        samples: Sequence[Sample],
        problems: list[Problem],
        progress: Progress = QUIET,
        with_weights: bool = False,
    ) -> Iterator[SegmentedPicture]:
        """Yield the result of each image and each sampled frame. Those with no labels go to `problems`."""
        return each_picture(
            lambda sample, frame, _: self.heatmap(sample, frame), samples, problems, progress, "Measuring"
        )
