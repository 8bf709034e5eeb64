"""The answer to "where is each class in this picture?", with all that is said about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.learning import Model
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.wording import sentences

#: A smaller share would be written as 0%.
_LEAST_SHARE = 0.005
_NAMED_IN_CAPTION = 4
#: Heatmaps must beat their baseline by this much not to be called weak.
_MARGIN = 0.1
#: What a note of quality says where SIFT's heatmaps are weak.
TRY_DINOV2 = "Try DINOv2."


@dataclass(frozen=True, eq=False)
class HeatmapResult:
    """The heatmap of an image or a video's frame. `suggested` says that the model chose its classes."""

    sample: Sample
    frame: int
    heatmap: Heatmap
    model: Model
    suggested: bool = False

    @property
    def shares(self) -> dict[str, float]:
        """Each class's share of the picture."""
        return dict(zip(self.heatmap.classes, self.heatmap.shares.tolist(), strict=True))

    @property
    def found(self) -> list[str]:
        """The classes that were found, each with its share, from the largest down."""
        largest_first = sorted(self.shares.items(), key=lambda item: -item[1])
        return [f"{name} {share:.0%}" for name, share in largest_first if share >= _LEAST_SHARE]

    @cached_property
    def overlaps(self) -> dict[str, float]:
        """Each class's IoU with its true place, if the classes were learned from places."""
        return self.heatmap.overlaps(self.sample) if self.model.source == "boxes" else {}

    @property
    def trained_on(self) -> bool:
        return self.model.has_seen(self.sample)

    @property
    def caption(self) -> str:
        notes = []
        if self.model.provisional:
            notes.append("Provisional.")
        if self.model.recipe.boxes is not None:
            notes.append(f"Round {len(self.model.rounds) - 1}.")
        seen = "This picture was trained on." if self.trained_on else "This picture was not trained on."
        return sentences(*notes, self._finding(), seen, self._solver_note())

    def _finding(self) -> str:
        found = self.found
        if not found:
            return "No class was found; try less smoothness or more coverage."
        listed = ", ".join(found[:_NAMED_IN_CAPTION])
        if len(found) > _NAMED_IN_CAPTION:
            listed += f" and {len(found) - _NAMED_IN_CAPTION} more"
        verb = "Suggested" if self.suggested else "Found"
        return f"{verb}: {listed} of the picture."

    def _solver_note(self) -> str:
        """Name the method if it is not the usual one. That a solver is exact says nothing of the truth."""
        method = self.heatmap.settings.method
        if self.heatmap.solver == "live" and not self.heatmap.settings.outlined:
            return "Live estimate."
        return "" if method == "lp" else f"{METHODS[method]}."


@dataclass(frozen=True, eq=False)
class HeatmapReport:
    """The heatmaps of many pictures, and the files that were left out."""

    results: tuple[HeatmapResult, ...]
    problems: tuple[Problem, ...]

    @property
    def mean_iou(self) -> float | None:
        """The mean over every class that has a true place in a picture, or None if none has."""
        overlaps = [value for result in self.results for value in result.overlaps.values()]
        return fmean(overlaps) if overlaps else None


def quality_note(model: Model, drawn: bool, overlaps: Mapping[str, list[float]] | None = None) -> str:
    """Say how far a model's heatmaps can be trusted, beside what to compare that with.

    `drawn` marks the built-in sample. `overlaps` are from `measure_overlaps`, if they have been measured.
    """
    if drawn:
        return "Drawn pictures are easy, so no quality is given for them."
    measured = model.classifier.quality
    trained = {example.id for example in model.examples}
    held_out = [values for name, values in (overlaps or {}).items() if name not in trained]
    if held_out:
        mean = fmean(value for values in held_out for value in values)
        text = f"IoU on {len(held_out):,} held-out pictures: {mean:.2f}."
    elif measured is None and model.recipe.boxes is not None:
        return "Quality unknown, since weak learning leaves no picture out to measure it on."
    elif measured is None:
        return "Quality unknown. There are too few examples to measure it."
    elif model.source == "boxes":
        text = (
            f"IoU on unseen pictures: {measured.value:.2f}. "
            f"Marking the whole picture would score {measured.baseline:.2f}."
        )
    else:
        text = (
            f"The top class is right on {measured.value:.0%} of unseen pictures, and always naming the "
            f"commonest class would be on {measured.baseline:.0%}. "
            "Without boxes or outlines, its place is unchecked."
        )
    if measured is None or measured.value >= measured.baseline + _MARGIN:
        return text
    advice = TRY_DINOV2 if model.store.vocabulary.settings.kind.startswith("sift") else None
    return sentences("⚠ Weak.", text, advice)
