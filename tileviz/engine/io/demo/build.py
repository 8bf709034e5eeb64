"""Write the sample into the cache as ordinary files: class folders, COCO boxes and a clip."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from PIL import Image

from tileviz.engine.dataset.model import Dataset
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.demo.brush import Brush
from tileviz.engine.io.demo.scenery import LANDSCAPES, SKIES, Spot, sky
from tileviz.engine.io.demo.things import PAINTS, THINGS
from tileviz.engine.io.storage import cache_root, replacing
from tileviz.engine.io.video.writer import BT601, state_colours
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Saved projects put boxes on these pictures. So a new drawing needs a new folder, and must leave
#: this one available to them.
_FOLDER = "sample-1"
_SEED = 2014
_WIDTH = 1080
_HEIGHT = 720
#: The pictures of each landscape that are for training, and those that are held out.
_TRAIN = 9
_HELD_OUT = 2
_BOXES = "boxes.json"
_CLIP = "clip.mp4"
_CLIP_FRAMES = 72


class Placed(NamedTuple):
    """An object that stands on (x, y), in units of the picture's height."""

    thing: str
    x: float
    y: float
    size: float
    paint: int

    def draw(self, brush: Brush) -> None:
        THINGS[self.thing].draw(brush.at(self.x, self.y, self.size), PAINTS[self.paint])

    @property
    def bbox(self) -> list[float]:
        """The object's bounds as COCO has them: left, top, width and height, in pixels."""
        half_width = THINGS[self.thing].half_width * self.size
        bounds = (self.x - half_width, self.y - self.size, 2 * half_width, self.size)
        return [round(value * _HEIGHT, 1) for value in bounds]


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


def demo_root() -> Path:
    return cache_root() / _FOLDER


def open_demo(progress: Progress = QUIET) -> Dataset:
    """Draw the sample if any of it is missing, then open it like any other folder."""
    root = demo_root()
    scenes = [_Scene(landscape, number) for landscape in LANDSCAPES for number in range(_TRAIN + _HELD_OUT)]
    files = [_CLIP, _BOXES, *(scene.file_name for scene in scenes)]
    if not all((root / file).exists() for file in files):
        objects = list(parallel_map(partial(_write_picture, root), scenes, progress, "Drawing the sample"))
        _write_clip(root / _CLIP, progress)
        _write_boxes(root / _BOXES, scenes, objects)
    return replace(open_dataset(root, progress=progress), drawn=True)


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


def _write_picture(root: Path, scene: _Scene) -> list[Placed]:
    """Draw and save a scene, and return its objects."""
    brush, spot, random = _backdrop(scene)
    objects = _objects(scene, spot, random)
    for placed in objects:
        placed.draw(brush)
    with replacing(root / scene.file_name) as stream:
        Image.fromarray(brush.pixels).save(stream, "JPEG", quality=93, subsampling=0)
    return objects


def _write_boxes(path: Path, scenes: list[_Scene], objects: list[list[Placed]]) -> None:
    annotations = []
    for image_id, in_picture in enumerate(objects):
        for placed in in_picture:
            annotations.append({"image_id": image_id, "category_id": placed.thing, "bbox": placed.bbox})
    coco = {
        "images": [{"id": image_id, "file_name": scene.file_name} for image_id, scene in enumerate(scenes)],
        "categories": [{"id": name, "name": name} for name in THINGS],
        "annotations": annotations,
    }
    with replacing(path) as stream:
        stream.write(json.dumps(coco).encode())


def _write_clip(path: Path, progress: Progress) -> None:
    """Film a balloon and a boat that pass each other, on a coast that is in none of the pictures."""
    backdrop, _, _ = _backdrop(_Scene("coast", 100))
    with replacing(path) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=24)
        stream.codec_context.bit_rate = 12_000_000
        stream.codec_context.width = _WIDTH
        stream.codec_context.height = _HEIGHT
        state_colours(stream.codec_context, BT601)  # It is what the encoder converts RGB by.
        for time in progress.track("Drawing the sample's clip", np.linspace(0, 1, _CLIP_FRAMES).tolist()):
            brush = Brush(backdrop.pixels.copy(), _HEIGHT)
            bobbing = 0.008 * np.sin(14 * time)
            Placed("balloon", x=0.25 + 0.95 * time, y=0.52 - 0.08 * time, size=0.39, paint=0).draw(brush)
            Placed("boat", x=1.2 - 0.9 * time, y=0.94 + bobbing, size=0.4, paint=1).draw(brush)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(brush.pixels, format="rgb24")))
        container.mux(stream.encode())
