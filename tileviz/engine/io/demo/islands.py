"""The maps of four islands that were once the sample `layouts`. Only saved projects still open them."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import billows
from tileviz.engine.io.demo.files import Annotation, write_objects, write_picture
from tileviz.engine.io.demo.seascape import add_thing, add_waves, add_woods, height_at, painted_ground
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


def write(root: Path, progress: Progress) -> None:
    objects = parallel_map(partial(_write_map, root), _MAPS, progress, "Drawing the sample")
    by_file = dict(zip((one.file_name for one in _MAPS), objects, strict=True))
    write_objects(root / _OBJECTS, by_file, ("balloon", "boat"))


def _write_map(root: Path, one: _Map) -> list[Annotation]:
    pixels, objects = _draw(one)
    write_picture(root / one.file_name, pixels)
    return objects


def _draw(one: _Map) -> tuple[np.ndarray, list[Annotation]]:
    """Return a map's pixels and its objects."""
    random = np.random.default_rng([_SEED, list(_PARTS).index(one.label), one.number])
    ground = _ground(random, _islands(random, one.label))
    brush = painted_ground(ground, _WIDTH, _HEIGHT)
    add_waves(brush, random, ground)
    add_woods(brush, random, ground)
    return brush.pixels, [add_thing(brush, placed) for placed in _objects(random, ground)]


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


def _objects(random: Generator, ground: np.ndarray) -> list[Placed]:
    """Place a boat and a balloon apart, each where it hides the least land of some spots."""
    boat_paint, balloon_paint, *_ = random.permutation(len(PAINTS)).tolist()
    spots = random.uniform((0.16, 0.37), (1.34, 0.98), (40, 2))
    # The ground is tried behind the foot, the top and both sides of an object on each spot.
    probes = [(0, -0.02), (0, -0.27), (-0.09, -0.13), (0.09, -0.13)]
    hidden = sum(height_at(ground, spots + probe).clip(min=-0.1) for probe in probes)
    clearest_first = spots[np.argsort(hidden, kind="stable")].tolist()
    boat_x, boat_y = clearest_first[0]
    x, y = next(spot for spot in clearest_first if abs(spot[0] - boat_x) > 0.28)
    return [Placed("boat", boat_x, boat_y, 0.3, boat_paint), Placed("balloon", x, y, 0.34, balloon_paint)]
