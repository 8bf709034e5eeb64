"""Check the single values that annotations are made of: labels, numbers, sizes and corners."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.shapes import Polygons, pack_points

#: A rectangle x0, y0, x1, y1.
Corners = tuple[float, float, float, float]
Point = tuple[float, float]

#: The class of a box that its annotation gives no name.
UNNAMED = "object"
_ELLIPSE_CORNERS = 64

_DECIMAL_MARKS = str.maketrans(",\N{FULLWIDTH FULL STOP}", "..")
#: Characters that exports leave in text, and that nobody can see.
_INVISIBLE = re.compile("[\0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}]")


def number(value: Any) -> float:
    """Return a coordinate, which may be text with a decimal comma."""
    try:
        return float(value)  # This is the usual case, so it has to be quick.
    except (TypeError, ValueError):
        pass
    try:
        return float(str(value).translate(_DECIMAL_MARKS))
    except ValueError:
        raise ValueError(f"{value!r} is not a number") from None


def is_number(text: str) -> bool:
    try:
        return math.isfinite(number(text))
    except ValueError:
        return False


def label(value: Any) -> str:
    """Return a class's name, with single spaces and with its accents composed."""
    text = "" if value is None else " ".join(_INVISIBLE.sub("", str(value)).split())
    if not text:
        raise ValueError("the label is empty")
    return unicodedata.normalize("NFC", text)


def size(width: Any, height: Any) -> tuple[float, float] | None:
    """Return a stated picture size, or None where a tool left it out or wrote zero."""
    stated = number(width or 0), number(height or 0)
    return stated if all(0 < side < math.inf for side in stated) else None


def bounds(points: Sequence[Point]) -> Corners:
    xs = [x for x, _ in points]
    ys = [y for _, y in points]
    return min(xs), min(ys), max(xs), max(ys)


def outlined(name: str, points: Sequence[Point]) -> Box:
    """Return the object that a polygon outlines. With fewer than three corners it is only their bounds."""
    corners = bounds(points)
    packed = pack_points([[coordinate for point in points for coordinate in point]])
    return Box(name, corners, Polygons(packed, corners) if packed else None)


def ellipse(box: Corners) -> list[Point]:
    """Return the corners of a polygon that stands for the ellipse in a box."""
    x0, y0, x1, y1 = box
    angles = [2 * math.pi * step / _ELLIPSE_CORNERS for step in range(_ELLIPSE_CORNERS)]
    shares = [(round((1 + math.cos(angle)) / 2, 9), round((1 + math.sin(angle)) / 2, 9)) for angle in angles]
    return [(x0 + (x1 - x0) * across, y0 + (y1 - y0) * down) for across, down in shares]


def paired(coordinates: Sequence[float]) -> list[Point]:
    """Return the points of a flat list x, y, x, y and so on."""
    return list(zip(coordinates[::2], coordinates[1::2], strict=True))


def from_corner(x: float, y: float, width: float, height: float) -> Corners:
    return x, y, x + width, y + height


def from_centre(x: float, y: float, width: float, height: float) -> Corners:
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def turned(box: Corners, degrees: float, pivot: Point | None = None) -> list[Point]:
    """Return a box's four corners after a clockwise turn about `pivot`, or else about its centre."""
    x0, y0, x1, y1 = box
    return turned_points([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], degrees, pivot)


def turned_points(points: Sequence[Point], degrees: float, pivot: Point | None = None) -> list[Point]:
    """Return points after a clockwise turn about `pivot`, or else about the centre of their bounds."""
    x0, y0, x1, y1 = bounds(points)
    pivot_x, pivot_y = pivot or ((x0 + x1) / 2, (y0 + y1) / 2)
    cosine = math.cos(math.radians(degrees))
    sine = math.sin(math.radians(degrees))
    corners = []
    for x, y in points:
        across = (x - pivot_x) * cosine - (y - pivot_y) * sine
        down = (x - pivot_x) * sine + (y - pivot_y) * cosine
        # Rounding keeps a quarter turn exact.
        corners.append((round(pivot_x + across, 6), round(pivot_y + down, 6)))
    return corners
