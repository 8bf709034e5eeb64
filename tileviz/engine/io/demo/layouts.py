"""The sample `layouts`: maps that all hold two boats and two balloons, among some islands and reefs.

A lane of deep water winds from the south-west to the north-east, and takes half of each map. A map's class
says what keeps to that lane: the boats, the balloons, both or neither. What does not lies to either side. So
the whole frame sees the same things in every class, and each quarter has both lane and shallows in it.
A 4×4 grid can follow the lane, but has to learn the same lesson in each of its cells.

Everything is whole. A thing that left the frame would lose some of its words, and so give the layout away to
the whole frame.
"""

from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, Stamp, billows, darker, mix, rgb
from tileviz.engine.io.demo.files import Annotation, write_objects, write_picture
from tileviz.engine.io.demo.seascape import FOAM, add_thing, add_waves, add_woods, painted_ground
from tileviz.engine.io.demo.things import Placed
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_SEED = 2014
_WIDTH = 600
_HEIGHT = 400
#: The ground's height is worked out on a grid of this width and height, and then enlarged.
_GRID = (120, 80)
_OBJECTS = "objects.json"
_TRAIN = 40
_HELD_OUT = 3
#: The maps are many, so fewer patches of each are enough, and the first result comes sooner.
STEP = 8

#: The kinds of thing that keep to the lane, in each class.
_IN_THE_LANE = {"air show": ["balloon"], "festival": ["balloon", "boat"], "quiet": [], "regatta": ["boat"]}
_OF_A_KIND = 2
#: The chance that a boat or a balloon lies anywhere, whatever its class.
_STRAYING = 0.03
#: The least and the greatest number of islands, and likewise of reefs.
_LAND = (2, 4)
#: The y of the lane's middle at some x. Lengths are in units of the map's height.
_COURSE = {0.3: 0.75, 0.45: 0.5, 1.05: 0.5, 1.2: 0.25}
#: How far from there a thing's centre lies: within the lane, outside it, or anywhere.
_LANE = (0, 0.16)
_OUTSIDE = (0.33, 1)
_ANYWHERE = (0, 1)
_MARGIN = 0.13
#: The height of the sea's bed, by its distance from the lane's middle.
_SEA_BED = {0.17: -0.95, 0.33: -0.55}
#: Things keep their centres this far apart where there is room.
_SPACING = 0.24
_THING_SIZES = (0.15, 0.17, 0.2, 0.23)
#: Those of `things.PAINTS` that stand out against the sea.
_PAINTS = (0, 2, 3)
_ISLAND_RADII = (0.075, 0.1)
#: The height of the random hills that roughen the shores, by how many of them fit across the map.
_HILLS = {12: 0.08, 28: 0.06}
_ROCKS_A_REEF = 7
_ROCK_SHAPES = 12
_STONE = rgb("8d8a86")


class _Map(NamedTuple):
    """One picture of a class. Its `number`, from 0, decides its random numbers."""

    label: str
    number: int

    @property
    def file_name(self) -> str:
        split = "train" if self.number < _TRAIN else "val"
        return f"{split}/{self.label}/{self.label} {self.number + 1:02}.jpg"


class _Spot(NamedTuple):
    """The centre of a thing of one kind."""

    kind: str
    x: float
    y: float


_MAPS = [_Map(label, number) for label in _IN_THE_LANE for number in range(_TRAIN + _HELD_OUT)]
FILES = (_OBJECTS, *(one.file_name for one in _MAPS))
#: A held-out map that is plainly of its class.
_FIRST = _Map("festival", _TRAIN)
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
    random = np.random.default_rng([_SEED, list(_IN_THE_LANE).index(one.label), one.number])
    spots = _spots(random, _IN_THE_LANE[one.label])
    ground = _ground(random, spots)
    brush = painted_ground(ground, _WIDTH, _HEIGHT)
    add_waves(brush, random, ground, apart=2)
    add_woods(brush, random, ground)
    annotations = []
    for kind, x, y in sorted(spots, key=lambda spot: spot.kind != "reef"):  # Nothing is hidden by a rock.
        if kind == "reef":
            _add_reef(brush, random, x, y)
        elif kind != "island":
            size = _THING_SIZES[random.integers(len(_THING_SIZES))]
            paint = _PAINTS[random.integers(len(_PAINTS))]
            annotations.append(add_thing(brush, Placed(kind, x, y + size / 2, size, paint)))
    return brush.pixels, annotations


def _off_course(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return how far north or south of the lane's middle some places are."""
    return np.abs(y - np.interp(x, list(_COURSE), list(_COURSE.values())))


def _spots(random: Generator, in_the_lane: list[str]) -> list[_Spot]:
    """Place the things, and then the land. Each takes the first place that has room, or else the roomiest."""
    islands, reefs = random.integers(*_LAND, size=2, endpoint=True).tolist()
    kinds = ["balloon", "boat"] * _OF_A_KIND + ["island"] * islands + ["reef"] * reefs
    taken = np.empty((0, 2))
    for kind in kinds:
        band = _LANE if kind in in_the_lane else _OUTSIDE
        if kind in ("island", "reef") or random.random() < _STRAYING:
            band = _ANYWHERE
        places = random.uniform(_MARGIN, (1.5 - _MARGIN, 1 - _MARGIN), (120, 2))
        off_course = _off_course(*places.T)
        places = places[(band[0] <= off_course) & (off_course <= band[1])]
        room = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1, initial=_SPACING)
        taken = np.vstack([taken, places[room.argmax()]])
    return [_Spot(kind, x, y) for kind, (x, y) in zip(kinds, taken.tolist(), strict=True)]


def _ground(random: Generator, spots: list[_Spot]) -> np.ndarray:
    """Return the ground's height on the grid, which is 0 at the shore. A reef's stays under water."""
    columns, rows = _GRID
    y, x = ((index + 0.5) / rows for index in np.ogrid[:rows, :columns])
    ground = np.interp(_off_course(x, y), list(_SEA_BED), list(_SEA_BED.values())).astype(np.float32)
    for kind, across, down in spots:
        if kind in ("island", "reef"):
            distance = np.hypot(x - across, y - down)
            hill = 0.9 * (1 - distance / random.uniform(*_ISLAND_RADII))
            ground = np.maximum(ground, hill if kind == "island" else hill.clip(max=-0.38), dtype=np.float32)
    for count, height in _HILLS.items():
        ground += height * billows(random, _GRID, count)
    return ground


def _add_reef(brush: Brush, random: Generator, x: float, y: float) -> None:
    """Paint rocks in a rough ring, around one in the middle."""
    turns = random.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi, _ROCKS_A_REEF)
    reaches = random.uniform(0.05, 0.08, _ROCKS_A_REEF)
    reaches[-1] = 0
    for turn, reach in zip(turns.tolist(), reaches.tolist(), strict=True):
        rock = _rock(int(random.integers(_ROCK_SHAPES)))
        rock.press(brush, x + reach * np.cos(turn), y + reach * np.sin(turn))


@cache
def _rock(shape: int) -> Stamp:
    """Return a rock in a rim of foam, with faces that are lit from the north-west."""
    random = np.random.default_rng(shape)
    turns = np.linspace(0, 2 * np.pi, 5, endpoint=False) + random.uniform(0, 0.8, 5) + shape
    corners = random.uniform(0.6, 0.85, (5, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])
    peak = random.uniform(-0.2, 0.1, 2)

    def draw(brush: Brush) -> None:
        brush.polygon(1.17 * corners, FOAM)
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            shade = float((start + end).sum()) / 3
            colour = darker(_STONE, shade) if shade > 0 else mix(_STONE, rgb("ffffff"), -shade)
            brush.polygon([start, end, peak], colour)

    return Stamp(draw, random.uniform(0.036, 0.05) * _HEIGHT)
