"""The sample `layouts`: maps that all hold four islands, a boat and a balloon, and differ only in where.

The whole frame sees about the same words in every class. A 2×2 grid tells west from east, but hardly the
middle from the rim. Some islands stray from their class's part of the map, so no method is always right.

Every island is whole. A shore that left the frame would face one way more than the other, and its words
would give the layout away to the whole frame.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, Stamp, billows, coloured, darker, mix, rgb
from tileviz.engine.io.demo.files import Annotation, write_objects, write_picture
from tileviz.engine.io.demo.things import PAINTS, Placed
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_SEED = 2006
_WIDTH = 780
_HEIGHT = 520
#: The ground's height is worked out on a grid of this width and height, and then enlarged.
_GRID = (195, 130)
_OBJECTS = "objects.json"
_TRAIN = 12
_HELD_OUT = 12

_ISLANDS = 4
#: An island's least and greatest radius. Lengths are in units of the map's height.
_RADII = (0.085, 0.15)
#: The chance that an island lies anywhere, whatever its class.
_STRAYING = 0.2
#: Islands keep their centres this far apart where there is room.
_SPACING = 0.27
#: Whether a place is in each class's part of the map. Both x and y run from -1 to 1 here.
_PARTS: dict[str, Callable[[float, float], bool]] = {
    "middle": lambda x, y: abs(x) < 0.48 and abs(y) < 0.38,
    "rim": lambda x, y: abs(x) > 0.75 or abs(y) > 0.58,
    "west": lambda x, y: x < -0.2,
    "east": lambda x, y: x > 0.2,
}
#: The height of the random hills that roughen the shores, by how many of them fit across the map.
_HILLS = {12: 0.1, 28: 0.05}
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
_FOAM = rgb("bfe6f2")


class _Map(NamedTuple):
    """One picture of a class. Its `number`, from 0, decides its random numbers."""

    label: str
    number: int

    @property
    def file_name(self) -> str:
        split = "train" if self.number < _TRAIN else "val"
        return f"{split}/{self.label}/{self.label} {self.number + 1:02}.jpg"


_MAPS = [_Map(label, number) for label in _PARTS for number in range(_TRAIN + _HELD_OUT)]
FILES = (_OBJECTS, *(one.file_name for one in _MAPS))
#: A held-out map that is plainly of its class.
_FIRST = _Map("middle", _TRAIN + 8)
FIRST_SHOWN = _FIRST.file_name


def write(root: Path, progress: Progress) -> None:
    objects = parallel_map(partial(_write_map, root), _MAPS, progress, "Drawing the sample")
    by_file = dict(zip((one.file_name for one in _MAPS), objects, strict=True))
    write_objects(root / _OBJECTS, by_file, ("balloon", "boat"))


def cover() -> np.ndarray:
    pixels, _ = _draw(_FIRST)
    return pixels


def _write_map(root: Path, one: _Map) -> list[Annotation]:
    pixels, objects = _draw(one)
    write_picture(root / one.file_name, pixels)
    return objects


def _draw(one: _Map) -> tuple[np.ndarray, list[Annotation]]:
    """Return a map's pixels and its objects."""
    random = np.random.default_rng([_SEED, list(_PARTS).index(one.label), one.number])
    ground = _ground(random, _islands(random, one.label))
    levels = cv2.resize(ground, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_LINEAR)
    brush = Brush(coloured(levels, _GROUND), _HEIGHT)
    _waves(brush, random, ground)
    _woods(brush, random, ground)
    annotations = []
    for placed in _objects(random, ground):
        stamp = _thing(placed.thing, placed.size, placed.paint)
        stamp.press(brush, placed.x, placed.y)
        outline = stamp.outline(brush, placed.x, placed.y)
        annotations.append(placed.annotation(_HEIGHT) | {"segmentation": [outline.ravel().tolist()]})
    return brush.pixels, annotations


def _islands(random: Generator, label: str) -> list[np.ndarray]:
    """Return the islands' centres. Each takes the first place that has room, or else the roomiest."""
    middle = np.array([0.75, 0.5])
    margin = 0.16
    centres: list[np.ndarray] = []

    def room(place: np.ndarray) -> float:
        return min([_SPACING, *(math.dist(place, centre) for centre in centres)])

    for strays in random.random(_ISLANDS) < _STRAYING:
        places = random.uniform(margin, 2 * middle - margin, (80, 2))
        allowed = [place for place in places if strays or _PARTS[label](*(place / middle - 1))]
        centres.append(max(allowed or list(places), key=room))
    return centres


def _ground(random: Generator, islands: list[np.ndarray]) -> np.ndarray:
    """Return the ground's height on the grid, which is 0 at the shore."""
    columns, rows = _GRID
    y, x = np.ogrid[:rows, :columns]
    ground = np.full((rows, columns), -0.75, np.float32)
    for across, down in islands:
        distance = np.hypot((x + 0.5) / rows - across, (y + 0.5) / rows - down)
        ground = np.maximum(ground, 0.9 * (1 - distance / random.uniform(*_RADII)), dtype=np.float32)
    for count, height in _HILLS.items():
        ground += height * billows(random, _GRID, count)
    return ground


def _height_at(ground: np.ndarray, places: np.ndarray) -> np.ndarray:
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
def _wave() -> Stamp:
    along = np.linspace(-1, 1, 13)
    crests = np.column_stack([along, 0.15 * np.cos(2 * np.pi * along)])
    return Stamp(lambda brush: brush.line(crests, _FOAM, 0.08), 0.024 * _HEIGHT)


@cache
def _trees() -> list[Stamp]:
    def tree(crown: np.ndarray, brush: Brush) -> None:
        brush.dot(0.16, 0.2, 0.8, darker(crown, 0.3))
        brush.dot(0, 0, 0.8, crown)
        brush.dot(-0.2, -0.24, 0.4, mix(crown, _SUNLIGHT, 0.2))

    return [
        Stamp(partial(tree, crown), size * _HEIGHT) for crown in _CROWNS for size in (0.018, 0.021, 0.025)
    ]


@cache
def _thing(name: str, size: float, paint: int) -> Stamp:
    return Stamp(Placed(name, 0, 0, 1, paint).draw, size * _HEIGHT)


def _waves(brush: Brush, random: Generator, ground: np.ndarray) -> None:
    places = _scattered(random, 0.11, 0.06)
    for x, y in places[_height_at(ground, places) < -0.25].tolist():
        _wave().press(brush, x, y)


def _woods(brush: Brush, random: Generator, ground: np.ndarray) -> None:
    places = _scattered(random, 0.048, 0.041)
    places = places[_height_at(ground, places) > 0.19]
    trees = _trees()
    for (x, y), kind in zip(places.tolist(), random.integers(len(trees), size=len(places)), strict=True):
        trees[kind].press(brush, x, y)


def _objects(random: Generator, ground: np.ndarray) -> list[Placed]:
    """Place a boat and a balloon apart, each where it hides the least land of some spots."""
    boat_paint, balloon_paint, *_ = random.permutation(len(PAINTS)).tolist()
    spots = random.uniform((0.16, 0.37), (1.34, 0.98), (40, 2))
    # The ground is tried behind the foot, the top and both sides of an object on each spot.
    probes = [(0, -0.02), (0, -0.27), (-0.09, -0.13), (0.09, -0.13)]
    hidden = sum(_height_at(ground, spots + probe).clip(min=-0.1) for probe in probes)
    clearest_first = spots[np.argsort(hidden, kind="stable")].tolist()
    boat_x, boat_y = clearest_first[0]
    x, y = next(spot for spot in clearest_first if abs(spot[0] - boat_x) > 0.28)
    return [Placed("boat", boat_x, boat_y, 0.3, boat_paint), Placed("balloon", x, y, 0.34, balloon_paint)]
