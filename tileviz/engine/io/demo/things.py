"""The sample's objects. Each has a texture of its own, is 1 high, and stands on (0, 0)."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tileviz.engine.io.demo.brush import Brush, darker, rgb

CREAM = rgb("f6eddb")
WOOD = rgb("5a3d2b")
_WICKER = rgb("8a5a35")
_BRICK = rgb("7a5140")
_SLATE = rgb("3c4066")
_SLATE_EDGE = rgb("8f93bd")
_GLASS = rgb("24365c")
PAINTS = [rgb(code) for code in ("d4502f", "21698c", "dfa032", "b23a48", "2a8577")]


def balloon(brush: Brush, paint: np.ndarray) -> None:
    _basket(brush)
    _envelope(brush, paint)


def _basket(brush: Brush) -> None:
    for rope in (-1, -0.35, 0.35, 1):
        brush.line([(0.072 * rope, -0.18), (0.055 * rope, -0.09)], WOOD, 0.006)
    brush.polygon([(-0.068, -0.095), (0.068, -0.095), (0.055, 0), (-0.055, 0)], _WICKER)
    brush.box(-0.074, -0.1, 0.074, -0.08, WOOD)


def _envelope(brush: Brush, paint: np.ndarray) -> None:
    """Draw a chequered dome that tapers to the basket. Its upright strips are gores."""
    dome = np.linspace(0, 2.15, 28)
    taper = np.linspace(0, 1, 9)[1:]
    y = np.concatenate([-0.64 - 0.36 * np.cos(dome), -0.443 + 0.263 * taper])
    radius = np.concatenate([0.37 * np.sin(dome), 0.31 - 0.235 * taper])
    seams = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 12))
    band_edges = [0, 9, 13, 17, 21, 25, 29, 32, 35]  # As places in `y`.

    for gore, (left, right) in enumerate(pairwise(seams)):
        middle = (left + right) / 2
        shade = 0.26 * (middle + 0.3) ** 2 / 1.7  # The light falls from a little to the left.
        for band, (top, bottom) in enumerate(pairwise(band_edges)):
            rows = slice(top, bottom + 1)
            left_edge = np.column_stack([radius[rows] * left, y[rows]])
            right_edge = np.column_stack([radius[rows] * right, y[rows]])
            cloth = paint if (gore + band) % 2 else CREAM
            brush.polygon(np.concatenate([left_edge, right_edge[::-1]]), darker(cloth, shade))


def boat(brush: Brush, paint: np.ndarray) -> None:
    _sail(brush, CREAM, paint, mast=0.02, reach=0.4, top=-0.97)
    _sail(brush, darker(CREAM, 0.08), paint, mast=-0.02, reach=-0.38, top=-0.9)
    brush.line([(0, -0.99), (0, -0.15)], WOOD, 0.018)
    hull = [(-0.46, -0.17), (0.46, -0.17), (0.34, 0), (-0.38, 0)]
    brush.polygon(hull, darker(paint, 0.22))
    brush.box(-0.46, -0.18, 0.46, -0.155, CREAM)
    for porthole in np.linspace(-0.26, 0.24, 5):
        brush.disc(porthole, -0.08, 0.024, CREAM)


def _sail(
    brush: Brush, cloth: np.ndarray, stripes: np.ndarray, mast: float, reach: float, top: float
) -> None:
    foot = -0.21
    up = np.linspace(0, 1, 16)
    belly = 0.05 * np.sin(np.pi * up)
    x = mast + reach * (1 - up) + np.sign(reach) * belly
    y = foot + (top - foot) * up
    with brush.inside([*np.column_stack([x, y]), (mast, foot)], cloth) as sail:
        for stripe in np.arange(-0.95, -0.22, 0.1):
            sail.box(-0.5, stripe, 0.5, stripe + 0.042, stripes)


def house(brush: Brush, paint: np.ndarray) -> None:
    brush.box(0.24, -1, 0.35, -0.8, _BRICK)  # The chimney.
    brush.box(-0.54, -0.56, 0.54, 0, paint)
    brush.box(-0.54, -0.56, 0.54, -0.51, darker(paint, 0.3))  # The shadow of the eaves.
    _roof(brush)
    door_column = 1
    for column, x in enumerate(np.linspace(-0.39, 0.39, 4)):
        _window(brush, x, -0.385)
        if column != door_column:
            _window(brush, x, -0.16)
    brush.box(-0.21, -0.25, -0.05, 0, WOOD)  # The door.


def _roof(brush: Brush) -> None:
    arc = np.linspace(0, np.pi, 8)
    with brush.inside([(-0.62, -0.55), (-0.44, -0.9), (0.44, -0.9), (0.62, -0.55)], _SLATE) as roof:
        for row, y in enumerate(np.arange(-0.9, -0.55, 0.07)):
            stagger = 0.05 if row % 2 else 0
            for x in np.arange(-0.66, 0.7, 0.1) + stagger:
                tile_edge = np.column_stack([x + 0.05 * np.cos(arc), y + 0.06 * np.sin(arc)])
                roof.line(tile_edge, _SLATE_EDGE, 0.01)


def _window(brush: Brush, x: float, y: float) -> None:
    brush.box(x - 0.082, y - 0.088, x + 0.082, y + 0.088, CREAM)
    for dx, dy in ((-0.06, -0.066), (0.012, -0.066), (-0.06, 0.012), (0.012, 0.012)):
        brush.box(x + dx, y + dy, x + dx + 0.048, y + dy + 0.054, _GLASS)


class Thing(NamedTuple):
    """A kind of object: how to draw it in a given paint, and how far it reaches to each side."""

    draw: Callable[[Brush, np.ndarray], None]
    half_width: float


THINGS = {"balloon": Thing(balloon, 0.37), "boat": Thing(boat, 0.46), "house": Thing(house, 0.62)}


class Placed(NamedTuple):
    """An object that stands on (x, y), in units of the picture's height."""

    thing: str
    x: float
    y: float
    size: float
    paint: int

    def draw(self, brush: Brush) -> None:
        THINGS[self.thing].draw(brush.at(self.x, self.y, self.size), PAINTS[self.paint])

    def annotation(self, height: int) -> dict[str, object]:
        """Return its class and bounds as COCO has them, in a picture of that many rows."""
        half_width = THINGS[self.thing].half_width * self.size
        bounds = (self.x - half_width, self.y - self.size, 2 * half_width, self.size)
        return {"category_id": self.thing, "bbox": [round(value * height, 1) for value in bounds]}
