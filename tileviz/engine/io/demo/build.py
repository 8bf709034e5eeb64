"""Write the sample into the cache as ordinary files: class folders, COCO boxes and a clip."""

import json
from dataclasses import replace
from itertools import product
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
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Saved projects put boxes on these pictures. So a new drawing needs a new folder, and must leave
#: this one available to them.
_FOLDER = "sample-1"
_SEED = 2014
_WIDTH, _HEIGHT = 1080, 720
_TRAIN, _HELD_OUT = 9, 2
_CLIP, _CLIP_FRAMES = "clip.mp4", 72


class Placed(NamedTuple):
    """An object standing on (x, y)."""

    thing: str
    x: float
    y: float
    size: float
    paint: int

    def draw(self, brush: Brush) -> None:
        THINGS[self.thing].draw(brush.at(self.x, self.y, self.size), PAINTS[self.paint])

    @property
    def bbox(self) -> list[float]:
        half = THINGS[self.thing].half_width * self.size
        return [
            round(value * _HEIGHT, 1) for value in (self.x - half, self.y - self.size, 2 * half, self.size)
        ]


def demo_root() -> Path:
    return cache_root() / _FOLDER


def open_demo(progress: Progress = QUIET) -> Dataset:
    """Draw whatever is missing, then open it like any other folder."""
    root = demo_root()
    jobs = list(product(LANDSCAPES, range(_TRAIN + _HELD_OUT)))
    names = [f"{'train' if n < _TRAIN else 'val'}/{scene}/{scene} {n + 1:02}.jpg" for scene, n in jobs]
    if not all((root / name).exists() for name in (*names, _CLIP, "boxes.json")):
        pictures = parallel_map(
            lambda n: _picture(root / names[n], *jobs[n]), range(len(jobs)), progress, "Drawing the sample"
        )
        placed = [(image, item) for image, items in enumerate(pictures) for item in items]
        _clip(root / _CLIP, progress)
        boxes = {
            "images": [{"id": n, "file_name": name} for n, name in enumerate(names)],
            "categories": [{"id": name, "name": name} for name in THINGS],
            "annotations": [
                {"image_id": n, "category_id": item.thing, "bbox": item.bbox} for n, item in placed
            ],
        }
        with replacing(root / "boxes.json") as stream:
            stream.write(json.dumps(boxes).encode())
    return replace(open_dataset(root, progress=progress), drawn=True)


def _backdrop(scene: str, number: int) -> tuple[Brush, Spot, np.random.Generator]:
    random = np.random.default_rng([_SEED, list(LANDSCAPES).index(scene), number])
    brush = Brush(np.empty((_HEIGHT, _WIDTH, 3), np.uint8), _HEIGHT)
    light = SKIES[number % len(SKIES)]
    sky(brush, random, light)
    return brush, LANDSCAPES[scene](brush, random, light), random


def _picture(path: Path, scene: str, number: int) -> list[Placed]:
    brush, spot, random = _backdrop(scene, number)
    size = random.uniform(0.38, 0.46) if spot.thing == "boat" else random.uniform(0.31, 0.37)
    paints = random.permutation(len(PAINTS)).tolist()
    ground = Placed(
        spot.thing, random.uniform(spot.left, spot.right), random.uniform(0.88, 0.96), size, paints[0]
    )
    # The balloon keeps to the other side, so that the two never overlap.
    x = (ground.x + random.uniform(0.42, 0.62) - 0.2) % 1.1 + 0.2
    balloon = Placed("balloon", x, random.uniform(0.47, 0.54), random.uniform(0.37, 0.44), paints[1])
    placed = [balloon, ground] if number >= _TRAIN else [[balloon, ground], [balloon], [ground]][number % 3]
    for item in placed:
        item.draw(brush)
    with replacing(path) as stream:
        Image.fromarray(brush.pixels).save(stream, "JPEG", quality=93, subsampling=0)
    return placed


def _clip(path: Path, progress: Progress) -> None:
    backdrop, _, _ = _backdrop("coast", 100)
    with replacing(path) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=24, bit_rate=12_000_000)
        stream.width, stream.height = _WIDTH, _HEIGHT
        for time in progress.track("Drawing the sample's clip", np.linspace(0, 1, _CLIP_FRAMES).tolist()):
            brush = Brush(backdrop.pixels.copy(), _HEIGHT)
            Placed("balloon", 0.25 + 0.95 * time, 0.52 - 0.08 * time, 0.39, 0).draw(brush)
            Placed("boat", 1.2 - 0.9 * time, 0.94 + 0.008 * np.sin(14 * time), 0.4, 1).draw(brush)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(brush.pixels, format="rgb24")))
        container.mux(stream.encode())
