"""A mask: tiles that cover the unit square (x to the right, y down), and what follows from their shapes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

#: Side of the look-up image. 1 to 8 all divide it, so the usual grids' cuts fall between its pixels.
RASTER = 840
MAX_TILES = 256
FRAME = shapely.box(0, 0, 1, 1)

_TOUCH = 1e-7  # Tiles this close are in contact...
_POINT = 1e-4  # ...and a contact this short is a point, not an edge.


def canonical(labels: Sequence[Hashable]) -> tuple[int, ...]:
    """A partition as the paper's κ: regions numbered from 0 in the order of their first tiles."""
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(label, len(numbers)) for label in labels)


@dataclass(frozen=True)
class Mask:
    """Tiles in the paper's numbering. `name` is the text that `families.parse_mask` reads."""

    name: str
    tiles: tuple[shapely.Polygon, ...] = field(compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.tiles)

    @property
    def title(self) -> str:
        """A drawn mask's name is its whole drawing, which is too long to show."""
        return f"drawn:{len(self)}-tiles" if self.name.startswith("drawn:") else self.name

    @cached_property
    def areas(self) -> np.ndarray:
        return shapely.area(self.tiles)

    @cached_property
    def _grown(self) -> np.ndarray:
        # A vertex in the middle of a straight edge has no mitre.
        return shapely.buffer(shapely.simplify(self.tiles, _TOUCH / 100), _TOUCH, join_style="mitre")

    @cached_property
    def borders(self) -> dict[tuple[int, int], shapely.Geometry]:
        """The line that tiles i < j share, for each adjacent pair."""
        first, second = shapely.STRtree(self.tiles).query(self._grown, predicate="intersects")
        first, second = first[first < second], second[first < second]
        lines = shapely.intersection(shapely.boundary(self.tiles)[second], self._grown[first])
        pairs = zip(first.tolist(), second.tolist(), lines, strict=True)
        return {(i, j): shapely.line_merge(line) for i, j, line in pairs if line.length > _POINT}

    @cached_property
    def neighbours(self) -> tuple[frozenset[int], ...]:
        found: list[set[int]] = [set() for _ in self.tiles]
        for i, j in self.borders:
            found[i].add(j)
            found[j].add(i)
        return tuple(map(frozenset, found))

    @cached_property
    def raster(self) -> np.ndarray:
        """The tile under each pixel centre, (RASTER, RASTER) uint8.

        A point belongs to the tile of the pixel that it falls in, so a point on a cut counts once.
        """
        image = np.zeros((RASTER, RASTER), np.uint8)
        centres = (np.arange(RASTER) + 0.5) / RASTER
        # Copies, since a prepared shape is not safe to share between threads.
        for number, shape in enumerate(shapely.from_wkb(shapely.to_wkb(self._grown))):
            shapely.prepare(shape)
            left, top, right, bottom = np.searchsorted(centres, shape.bounds)
            inside = shapely.intersects_xy(shape, centres[None, left:right], centres[top:bottom, None])
            image[top:bottom, left:right][inside] = number
        return image

    def pieces(self, labels: Sequence[Hashable]) -> tuple[int, ...]:
        """The tiling whose regions are the connected pieces of tiles with the same label."""
        piece = [-1] * len(self)
        for first in range(len(self)):
            reached = [first] if piece[first] < 0 else []
            while reached:
                tile = reached.pop()
                piece[tile] = first
                reached += (o for o in self.neighbours[tile] if piece[o] < 0 and labels[o] == labels[first])
        return canonical(piece)

    def merged(self, chosen: np.ndarray) -> shapely.Geometry:
        """The chosen tiles as one shape, with no crack where their edges differ by rounding."""
        return shapely.intersection(shapely.union_all(self._grown[chosen]).simplify(10 * _TOUCH), FRAME)

    def as_grid(self, columns: int, rows: int) -> tuple[int, ...] | None:
        """The membership vector of that regular grid, or None if its lines would cut a tile."""
        bounds = shapely.bounds(self.tiles).reshape(-1, 2, 2) * (columns, rows)
        first, last = np.floor(bounds[:, 0] + _POINT), np.floor(bounds[:, 1] - _POINT)
        return canonical((first @ (rows, 1)).tolist()) if (first == last).all() else None

    def tile_at(self, x: float, y: float) -> int:
        return int(np.argmin(shapely.distance(self.tiles, shapely.Point(x, y))))

    def colouring(self, membership: Sequence[int], colours: int) -> list[int]:
        """A colour number for each region, different for regions that share an edge.

        Regions are taken out fewest-neighbours first and coloured in reverse, which needs at most
        six colours on a planar map. Each takes its own number where it can, for variety.
        """
        touching: dict[int, set[int]] = {region: set() for region in range(max(membership) + 1)}
        for i, j in self.borders:
            if membership[i] != membership[j]:
                touching[membership[i]].add(membership[j])
                touching[membership[j]].add(membership[i])
        left = set(touching)
        order = []
        while left:
            order.append(min(left, key=lambda region: (len(touching[region] & left), -region)))
            left.remove(order[-1])
        chosen = [-1] * len(touching)
        for region in reversed(order):
            taken = {chosen[other] for other in touching[region]}
            chosen[region] = next(
                c for step in range(colours) if (c := (region + step) % colours) not in taken
            )
        return chosen
