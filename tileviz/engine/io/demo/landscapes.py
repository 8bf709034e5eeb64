"""The sample `landscapes`: six kinds of scenery in class folders, with boxes on objects and a clip."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.io.demo.brush import Brush
from tileviz.engine.io.demo.files import Annotation, write_clip, write_objects, write_picture
from tileviz.engine.io.demo.scenery import LANDSCAPES, SKIES, Spot, sky
from tileviz.engine.io.demo.things import PAINTS, THINGS, Placed
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_SEED = 2014
_WIDTH = 1080
_HEIGHT = 720
#: The pictures of each landscape that are for training, and those that are held out.
_TRAIN = 9
_HELD_OUT = 2
_BOXES = "boxes.json"
_CLIP = "clip.mp4"
_CLIP_FRAMES = 72


class _Scene(NamedTuple):
    """One picture of a landscape. Its `number`, from 0, decides its sky and its random numbers."""

    landscape: str
    number: int

    @property
    def held_out(self) -> bool:
        return self.number >= _TRAIN

    @property
    def file_name(self) -> str:
        split = "val" if self.held_out else "train"
        return f"{split}/{self.landscape}/{self.landscape} {self.number + 1:02}.jpg"


_SCENES = [_Scene(landscape, number) for landscape in LANDSCAPES for number in range(_TRAIN + _HELD_OUT)]
FILES = (_CLIP, _BOXES, *(scene.file_name for scene in _SCENES))


def write(root: Path, progress: Progress) -> None:
    objects = parallel_map(partial(_write_picture, root), _SCENES, progress, "Drawing the sample")
    by_file = dict(zip((scene.file_name for scene in _SCENES), objects, strict=True))
    write_clip(root / _CLIP, _clip_frames(progress), (_WIDTH, _HEIGHT), rate=24, bits_a_second=12_000_000)
    write_objects(root / _BOXES, by_file, THINGS)


def _backdrop(scene: _Scene) -> tuple[Brush, Spot, np.random.Generator]:
    """Draw a scene without its objects. Returns the brush, where one can stand, and the random numbers."""
    random = np.random.default_rng([_SEED, list(LANDSCAPES).index(scene.landscape), scene.number])
    brush = Brush(np.empty((_HEIGHT, _WIDTH, 3), np.uint8), _HEIGHT)
    light = SKIES[scene.number % len(SKIES)]
    sky(brush, random, light)
    spot = LANDSCAPES[scene.landscape](brush, random, light)
    return brush, spot, random


def _objects(scene: _Scene, spot: Spot, random: np.random.Generator) -> list[Placed]:
    """Place a balloon and a boat or house. Training pictures take turns to have both, or one of the two."""
    size = random.uniform(0.38, 0.46) if spot.thing == "boat" else random.uniform(0.31, 0.37)
    ground_paint, balloon_paint, *_ = random.permutation(len(PAINTS)).tolist()
    x = random.uniform(spot.left, spot.right)
    y = random.uniform(0.88, 0.96)
    grounded = Placed(spot.thing, x, y, size, ground_paint)

    # The balloon is about half way round the range of x from it, so that the two never overlap.
    least_x = 0.2
    range_of_x = 1.1
    x = (grounded.x + random.uniform(0.42, 0.62) - least_x) % range_of_x + least_x
    y = random.uniform(0.47, 0.54)
    size = random.uniform(0.37, 0.44)
    balloon = Placed("balloon", x, y, size, balloon_paint)

    if scene.held_out:
        return [balloon, grounded]
    turns = [[balloon, grounded], [balloon], [grounded]]
    return turns[scene.number % len(turns)]


def _write_picture(root: Path, scene: _Scene) -> list[Annotation]:
    """Draw and save a scene, and return its objects."""
    brush, spot, random = _backdrop(scene)
    objects = _objects(scene, spot, random)
    for placed in objects:
        placed.draw(brush)
    write_picture(root / scene.file_name, brush.pixels)
    return [placed.annotation(_HEIGHT) for placed in objects]


def _clip_frames(progress: Progress) -> Iterator[np.ndarray]:
    """Film a balloon and a boat that pass each other, on a coast that is in none of the pictures."""
    backdrop, _, _ = _backdrop(_Scene("coast", 100))
    for time in progress.track("Drawing the sample's clip", np.linspace(0, 1, _CLIP_FRAMES).tolist()):
        brush = Brush(backdrop.pixels.copy(), _HEIGHT)
        bobbing = 0.008 * np.sin(14 * time)
        Placed("balloon", x=0.25 + 0.95 * time, y=0.52 - 0.08 * time, size=0.39, paint=0).draw(brush)
        Placed("boat", x=1.2 - 0.9 * time, y=0.94 + bobbing, size=0.4, paint=1).draw(brush)
        yield brush.pixels
