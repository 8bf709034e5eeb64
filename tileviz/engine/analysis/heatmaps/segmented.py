"""A picture with the class of each of its pixels, and the objects and measures that follow from those."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.painting import paint_on
from tileviz.engine.decomposition.segmentation import Segmentation, enlarged, value_at
from tileviz.engine.measuring.measures import Measures, Provenance
from tileviz.engine.measuring.objects import Objects, find_objects
from tileviz.engine.settings import HeatmapSettings

#: A class counts as found from this share of the picture on. A smaller one would be written as 0.0%.
LEAST_SHARE = 0.0005
_NAMED_IN_CAPTION = 4


def share_text(share: float) -> str:
    """Return a share in whole percent, or in tenths if it is small but counts as found."""
    return f"{share:.1%}" if LEAST_SHARE <= share < 0.0095 else f"{share:.0%}"


@dataclass(frozen=True, eq=False)
class SegmentedPicture:
    """The result for one image or frame: its own labels as they are or, in a `Heatmap`, a model's.

    Its dictionaries have an entry for each of `classes`. Objects are found only when they are asked for.
    """

    sample: Sample
    frame: int
    settings: HeatmapSettings
    segmentation: Segmentation

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The classes that are not hidden."""
        shown = self.settings.classes
        return tuple(name for name in self.segmentation.classes if shown is None or name in shown)

    @property
    def listed_classes(self) -> tuple[str, ...]:
        """The classes that are worth showing."""
        return tuple(name for name in self.classes if self.segmentation.areas[name])

    @property
    def origin(self) -> Provenance:
        return "accepted" if self.sample.accepted else "drawn"

    @property
    def trained_on(self) -> bool:
        return False

    @property
    def to_the_pixel(self) -> bool:
        """Whether each of the picture's own pixels was given its class."""
        return True

    @property
    def pixel_size(self) -> float | None:
        """The side of a pixel in micrometres: the one that the user gave, or else the file's."""
        return self.settings.pixel_size or self.sample.pixel_size

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each class's share of the pixels of which anything is known."""
        known = max(self.segmentation.known, 1)
        return {name: self.segmentation.areas[name] / known for name in self.classes}

    @cached_property
    def outlines(self) -> dict[str, shapely.Geometry]:
        """Each class's area in the unit square."""
        return {name: self.segmentation.outline(name) for name in self.classes}

    @property
    def shows_objects(self) -> bool:
        """Whether its outlines tell objects apart, which a passing result need not."""
        return True

    def borders(self, name: str) -> shapely.Geometry:
        """Return the lines between those of a class's objects that touch, in the unit square."""
        if not self.shows_objects:
            return shapely.MultiLineString()
        return self.objects.borders(self.segmentation.label_of(name))

    @property
    def _splitting(self) -> str:
        return self.settings.split

    @property
    def _scores(self) -> dict[int, np.ndarray]:
        """Each label's evidence at each pixel, if there is any."""
        return {}

    @cached_property
    def objects(self) -> Objects:
        """The objects, on the segmentation's own grid. `measures` has them at the picture's size."""
        own = self.segmentation
        least_size = self.settings.least_size / own.pixels_each
        return find_objects(own.labels, self._splitting, least_size, own.under_paint, own.given, self._scores)

    def object_image(self) -> np.ndarray:
        """Return each pixel's object number, or 0, at the picture's own size."""
        return enlarged(self.objects.numbers, self.segmentation.size)

    def object_at(self, x: float, y: float) -> int | None:
        """Return the number of the object at a point of the unit square."""
        return int(value_at(self.objects.numbers, x, y)) or None

    @property
    def counts(self) -> dict[str, int]:
        """Each class's number of objects."""
        labels = self.objects.labels
        return {name: int((labels == self.segmentation.label_of(name)).sum()) for name in self.classes}

    @cached_property
    def measures(self) -> Measures:
        own = self.segmentation
        return Measures(
            own.classes,
            Objects(self.object_image(), self.objects.labels),
            own.areas,
            own.known,
            self.pixel_size,
            self.origin,
            bool(paint_on(self.sample, self.frame)),
            self.trained_on,
        )

    @property
    def found(self) -> list[str]:
        """The classes that were found, each with its share, from the largest down."""
        largest_first = sorted(self.shares.items(), key=lambda item: -item[1])
        return [f"{name} {share_text(share)}" for name, share in largest_first if share >= LEAST_SHARE]

    @property
    def _found_in_short(self) -> str:
        listed = ", ".join(self.found[:_NAMED_IN_CAPTION])
        others = len(self.found) - _NAMED_IN_CAPTION
        return f"{listed} and {others} more" if others > 0 else listed

    @property
    def caption(self) -> str:
        whole = "picture" if self.segmentation.unknown is None else "labelled pixels"
        covered = self._found_in_short or "next to none"
        return f"As {self.origin}: {covered} of the {whole}."
