"""The answer to "where is each class in this picture?", with all that is said about it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import shapely

from tileviz.engine.analysis.heatmaps.segmented import LEAST_SHARE, share_text
from tileviz.engine.analysis.heatmaps.weighed import WeighedPicture
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.painting import paint_on
from tileviz.engine.decomposition.methods import METHODS, cell_histograms, split_histogram
from tileviz.engine.decomposition.outlines import fine_size
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.learning.model import Model
from tileviz.engine.measuring.measures import Provenance
from tileviz.engine.measuring.overlap import Overlap, of_true_classes
from tileviz.engine.settings import HeatmapSettings
from tileviz.engine.wording import sentences

__all__ = ["LEAST_SHARE", "Heatmap", "share_text", "told_classes"]

#: Up to this many classes are all listed. Of more, those are that were found or are this likely somewhere.
_FEW_CLASSES = 4
_LIKELY = 0.6
#: A segmentation is compared with the truth in an image of at most this many pixels, or more if it is fine.
_SCORED_PIXELS = 80_000
_SCORED_FINE_PIXELS = 2_000_000

_true_places = lru_cache(maxsize=4)(rasterise)


def told_classes(model: Model, settings: HeatmapSettings, sample: Sample) -> tuple[str, ...]:
    """Return the classes that the program is told a sample holds, if it is told any."""
    return model.own_classes(sample) if settings.candidates == "own" else ()


@dataclass(frozen=True, eq=False)
class Heatmap(WeighedPicture):
    """What each step made of one image or frame, from a model's evidence to the objects.

    An `estimate` is the live solver's.
    A `quick` one is for a moving slider or a video, and is shown without finding its objects.
    """

    model: Model
    estimate: bool = False
    quick: bool = False

    @property
    def to_the_pixel(self) -> bool:
        """Whether the program was solved on the picture's own pixels, whose labels are then its weights."""
        return self.model.is_fine and self.settings.outlined

    @property
    def _counts_pixels(self) -> bool:
        return self.settings.outlined or bool(self.sample.accepted or paint_on(self.sample, self.frame))

    @property
    def origin(self) -> Provenance:
        """Paint on top of a prediction leaves it one, since the model still decides the rest."""
        return "accepted" if self.sample.accepted else "predicted"

    @property
    def shows_objects(self) -> bool:
        return bool(self.sample.accepted) or (self.settings.outlined and not self.quick)

    @property
    def _splitting(self) -> str:
        """Cells have no shape to split by."""
        return self.settings.split if self.settings.outlined else "off"

    @property
    def _scores(self) -> dict[int, np.ndarray]:
        if self.evidence.pixel_scores is None or self.sample.accepted or not self.to_the_pixel:
            return {}
        labels = map(self.segmentation.label_of, self.evidence.classes)
        return dict(zip(labels, self.evidence.pixel_scores, strict=True))

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each class's share of the picture: of its pixels, or on plain cells of its weights."""
        if self._counts_pixels:
            return super().shares
        return {name: float(own.ravel() @ self.evidence.cells.areas) for name, own in self.weights.items()}

    @cached_property
    def outlines(self) -> dict[str, shapely.Geometry]:
        """Each class's area in the unit square."""
        if self._counts_pixels:
            return super().outlines
        return {name: self.evidence.cells.outline(own.ravel() > 0.5) for name, own in self.weights.items()}

    @cached_property
    def listed_classes(self) -> tuple[str, ...]:
        """The classes that are worth showing, by the strength of their evidence, which no slider changes."""
        by_evidence = sorted(self.classes, key=lambda name: -self.probabilities[name].mean())
        if len(by_evidence) <= _FEW_CLASSES:
            return tuple(by_evidence)
        likely = [
            name
            for name in by_evidence
            if self.shares[name] >= LEAST_SHARE or self.probabilities[name].max() > _LIKELY
        ]
        return tuple(likely or by_evidence[:1])

    @cached_property
    def histograms(self) -> np.ndarray:
        """The words of each class and then those that are left over, as (classes + 1, words)."""
        name = self.settings.context
        context = self.classes.index(name) if name in self.classes else None
        weights = np.reshape(list(self.weights.values()), (len(self.classes), len(self.evidence.cells)))
        words = self.evidence.words
        if words is None:
            store = self.model.store
            words = cell_histograms(
                store.frame_codes(self.sample, self.frame), self.evidence.cells, len(store.vocabulary)
            )
        return split_histogram(words, weights, context)

    @cached_property
    def agreement(self) -> dict[str, Overlap]:
        """How each class's area meets its true place, if the picture has a ground truth.

        Unknown pixels are left out. A class that is there counts as missed if it was not looked for.
        """
        sample = self.sample
        if self.model.source != "boxes" or not sample.has_ground_truth:
            return {}
        size = fine_size(
            sample.width, sample.height, _SCORED_FINE_PIXELS if self.model.is_fine else _SCORED_PIXELS
        )
        truth = _true_places(replace(sample, paint=paint_on(sample, self.frame)), size)
        labels = self.segmentation.at_size(size)
        known = 1 - truth.unknown
        shown = self.model.classes if self.settings.classes is None else self.settings.classes
        return {
            name: Overlap.of(labels == label, truth.classes.get(name), known)
            for label, name in enumerate(self.model.classes, 1)
            if name in self.classes or (name in truth.classes and name in shown)
        }

    @property
    def overlaps(self) -> dict[str, float]:
        """The IoU of each class that was looked for and has a true place."""
        return {name: iou for name, iou in of_true_classes(self.agreement).items() if name in self.classes}

    @cached_property
    def trained_on(self) -> bool:
        return self.model.has_seen(self.sample, self.frame)

    @property
    def caption(self) -> str:
        if self.sample.accepted:
            return super().caption
        told = told_classes(self.model, self.settings, self.sample)
        noun = "frame" if self.sample.frames else "picture"
        method = self.settings.method
        return sentences(
            "Provisional." if self.model.provisional else None,
            None if self.model.round is None else f"Round {self.model.round}.",
            self._finding(
                "Found" if told or self.settings.candidates == "all" or self.model.is_fine else "Suggested",
                noun,
            ),
            f"Specks below the least size of {self.settings.least_size:,} pixels were left out."
            if self.segmentation.mostly_dropped
            else None,
            "Its own labels said what to look for." if told else None,
            f"This {noun} was {'' if self.trained_on else 'not '}trained on.",
            "Live estimate." if self.estimate else None if method == "lp" else f"{METHODS[method]}.",
        )

    def _finding(self, verb: str, noun: str) -> str:
        if not self.found and any(self.segmentation.areas.values()) and self._counts_pixels:
            return f"{verb}: less than {LEAST_SHARE:.2%} of the {noun}."
        if not self.found:
            return "No class was found; try less smoothness or more coverage."
        as_outlined = ", as outlined" if self.settings.outlined else ""
        return f"{verb}: {self._found_in_short} of the {noun}{as_outlined}."
