"""The sample's objects. Each has a texture of its own, is 1 high, and stands on (0, 0)."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tileviz.engine.io.demo.brush import Brush, darker, rgb

CREAM, WOOD, SLATE = rgb("f6eddb"), rgb("5a3d2b"), rgb("3c4066")
PAINTS = [rgb(code) for code in ("d4502f", "21698c", "dfa032", "b23a48", "2a8577")]


def balloon(brush: Brush, paint: np.ndarray) -> None:
    turn = np.linspace(0, 2.15, 28)
    taper = np.linspace(0, 1, 9)[1:]
    y = np.concatenate([-0.64 - 0.36 * np.cos(turn), -0.443 + 0.263 * taper])
    radius = np.concatenate([0.37 * np.sin(turn), 0.31 - 0.235 * taper])
    for side in (-1, -0.35, 0.35, 1):
        brush.line([(0.072 * side, -0.18), (0.055 * side, -0.09)], WOOD, 0.006)
    brush.polygon([(-0.068, -0.095), (0.068, -0.095), (0.055, 0), (-0.055, 0)], rgb("8a5a35"))
    brush.box(-0.074, -0.1, 0.074, -0.08, WOOD)
    seams = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 12))
    for gore, (left, right) in enumerate(pairwise(seams)):
        for band, (top, bottom) in enumerate(pairwise([0, 9, 13, 17, 21, 25, 29, 32, 35])):
            rows = slice(top, bottom + 1)
            edges = [np.column_stack([radius[rows] * seam, y[rows]]) for seam in (left, right)]
            colour = darker(
                paint if (gore + band) % 2 else CREAM, 0.26 * ((left + right) / 2 + 0.3) ** 2 / 1.7
            )
            brush.polygon(np.concatenate([edges[0], edges[1][::-1]]), colour)


def boat(brush: Brush, paint: np.ndarray) -> None:
    up = np.linspace(0, 1, 16)
    belly = 0.05 * np.sin(np.pi * up)
    for mast, reach, top in ((0.02, 0.4, -0.97), (-0.02, -0.38, -0.9)):
        edge = np.column_stack([mast + reach * (1 - up) + np.sign(reach) * belly, -0.21 + (top + 0.21) * up])
        with brush.inside([*edge, (mast, -0.21)], CREAM if reach > 0 else darker(CREAM, 0.08)) as sail:
            for y in np.arange(-0.95, -0.22, 0.1):
                sail.box(-0.5, y, 0.5, y + 0.042, paint)
    brush.line([(0, -0.99), (0, -0.15)], WOOD, 0.018)
    brush.polygon([(-0.46, -0.17), (0.46, -0.17), (0.34, 0), (-0.38, 0)], darker(paint, 0.22))
    brush.box(-0.46, -0.18, 0.46, -0.155, CREAM)
    for x in np.linspace(-0.26, 0.24, 5):
        brush.disc(x, -0.08, 0.024, CREAM)


def house(brush: Brush, paint: np.ndarray) -> None:
    brush.box(0.24, -1, 0.35, -0.8, rgb("7a5140"))
    brush.box(-0.54, -0.56, 0.54, 0, paint)
    brush.box(-0.54, -0.56, 0.54, -0.51, darker(paint, 0.3))
    arc = np.linspace(0, np.pi, 8)
    with brush.inside([(-0.62, -0.55), (-0.44, -0.9), (0.44, -0.9), (0.62, -0.55)], SLATE) as roof:
        for row, y in enumerate(np.arange(-0.9, -0.55, 0.07)):
            for x in np.arange(-0.66, 0.7, 0.1) + 0.05 * (row % 2):
                roof.line(
                    np.column_stack([x + 0.05 * np.cos(arc), y + 0.06 * np.sin(arc)]), rgb("8f93bd"), 0.01
                )
    for column, x in enumerate(np.linspace(-0.39, 0.39, 4)):
        for y in (-0.385, -0.16) if column != 1 else (-0.385,):
            brush.box(x - 0.082, y - 0.088, x + 0.082, y + 0.088, CREAM)
            for dx, dy in ((-0.06, -0.066), (0.012, -0.066), (-0.06, 0.012), (0.012, 0.012)):
                brush.box(x + dx, y + dy, x + dx + 0.048, y + dy + 0.054, rgb("24365c"))
    brush.box(-0.21, -0.25, -0.05, 0, WOOD)


class Thing(NamedTuple):
    draw: Callable[[Brush, np.ndarray], None]
    half_width: float


THINGS = {"balloon": Thing(balloon, 0.37), "boat": Thing(boat, 0.46), "house": Thing(house, 0.62)}
