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
_MAX_CORNERS = 5000
_MAX_PIECES = 5000
#: No coordinate is further from 0 than this, in sides of the frame.
_FURTHEST = 10
#: A line is drawn this far each way from its first point, which takes it across the whole frame.
_LINE_REACH = 2 * _FURTHEST

#: A piece that is smaller or thinner than these is a sliver, and joins a neighbour.
_SMALLEST_AREA = 0.0015
_THINNEST = 0.008
#: Points are rounded to this many decimals, and the crossings of outlines to the same grid.
_DECIMALS = 6
_GRID = 1e-6
#: A spoke reaches this far inside a ring, so that rounding cannot leave a gap between them.
_SPOKE_OVERLAP = 1e-4

_ANGLES = np.linspace(0, 2 * np.pi, 128, endpoint=False)
#: The outlines that fill a box, in the box's own unit square.
BOXED = {
    "rectangle": np.array([(0, 0), (1, 0), (1, 1), (0, 1)]),
    "diamond": np.array([(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]),
    "hexagon": np.array([(0.25, 0), (0.75, 0), (1, 0.5), (0.75, 1), (0.25, 1), (0, 0.5)]),
    "ellipse": 0.5 + 0.5 * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]),
}
#: A cut crosses the whole frame. A spoke does too, but stays out of ellipses.
LINES = ("cut", "spoke")


class Shape(NamedTuple):
    """One stroke of a drawn mask, whose `kind` is one of `BOXED` or `LINES`, or "polygon".

    Its `points` are two corners of the box, two points on the line, or the polygon's corners.
    """

    kind: str
    points: tuple[tuple[float, float], ...]

    @classmethod
    def of(cls, kind: str, points: ArrayLike) -> "Shape":
        """Return the shape with its points rounded, so that the same drawing always has the same name."""
        rounded = np.asarray(points).round(_DECIMALS) + 0.0  # The sum turns -0.0 into 0.0.
        return cls(kind, tuple((x, y) for x, y in rounded.tolist()))

    @property
    def outline(self) -> shapely.LineString:
        points = np.array(self.points)
        if self.kind in LINES:
            start, end = points
            reach = _LINE_REACH * ((end - start) / math.dist(start, end))
            return shapely.LineString([start - reach, start + reach])
        if self.kind in BOXED:
            corner, opposite = points
            points = corner + BOXED[self.kind] * (opposite - corner)
        return shapely.LineString([*points, points[0]])


def drawn_name(shapes: Sequence[Shape]) -> str:
    """Return a drawn mask's name. It holds the shapes, so it can go wherever a family's name can."""
    return PREFIX + json.dumps(shapes, separators=(",", ":"))


def read_shapes(name: str) -> tuple[Shape, ...]:
    """Return the shapes in a drawn mask's name, which may come from a user's file."""
    try:
        written = json.loads(name.removeprefix(PREFIX))
        shapes = tuple(Shape.of(kind, np.array(points, float)) for kind, points in written)
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise UserError("A drawn mask is a list of shapes, each a kind and its points [x, y].") from None
    if len(shapes) > MAX_SHAPES:
        raise UserError(f"A mask can have {MAX_SHAPES} shapes, not {len(shapes):,}.")
    for shape in shapes:
        _check_shape(shape)
    return shapes


def _check_shape(shape: Shape) -> None:
    kind, points = shape
    check_choice("shape", kind, (*BOXED, *LINES, "polygon"))
    if kind == "polygon":
        right_number = 3 <= len(points) <= _MAX_CORNERS
    else:
        right_number = len(points) == 2 and len(set(points)) == 2
    if not (right_number and np.abs(points).max() <= _FURTHEST):
        raise UserError(f"The {kind} has impossible points. The frame runs from 0 to 1.")


def outlines(shapes: Sequence[Shape]) -> list[shapely.Geometry]:
    """Return each shape's lines, as far as they divide the frame."""
    discs = [shapely.convex_hull(shape.outline) for shape in shapes if shape.kind == "ellipse"]
    inside_ellipses = shapely.union_all(discs)
    lines = []
    for shape in shapes:
        line = shape.outline
        if shape.kind == "spoke":
            line = line - inside_ellipses.buffer(-_SPOKE_OVERLAP)
        lines.append(line & FRAME)
    return lines


def drawn_tiles(shapes: Sequence[Shape]) -> tuple[shapely.Polygon, ...]:
    """Return the tiles that the shapes cut the frame into, numbered from left to right and then downward."""
    lines = [part for part in shapely.get_parts([FRAME.boundary, *outlines(shapes)]) if part.length]
    split_at_crossings = shapely.get_parts(shapely.union_all(lines, grid_size=_GRID))
    pieces = list(shapely.get_parts(shapely.polygonize(split_at_crossings)))
    if len(pieces) > _MAX_PIECES:
        raise UserError(f"These shapes cut the frame into {len(pieces):,} pieces, which is too many.")
    return tuple(sorted(_without_slivers(pieces), key=_tile_order))


def _tile_order(tile: shapely.Polygon) -> tuple[float, float, float]:
    """Order tiles by their centres, and rings around one centre by their areas."""
    return round(tile.centroid.x, 3), round(tile.centroid.y, 3), tile.area


def _without_slivers(pieces: list[shapely.Polygon]) -> list[shapely.Polygon]:
    """Join each sliver, smallest first, to the neighbour with which it has the longest border.

    All pieces share exact vertices, so their borders and unions are exact too.
    """
    waiting = sorted(pieces, key=shapely.area)
    kept: list[shapely.Polygon] = []
    while waiting:
        piece = waiting.pop(0)
        others = waiting + kept
        if not others or not _is_sliver(piece):
            kept.append(piece)
            continue
        touching = np.flatnonzero(shapely.intersects(others, piece))
        borders = [(piece.boundary & others[other].boundary).length for other in touching]
        neighbour = touching[np.argmax(borders)]
        if neighbour < len(waiting):
            waiting[neighbour] |= piece
        else:
            kept[neighbour - len(waiting)] |= piece
    return kept


def _is_sliver(piece: shapely.Polygon) -> bool:
    return piece.area < _SMALLEST_AREA or piece.buffer(-_THINNEST / 2).is_empty


def region_shapes(mask: Mask, membership: Sequence[int]) -> tuple[Shape, ...]:
    """Return the shapes of a mask whose tiles are this tiling's regions."""
    regions = [mask.merged(np.equal(membership, region)) for region in range(max(membership) + 1)]
    rings = [shapely.get_coordinates(part.exterior) for part in shapely.get_parts(regions)]
    return tuple(Shape.of("polygon", ring[:-1]) for ring in rings)  # A ring's last point repeats its first.
