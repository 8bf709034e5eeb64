"""Check the single values that annotations are made of: labels, numbers, sizes and corners."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

#: A rectangle x0, y0, x1, y1.
Corners = tuple[float, float, float, float]
Point = tuple[float, float]

#: The class of a box that its annotation gives no name.
UNNAMED = "object"


def number(value: Any) -> float:
    """Return a coordinate, which may be text with a decimal comma."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        raise ValueError(f"{value!r} is not a number") from None


def is_number(text: str) -> bool:
    try:
        return math.isfinite(number(text))
    except ValueError:
        return False


def label(value: Any) -> str:
    """Return a class's name, with single spaces and with its accents composed."""
    text = "" if value is None else " ".join(str(value).split())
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
    pivot_x, pivot_y = pivot or ((x0 + x1) / 2, (y0 + y1) / 2)
    cosine = math.cos(math.radians(degrees))
    sine = math.sin(math.radians(degrees))
    corners = []
    for x, y in ((x0, y0), (x1, y0), (x1, y1), (x0, y1)):
        across = (x - pivot_x) * cosine - (y - pivot_y) * sine
        down = (x - pivot_x) * sine + (y - pivot_y) * cosine
        # Rounding keeps a quarter turn exact.
        corners.append((round(pivot_x + across, 6), round(pivot_y + down, 6)))
    return corners
