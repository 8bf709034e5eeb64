"""The paper's four families of masks, with its tile numbers. docs/methods.md gives the definitions."""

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

Tiles = Iterator[shapely.Geometry]


def _rectangle(columns: float, rows: float) -> Tiles:
    for c, r in product(range(int(columns)), range(int(rows))):
        yield shapely.box(c / columns, r / rows, (c + 1) / columns, (r + 1) / rows)


def _diagonals(count: float) -> list[float]:
    """Where that many cuts cross the diagonal, from 0 to 2, with both ends."""
    odd = int(count) | 1
    return [2 * k / (odd + 1) for k in range(odd + 2) if count == odd or 2 * k != odd + 1]


def _diamond(rising: float, falling: float) -> Tiles:
    for (u0, u1), (v0, v1) in product(pairwise(_diagonals(rising)), pairwise(_diagonals(falling))):
        corners = [(u0, v0), (u1, v0), (u1, v1), (u0, v1)]  # u = x + y and v = y - x + 1
        yield shapely.Polygon([((u - v + 1) / 2, (u + v - 1) / 2) for u, v in corners])


def _hexagon(size: float) -> Tiles:
    width, edge = 1.5, 1 / (size * math.sqrt(3))
    corners = [(edge * math.cos(k * math.pi / 3), edge * math.sin(k * math.pi / 3)) for k in range(6)]
    for r, c in product(range(int(2 * size) + 1), range(-1, math.ceil(1 / edge) + 1)):
        if (c + r) % 2:
            x, y = edge + 1.5 * edge * c, r / (2 * size)
            yield shapely.Polygon([((x + dx) / width, y + dy) for dx, dy in corners])


def _ellipse(rings: float) -> Tiles:
    unit = shapely.Point(0.5, 0.5).buffer(1, quad_segs=32)
    inner = shapely.Polygon()
    for ring in range(1, int(rings) + 1):
        radius = math.sqrt(ring / (rings + 4) / unit.area)
        outer = affinity.scale(unit, radius, radius)
        yield outer - inner
        inner = outer
    for start, end in pairwise([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)]):
        yield shapely.Polygon([start, end, (0.5, 0.5)]) - inner


@dataclass(frozen=True)
class Family:
    """`parameters` names the sizes, each a multiple of `step` from 1 to `largest`."""

    build: Callable[..., Tiles]
    parameters: tuple[str, ...]
    default: tuple[float, ...]
    largest: int
    step: float = 1


FAMILIES = {
    "rectangle": Family(_rectangle, ("Columns", "Rows"), (4, 4), 64),
    "diamond": Family(_diamond, ("Rising cuts", "Falling cuts"), (3, 3), 19),
    "hexagon": Family(_hexagon, ("Hexagons high",), (2,), 10, step=0.5),
    "ellipse": Family(_ellipse, ("Rings",), (4,), 14),
}


def mask_name(family: str, sizes: tuple[float, ...]) -> str:
    return f"{family}:{'x'.join(f'{size:g}' for size in sizes)}"


def split_name(text: str) -> tuple[str, tuple[float, ...]]:
    """The family and sizes of text such as ``rectangle:4x4``, in any letter case and spacing."""
    name, _, rest = "".join(text.lower().split()).partition(":")
    if name not in FAMILIES:
        examples = ", ".join(mask_name(known, family.default) for known, family in FAMILIES.items())
        raise UserError(f"Unknown mask {text!r}. Write it like one of: {examples}.")
    family = FAMILIES[name]
    try:
        sizes = tuple(float(size.replace(",", ".")) for size in re.split("[x×*]", rest))
    except ValueError:
        sizes = ()
    if len(sizes) != len(family.parameters) or not all(
        1 <= size <= family.largest and size % family.step == 0 for size in sizes
    ):
        raise UserError(
            f"Cannot read the mask {text!r}. Write it like {mask_name(name, family.default)}, "
            f"with sizes from 1 to {family.largest} in steps of {family.step:g}."
        )
    return name, sizes


@lru_cache(maxsize=64)
def parse_mask(text: str) -> Mask:
    if text.startswith(PREFIX):
        shapes = read_shapes(text)
        mask = Mask(drawn_name(shapes), drawn_tiles(shapes))
    else:
        name, sizes = split_name(text)
        pieces = shapely.intersection(list(FAMILIES[name].build(*sizes)), FRAME)
        mask = Mask(mask_name(name, sizes), tuple(piece for piece in pieces if piece.area > 1e-9))
    if len(mask) > MAX_TILES:
        raise UserError(f"{mask.title} has {len(mask):,} tiles; the limit is {MAX_TILES}.")
    return mask


def mask_shapes(text: str) -> tuple[Shape, ...]:
    """Any mask as a drawing, so that its cuts and rings can be dragged."""
    if text.startswith(PREFIX):
        return read_shapes(text)
    name, sizes = split_name(text)
    if name == "rectangle":
        columns, rows = ([k / size for k in range(1, int(size))] for size in sizes)
        lines = [[(x, 0.0), (x, 1.0)] for x in columns] + [[(0.0, y), (1.0, y)] for y in rows]
    elif name == "diamond":
        rising, falling = (_diagonals(size)[1:-1] for size in sizes)
        lines = [[(t, 0.0), (t - 1, 1.0)] for t in rising] + [[(1 - t, 0.0), (2 - t, 1.0)] for t in falling]
    else:
        pieces = [piece for piece in FAMILIES[name].build(*sizes) if (piece & FRAME).area > 1e-9]
        boxed = [
            Shape.of(name, [piece.bounds[:2], piece.bounds[2:]])
            for piece in (pieces if name == "hexagon" else pieces[:-4])
        ]
        return (*boxed, *[Shape.of("spoke", [(0, y), (1, 1 - y)]) for y in (0, 1) if name == "ellipse"])
    return tuple(Shape.of("cut", line) for line in lines)
