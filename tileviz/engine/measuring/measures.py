"""The measures of one picture, counted in the images that are exported, so that they always agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tileviz.engine.measuring.morphometry import Geometry, geometry
from tileviz.engine.measuring.objects import Objects, number_pieces

#: Where a result comes from: the user's own labels, a prediction that the user has locked, or the model.
Provenance = Literal["drawn", "accepted", "predicted"]


@dataclass(frozen=True, eq=False)
class Measures:
    """The numbers of one picture, by class. Each is worked out when it is first asked for.

    Attributes
    ----------
    classes : tuple of str
        An object whose label is n has the n-th of these.
    objects : Objects
        At the picture's own size.
    areas : dict of str to int
        Each class's pixels.
    known : int
        The pixels of which anything is known. Only the user's own labels can leave some out.
    pixel_size : float or None
        The side of a pixel in micrometres.
    origin, painted, trained_on
        Where the result comes from, whether paint lies on it, and whether the model learned from the picture.
    """

    classes: tuple[str, ...]
    objects: Objects
    areas: dict[str, int]
    known: int
    pixel_size: float | None = None
    origin: Provenance = "predicted"
    painted: bool = False
    trained_on: bool = False

    def _by_class(self, values: list[float] | None = None) -> dict[str, float]:
        """Sum a value of each object by class, or with None count them."""
        _, *sums = np.bincount(self.objects.labels, values, len(self.classes) + 1).tolist()
        return dict(zip(self.classes, sums, strict=True))

    @cached_property
    def counts(self) -> dict[str, int]:
        """Each class's number of objects."""
        return {name: int(count) for name, count in self._by_class().items()}

    @cached_property
    def pieces(self) -> dict[str, int]:
        """Each class's number of objects if those that touch are taken as one."""
        labels = np.insert(self.objects.labels, 0, 0)[self.objects.numbers]
        return {
            name: number_pieces(labels == label)[0] if self.areas[name] else 0
            for label, name in enumerate(self.classes, 1)
        }

    @cached_property
    def geometries(self) -> list[Geometry]:
        """Each object's size and shape, in the order of their numbers."""
        return [geometry(cutout) for cutout in self.objects]

    @property
    def lengths(self) -> dict[str, float]:
        """The total length of each class's objects, in pixels."""
        return self._by_class([each.length for each in self.geometries])

    @property
    def thin_areas(self) -> dict[str, float]:
        """Each class's pixels that lie in thin objects."""
        return self._by_class([each.area * each.thin for each in self.geometries])
