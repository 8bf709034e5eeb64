"""The paper's four families of masks, with its tile numbers. docs/methods-tilings.md defines them."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

import shapely
from shapely import affinity

from tileviz.engine.errors import UserError
from tileviz.engine.tiling.drawing import PREFIX, Shape, drawn_name, drawn_tiles, read_shapes
from tileviz.engine.tiling.mask import FRAME, MAX_TILES, Mask

DEFAULT_MASK = "rectangle:4x4"

#: A shape with no more than this area inside the frame only touches it, and is no tile.
_NO_AREA = 1e-9
#: Hexagons are regular in a picture that is this many times as wide as it is high.
_HEXAGON_ASPECT = 1.5
#: Around an ellipse mask's rings lies one tile for each side of the frame.
_OUTER_TILES = 4
_CENTRE = (0.5, 0.5)

#: A family's shapes in the order of their tile numbers. They may reach outside the frame.
Tiles = Iterator[shapely.Geometry]


def _rectangle(columns: float, rows: float) -> Tiles:
    for column, row in product(range(int(columns)), range(int(rows))):
        yield shapely.box(column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)


def _diagonal_stops(cuts: float) -> list[float]:
    """Return where that many cuts cross the diagonal, which runs from 0 to 2, with both of its ends.

    An odd number of cuts is evenly spaced. An even number is the next odd one without its middle cut.
    """
    is_even = cuts % 2 == 0
    intervals = int(cuts) + 2 if is_even else int(cuts) + 1
    stops = [2 * step / intervals for step in range(intervals + 1)]
    if is_even:
        del stops[intervals // 2]
    return stops


def _diamond(rising: float, falling: float) -> Tiles:
    """Yield the cells of a grid in the turned coordinates u = x + y and v = y − x + 1."""
    for (u0, u1), (v0, v1) in product(pairwise(_diagonal_stops(rising)), pairwise(_diagonal_stops(falling))):
        corners = [(u0, v0), (u1, v0), (u1, v1), (u0, v1)]
        yield shapely.Polygon([((u - v + 1) / 2, (u + v - 1) / 2) for u, v in corners])


def _hexagon(hexagons_high: float) -> Tiles:
    """Yield flat-topped hexagons row by row. Rows are half a hexagon apart, and use every second column."""
    edge = 1 / (hexagons_high * math.sqrt(3))
    angles = [corner * math.pi / 3 for corner in range(6)]
    offsets = [(edge * math.cos(angle), edge * math.sin(angle)) for angle in angles]
    rows = range(int(2 * hexagons_high) + 1)
    columns = range(-1, math.ceil(1 / edge) + 1)
    for row, column in product(rows, columns):
        if (column + row) % 2 == 1:
            x = edge + 1.5 * edge * column
            y = row / (2 * hexagons_high)
            yield shapely.Polygon([((x + dx) / _HEXAGON_ASPECT, y + dy) for dx, dy in offsets])


def _ellipse(rings: float) -> Tiles:
    """Yield rings from the centre outward, then the left, bottom, right and top. All have the same area."""
    unit_disc = shapely.Point(_CENTRE).buffer(1, quad_segs=32)
    inner = shapely.Polygon()
    for ring in range(1, int(rings) + 1):
        enclosed_area = ring / (rings + _OUTER_TILES)
        radius = math.sqrt(enclosed_area / unit_disc.area)
        outer = affinity.scale(unit_disc, radius, radius)
        yield outer - inner
        inner = outer
    for start, end in pairwise([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)]):
        yield shapely.Polygon([start, end, _CENTRE]) - inner


def _rectangle_drawing(columns: float, rows: float) -> Iterator[Shape]:
    for column in range(1, int(columns)):
        yield Shape.of("cut", [(column / columns, 0.0), (column / columns, 1.0)])
    for row in range(1, int(rows)):
        yield Shape.of("cut", [(0.0, row / rows), (1.0, row / rows)])


def _diamond_drawing(rising: float, falling: float) -> Iterator[Shape]:
    for u in _diagonal_stops(rising)[1:-1]:
        yield Shape.of("cut", [(u, 0.0), (u - 1, 1.0)])
    for v in _diagonal_stops(falling)[1:-1]:
        yield Shape.of("cut", [(1 - v, 0.0), (2 - v, 1.0)])


def _hexagon_drawing(hexagons_high: float) -> Iterator[Shape]:
    for hexagon in _hexagon(hexagons_high):
        if (hexagon & FRAME).area > _NO_AREA:
            yield _in_box_of("hexagon", hexagon)


def _ellipse_drawing(rings: float) -> Iterator[Shape]:
    for ring in list(_ellipse(rings))[:-_OUTER_TILES]:
        yield _in_box_of("ellipse", ring)
    yield Shape.of("spoke", [(0, 0), (1, 1)])
    yield Shape.of("spoke", [(0, 1), (1, 0)])


def _in_box_of(kind: str, geometry: shapely.Geometry) -> Shape:
    left, top, right, bottom = geometry.bounds
    return Shape.of(kind, [(left, top), (right, bottom)])


@dataclass(frozen=True)
class Family:
    """A family of masks, each of which is given by one or two sizes.

    From the sizes, `build` gives the tiles, and `draw` the shapes of a drawn mask with the same tiles.
    `parameters` names the sizes, each a multiple of `step` from 1 to `largest`.
    """

    build: Callable[..., Tiles]
    draw: Callable[..., Iterator[Shape]]
    parameters: tuple[str, ...]
    default: tuple[float, ...]
    largest: int
    step: float = 1

    def allows(self, sizes: tuple[float, ...]) -> bool:
        if len(sizes) != len(self.parameters):
            return False
        return all(1 <= size <= self.largest and size % self.step == 0 for size in sizes)


FAMILIES = {
    "rectangle": Family(_rectangle, _rectangle_drawing, ("Columns", "Rows"), default=(4, 4), largest=64),
    "diamond": Family(
        _diamond, _diamond_drawing, ("Rising cuts", "Falling cuts"), default=(3, 3), largest=19
    ),
    "hexagon": Family(_hexagon, _hexagon_drawing, ("Hexagons high",), default=(2,), largest=10, step=0.5),
    "ellipse": Family(_ellipse, _ellipse_drawing, ("Rings",), default=(4,), largest=14),
}


def mask_name(family: str, sizes: tuple[float, ...]) -> str:
    """Return a name such as ``rectangle:4x4``."""
    size_text = "x".join(f"{size:g}" for size in sizes)
    return f"{family}:{size_text}"


def split_name(text: str) -> tuple[str, tuple[float, ...]]:
    """Return the family and sizes of text such as ``rectangle:4x4``, in any letter case and spacing."""
    compact = "".join(text.lower().split())
    name, _, size_text = compact.partition(":")
    if name not in FAMILIES:
        examples = ", ".join(mask_name(known, family.default) for known, family in FAMILIES.items())
        raise UserError(f"Unknown mask {text!r}. Write it like one of: {examples}.")

    family = FAMILIES[name]
    try:
        sizes = tuple(float(size.replace(",", ".")) for size in re.split("[x×*]", size_text))
    except ValueError:
        sizes = ()
    if not family.allows(sizes):
        raise UserError(
            f"Cannot read the mask {text!r}. Write it like {mask_name(name, family.default)}, "
            f"with sizes from 1 to {family.largest} in steps of {family.step:g}."
        )
    return name, sizes


@lru_cache(maxsize=64)
def parse_mask(text: str) -> Mask:
    """Return the mask that the text names, which is a family's or a drawn one."""
    if text.startswith(PREFIX):
        shapes = read_shapes(text)
        mask = Mask(drawn_name(shapes), drawn_tiles(shapes))
    else:
        name, sizes = split_name(text)
        clipped = shapely.intersection(list(FAMILIES[name].build(*sizes)), FRAME)
        tiles = tuple(tile for tile in clipped if tile.area > _NO_AREA)
        mask = Mask(mask_name(name, sizes), tiles)
    if len(mask) > MAX_TILES:
        raise UserError(f"{mask.title} has {len(mask):,} tiles; the limit is {MAX_TILES}.")
    return mask


def mask_shapes(text: str) -> tuple[Shape, ...]:
    """Return any mask as a drawing, so that its cuts and rings can be dragged."""
    if text.startswith(PREFIX):
        return read_shapes(text)
    name, sizes = split_name(text)
    return tuple(FAMILIES[name].draw(*sizes))
