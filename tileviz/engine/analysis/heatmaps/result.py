"""The answer to "where is each class in this picture?", with all that is said about it."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from tileviz.engine.analysis.heatmaps.heatmap import LEAST_SHARE, Heatmap
from tileviz.engine.analysis.heatmaps.learning import Model
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.evaluation.overlap import Overlap, mean_iou, of_true_classes
from tileviz.engine.wording import sentences

_NAMED_IN_CAPTION = 4


def share_text(share: float) -> str:
    """Return a share in whole percent, or in tenths if it is small but counts as found."""
    return f"{share:.1%}" if LEAST_SHARE <= share < 0.0095 else f"{share:.0%}"


@dataclass(frozen=True, eq=False)
class HeatmapResult:
    """The heatmap of an image or a video's frame.

    `suggested` says that the model chose its classes, and `told` that the picture's own labels did.
    """

    sample: Sample
    frame: int
    heatmap: Heatmap
    model: Model
    suggested: bool = False
    told: bool = False

    @property
    def shares(self) -> dict[str, float]:
        """Each class's share of the picture."""
        return dict(zip(self.heatmap.classes, self.heatmap.shares.tolist(), strict=True))

    @property
    def found(self) -> list[str]:
        """The classes that were found, each with its share, from the largest down."""
        largest_first = sorted(self.shares.items(), key=lambda item: -item[1])
        return [f"{name} {share_text(share)}" for name, share in largest_first if share >= LEAST_SHARE]

    @cached_property
    def agreement(self) -> dict[str, Overlap]:
        """How each class's area meets its true place, if the classes were learned from places."""
        if self.model.source != "boxes":
            return {}
        return self.heatmap.agreement(self.sample, self.heatmap.settings.classes or self.model.classes)

    @property
    def overlaps(self) -> dict[str, float]:
        """The IoU of each class that was looked for and has a true place."""
        return {
            name: iou for name, iou in of_true_classes(self.agreement).items() if name in self.heatmap.classes
        }

    @property
    def trained_on(self) -> bool:
        return self.model.has_seen(self.sample, self.frame)

    @property
    def caption(self) -> str:
        notes = []
        if self.model.provisional:
            notes.append("Provisional.")
        if self.model.recipe.boxes is not None:
            notes.append(f"Round {len(self.model.rounds) - 1}.")
        seen = f"This {self._noun} was {'' if self.trained_on else 'not '}trained on."
        told = "Its own labels said what to look for." if self.told else None
        return sentences(*notes, self._finding(), told, seen, self._solver_note())

    @property
    def _noun(self) -> str:
        return "frame" if self.sample.frames else "picture"

    def _finding(self) -> str:
        found = self.found
        if not found:
            return "No class was found; try less smoothness or more coverage."
        listed = ", ".join(found[:_NAMED_IN_CAPTION])
        if len(found) > _NAMED_IN_CAPTION:
            listed += f" and {len(found) - _NAMED_IN_CAPTION} more"
        verb = "Suggested" if self.suggested else "Found"
        return f"{verb}: {listed} of the {self._noun}."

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

    @property
    def miou(self) -> float | None:
        """The mean over classes of their IoU in all the pictures together, which counts false finds."""
        return mean_iou(result.agreement for result in self.results)
