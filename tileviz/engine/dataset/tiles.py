"""Overlapping tiles, in which a picture of any size is worked on with bounded memory."""

from typing import NamedTuple

from tileviz.engine.dataset.shapes import Area

#: The side of a tile's core, in pixels.
TILE_SIDE = 512

Window = tuple[slice, slice]


class Tile(NamedTuple):
    """A rectangle of pixels, its *core*. The cores of a picture's tiles cover it once."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def core(self) -> Window:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    def with_margin(self, margin: int) -> tuple[Window, "Tile"]:
        """Return the core with what lies this far around it, and the core's place within that."""
        top, left = max(self.top - margin, 0), max(self.left - margin, 0)
        window = slice(top, self.bottom + margin), slice(left, self.right + margin)
        return window, Tile(self.top - top, self.left - left, self.bottom - top, self.right - left)

    def touches(self, area: Area) -> bool:
        x0, y0, x1, y1 = area
        return x0 < self.right and self.left < x1 and y0 < self.bottom and self.top < y1


def tiles_of(height: int, width: int) -> list[Tile]:
    """Return a picture's tiles, row by row."""
    return [
        Tile(top, left, min(top + TILE_SIDE, height), min(left + TILE_SIDE, width))
        for top in range(0, height, TILE_SIDE)
        for left in range(0, width, TILE_SIDE)
    ]
