"""A mask is a set of tiles that cover the unit square, with x to the right and y down."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

#: The side of the look-up image. 1 to 8 all divide it, so the usual grids' cuts fall between its pixels.
RASTER = 840
MAX_TILES = 256
FRAME = shapely.box(0, 0, 1, 1)

#: Tiles this close together are in contact.
_TOUCH = 1e-7
#: A contact this short is a point, and not an edge.
_POINT = 1e-4


def canonical(labels: Sequence[Hashable]) -> tuple[int, ...]:
    """Return a partition as the paper's κ: regions numbered from 0 in the order of their first tiles."""
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(label, len(numbers)) for label in labels)


@dataclass(frozen=True)
class Mask:
    """A division of the frame into tiles, in the paper's numbering.

    `name` is the text that `families.parse_mask` reads, and two masks are equal if their names are.
    """

    name: str
    tiles: tuple[shapely.Polygon, ...] = field(compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.tiles)

    @property
    def title(self) -> str:
        """The name to show. A drawn mask's own name is its whole drawing, which is too long."""
        return f"drawn:{len(self)}-tiles" if self.name.startswith("drawn:") else self.name

    @cached_property
    def areas(self) -> np.ndarray:
        """Each tile's share of the frame."""
        return shapely.area(self.tiles)

    @cached_property
    def _grown(self) -> np.ndarray:
        """The tiles made very slightly larger, so that neighbours overlap in spite of rounding."""
        # A vertex in the middle of a straight edge has no mitre, so those go first.
        simplified = shapely.simplify(self.tiles, _TOUCH / 100)
        return shapely.buffer(simplified, _TOUCH, join_style="mitre")

    @cached_property
    def borders(self) -> dict[tuple[int, int], shapely.Geometry]:
        """The line that tiles i < j share, for each adjacent pair (i, j)."""
        pairs = shapely.STRtree(self.tiles).query(self._grown, predicate="intersects")
        first, second = pairs
        first, second = pairs[:, first < second]
        contacts = shapely.intersection(shapely.boundary(self.tiles)[second], self._grown[first])
        return {
            (i, j): shapely.line_merge(contact)
            for i, j, contact in zip(first.tolist(), second.tolist(), contacts, strict=True)
            if contact.length > _POINT
        }

    @cached_property
    def neighbours(self) -> tuple[frozenset[int], ...]:
        """For each tile, the tiles that share an edge with it."""
        neighbours: list[set[int]] = [set() for _ in self.tiles]
        for i, j in self.borders:
            neighbours[i].add(j)
            neighbours[j].add(i)
        return tuple(map(frozenset, neighbours))

    @cached_property
    def raster(self) -> np.ndarray:
        """The tile under each pixel's centre, as (RASTER, RASTER) uint8.

        A point belongs to the tile of the pixel that it falls in, so a point on a cut counts once.
        """
        image = np.zeros((RASTER, RASTER), np.uint8)
        centres = (np.arange(RASTER) + 0.5) / RASTER
        # A prepared shape is not safe to share between threads.
        copies = shapely.from_wkb(shapely.to_wkb(self._grown))
        for tile, shape in enumerate(copies):
            shapely.prepare(shape)
            left, top, right, bottom = np.searchsorted(centres, shape.bounds)
            inside = shapely.intersects_xy(shape, centres[None, left:right], centres[top:bottom, None])
            image[top:bottom, left:right][inside] = tile
        return image

    def pieces(self, labels: Sequence[Hashable]) -> tuple[int, ...]:
        """Return the tiling whose regions are the connected pieces of tiles with the same label."""
        piece_of: dict[int, int] = {}
        for first in range(len(self)):
            reached = [first]
            while reached:
                tile = reached.pop()
                if tile not in piece_of and labels[tile] == labels[first]:
                    piece_of[tile] = first
                    reached.extend(self.neighbours[tile])
        return canonical([piece_of[tile] for tile in range(len(self))])

    def merged(self, chosen: np.ndarray) -> shapely.Geometry:
        """Return the chosen tiles as one shape, with no crack where their edges differ by rounding."""
        union = shapely.union_all(self._grown[chosen]).simplify(10 * _TOUCH)
        return shapely.intersection(union, FRAME)

    def as_grid(self, columns: int, rows: int) -> tuple[int, ...] | None:
        """Return the membership vector of that regular grid, or None if its lines would cut a tile."""
        left, top, right, bottom = shapely.bounds(self.tiles).T
        column = np.floor(left * columns + _POINT)
        row = np.floor(top * rows + _POINT)
        last_column = np.floor(right * columns - _POINT)
        last_row = np.floor(bottom * rows - _POINT)
        if (column != last_column).any() or (row != last_row).any():
            return None
        return canonical((column * rows + row).tolist())

    def tile_at(self, x: float, y: float) -> int:
        """Return the tile under a point, or the nearest tile to a point outside the frame."""
        return int(np.argmin(shapely.distance(self.tiles, shapely.Point(x, y))))

    def colouring(self, membership: Sequence[int], colours: int) -> list[int]:
        """Return a colour number for each region, different for regions that share an edge.

        Regions are taken out fewest-neighbours first and coloured in reverse, which needs at most
        six colours on a planar map. Each takes its own number where it can, for variety.
        """
        touching = self._touching_regions(membership)
        remaining = set(touching)
        taken_out = []
        while remaining:
            loneliest = min(remaining, key=lambda region: (len(touching[region] & remaining), -region))
            remaining.remove(loneliest)
            taken_out.append(loneliest)

        colour_of: dict[int, int] = {}
        for region in reversed(taken_out):
            used = {colour_of.get(other) for other in touching[region]}
            preferred = ((region + step) % colours for step in range(colours))
            colour_of[region] = next(colour for colour in preferred if colour not in used)
        return [colour_of[region] for region in range(len(touching))]

    def _touching_regions(self, membership: Sequence[int]) -> dict[int, set[int]]:
        touching: dict[int, set[int]] = {region: set() for region in range(max(membership) + 1)}
        for i, j in self.borders:
            if membership[i] != membership[j]:
                touching[membership[i]].add(membership[j])
                touching[membership[j]].add(membership[i])
        return touching
