"""What the maps are painted with: ground that is coloured by its height, waves, woods and stamps of things.

Lengths are in units of the map's height, and a map is 1.5 wide.
"""

from functools import cache, partial

import cv2
import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, Stamp, coloured, darker, mix, rgb
from tileviz.engine.io.demo.files import Annotation
from tileviz.engine.io.demo.things import Placed

#: The ground's colour by its height, where 0 is the shore.
_GROUND = {
    -1: "1f6396",
    -0.55: "2f84b4",
    -0.2: "55b2cb",
    -0.015: "a5dfdc",
    0: "f3e6b8",
    0.09: "ecd9a0",
    0.13: "a9c672",
    0.4: "86b162",
    1: "6c9c59",
}
_CROWNS = [rgb(code) for code in ("2f6b47", "3b7d4c", "4c8c4a", "2a5f4a", "7f9a3f")]
_SUNLIGHT = rgb("e6f2a8")
FOAM = rgb("bfe6f2")


def painted_ground(ground: np.ndarray, width: int, height: int) -> Brush:
    """Return a brush on a new picture of the ground, whose heights are given on a coarser grid."""
    levels = cv2.resize(ground, (width, height), interpolation=cv2.INTER_LINEAR)
    return Brush(coloured(levels, _GROUND), height)


def add_thing(brush: Brush, placed: Placed) -> Annotation:
    """Paint a boat or a balloon, and return its box and outline."""
    stamp = _thing(placed.thing, placed.size * brush.scale, placed.paint)
    stamp.press(brush, placed.x, placed.y)
    outline = stamp.outline(brush, placed.x, placed.y)
    return placed.annotation(round(brush.scale)) | {"segmentation": [outline.ravel().tolist()]}


def height_at(ground: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the ground's height at places (x, y), which are in units of the picture's height."""
    rows, columns = ground.shape
    x, y = (places * rows).astype(int).T
    return ground[y.clip(0, rows - 1), x.clip(0, columns - 1)]


def _scattered(random: Generator, across: float, down: float) -> np.ndarray:
    """Return places all over the map, about `across` and `down` apart, from the top row to the bottom."""
    x, y = np.meshgrid(np.arange(0, 1.5 + across, across), np.arange(0, 1 + down, down))
    x[::2] += across / 2
    places = np.column_stack([x.ravel(), y.ravel()])
    return places + random.uniform(-0.27, 0.27, places.shape) * (across, down)


@cache
def _wave(scale: float) -> Stamp:
    along = np.linspace(-1, 1, 13)
    crests = np.column_stack([along, 0.15 * np.cos(2 * np.pi * along)])
    return Stamp(lambda brush: brush.line(crests, FOAM, 0.08), 0.024 * scale)


@cache
def _trees(scale: float) -> list[Stamp]:
    def tree(crown: np.ndarray, brush: Brush) -> None:
        brush.dot(0.16, 0.2, 0.8, darker(crown, 0.3))
        brush.dot(0, 0, 0.8, crown)
        brush.dot(-0.2, -0.24, 0.4, mix(crown, _SUNLIGHT, 0.2))

    return [Stamp(partial(tree, crown), size * scale) for crown in _CROWNS for size in (0.018, 0.021, 0.025)]


@cache
def _thing(name: str, pixels: float, paint: int) -> Stamp:
    return Stamp(Placed(name, 0, 0, 1, paint).draw, pixels)


def add_waves(brush: Brush, random: Generator, ground: np.ndarray, apart: float = 1) -> None:
    places = _scattered(random, 0.11 * apart, 0.06 * apart)
    for x, y in places[height_at(ground, places) < -0.25].tolist():
        _wave(brush.scale).press(brush, x, y)


def add_woods(brush: Brush, random: Generator, ground: np.ndarray) -> None:
    places = _scattered(random, 0.048, 0.041)
    places = places[height_at(ground, places) > 0.19]
    trees = _trees(brush.scale)
    for (x, y), kind in zip(places.tolist(), random.integers(len(trees), size=len(places)), strict=True):
        trees[kind].press(brush, x, y)
