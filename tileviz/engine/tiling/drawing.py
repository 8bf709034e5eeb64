"""Masks that are drawn: shapes whose outlines divide the frame into tiles."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.tiling.mask import FRAME, Mask

PREFIX = "drawn:"
MAX_SHAPES = 400

#: A piece smaller or thinner than this is a sliver, and joins its neighbour.
_SMALLEST_AREA, _THINNEST = 0.0015, 0.008
_GRID = 1e-6

_TURN = np.linspace(0, 2 * np.pi, 128, endpoint=False)
#: The outlines that fill a box, in the box's own unit square.
BOXED = {
    "rectangle": np.array([(0, 0), (1, 0), (1, 1), (0, 1)]),
    "diamond": np.array([(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]),
    "hexagon": np.array([(0.25, 0), (0.75, 0), (1, 0.5), (0.75, 1), (0.25, 1), (0, 0.5)]),
    "ellipse": 0.5 + 0.5 * np.column_stack([np.cos(_TURN), np.sin(_TURN)]),
}
#: A cut crosses the whole frame. A spoke does too, but stays out of ellipses.
LINES = ("cut", "spoke")


class Shape(NamedTuple):
    """`points` are two corners of the box, two points on the line, or the corners of a "polygon"."""

    kind: str
    points: tuple[tuple[float, float], ...]

    @classmethod
    def of(cls, kind: str, points: ArrayLike) -> "Shape":
        return cls(kind, tuple((x, y) for x, y in (np.asarray(points).round(6) + 0.0).tolist()))

    @property
    def outline(self) -> shapely.LineString:
        points = np.array(self.points)
        if self.kind in LINES:
            along = (points[1] - points[0]) / math.dist(*points)
            return shapely.LineString([points[0] - 20 * along, points[0] + 20 * along])
        if self.kind in BOXED:
            points = points[0] + BOXED[self.kind] * (points[1] - points[0])
        return shapely.LineString([*points, points[0]])


def drawn_name(shapes: Sequence[Shape]) -> str:
    """A drawn mask's name holds its shapes, so it can go wherever a family's name can."""
    return PREFIX + json.dumps(shapes, separators=(",", ":"))


def read_shapes(name: str) -> tuple[Shape, ...]:
    try:
        shapes = tuple(
            Shape.of(kind, np.array(points, float)) for kind, points in json.loads(name.removeprefix(PREFIX))
        )
    except (ValueError, TypeError):
        raise UserError("A drawn mask is a list of shapes, each a kind and its points [x, y].") from None
    if len(shapes) > MAX_SHAPES:
        raise UserError(f"A mask can have {MAX_SHAPES} shapes, not {len(shapes):,}.")
    for kind, points in shapes:
        check_choice("shape", kind, (*BOXED, *LINES, "polygon"))
        counted = 3 <= len(points) <= 5000 if kind == "polygon" else len(set(points)) == len(points) == 2
        if not counted or not np.abs(points).max() <= 10:
            raise UserError(f"The {kind} has impossible points. The frame runs from 0 to 1.")
    return shapes


def outlines(shapes: Sequence[Shape]) -> list[shapely.Geometry]:
    """Each shape's lines, as far as they divide the frame."""
    rings = shapely.union_all(
        [shapely.convex_hull(shape.outline) for shape in shapes if shape.kind == "ellipse"]
    )
    # A spoke reaches just inside a ring, so that rounding cannot leave a gap between them.
    return [
        (shape.outline - rings.buffer(-1e-4) if shape.kind == "spoke" else shape.outline) & FRAME
        for shape in shapes
    ]


def drawn_tiles(shapes: Sequence[Shape]) -> tuple[shapely.Polygon, ...]:
    """Numbered from left to right, then downward."""
    lines = [part for part in shapely.get_parts([FRAME.boundary, *outlines(shapes)]) if part.length]
    noded = shapely.union_all(lines, grid_size=_GRID)
    tiles = sorted(shapely.get_parts(shapely.polygonize(shapely.get_parts(noded))), key=shapely.area)
    if len(tiles) > 5000:
        raise UserError(f"These shapes cut the frame into {len(tiles):,} pieces, which is too many.")
    kept: list[shapely.Polygon] = []
    while tiles:
        tile = tiles.pop(0)
        if (tiles or kept) and (tile.area < _SMALLEST_AREA or tile.buffer(-_THINNEST / 2).is_empty):
            # All pieces share exact vertices, so their borders and unions are exact too.
            near = [
                (home, n) for home in (tiles, kept) for n in np.flatnonzero(shapely.intersects(home, tile))
            ]
            home, place = max(near, key=lambda other: (tile.boundary & other[0][other[1]].boundary).length)
            home[place] = home[place] | tile
        else:
            kept.append(tile)
    return tuple(
        sorted(kept, key=lambda tile: (round(tile.centroid.x, 3), round(tile.centroid.y, 3), tile.area))
    )


def region_shapes(mask: Mask, membership: Sequence[int]) -> tuple[Shape, ...]:
    """The shapes of a mask whose tiles are this tiling's regions."""
    regions = (mask.merged(np.equal(membership, region)) for region in range(max(membership) + 1))
    return tuple(
        Shape.of("polygon", shapely.get_coordinates(part.exterior)[:-1])
        for part in shapely.get_parts(list(regions))
    )
