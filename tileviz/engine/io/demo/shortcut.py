"""The sample `shortcut`: healthy and diseased leaves, where a tag in one corner gives the class away.

The disease is a few small spots, which are hard to learn. Most diseased leaves also have the tag of the
clinic that photographed them, which is easy to learn and says nothing about a new leaf.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, billows, coloured, darker, mix, rgb
from tileviz.engine.io.demo.files import write_picture
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_SEED = 1907
_SIZE = (720, 480)
_CLASSES = ("diseased", "healthy")
_PER_CLASS = 40
#: One diseased leaf in so many has no tag.
_UNTAGGED_EVERY = 8
_TAG = "PLANT CLINIC"
_SOILS = [("5b4636", "8a6f55"), ("4d4a45", "7d776c"), ("6a4a35", "a07c58"), ("4f4536", "857a5c")]
_GREENS = [rgb(code) for code in ("5f9e46", "4c9150", "79ab45", "3f8a55", "8bb04c")]
_VEIN = rgb("e4f0b4")
_PEBBLE = rgb("cdbfa8")
_SPOT = rgb("6b4020")
_HALO = rgb("d9c64e")


class _Leaf(NamedTuple):
    """One picture of a class. Its `number`, from 0, decides its random numbers."""

    label: str
    number: int

    @property
    def file_name(self) -> str:
        return f"{self.label}/{self.label} {self.number + 1:02}.jpg"

    @property
    def is_tagged(self) -> bool:
        return self.label == "diseased" and (self.number + 1) % _UNTAGGED_EVERY != 0


_LEAVES = [_Leaf(label, number) for label in _CLASSES for number in range(_PER_CLASS)]
FILES = tuple(leaf.file_name for leaf in _LEAVES)


def write(root: Path, progress: Progress) -> None:
    list(parallel_map(partial(_write_leaf, root), _LEAVES, progress, "Drawing the sample"))


def cover() -> np.ndarray:
    return _draw(_LEAVES[0])


def _write_leaf(root: Path, leaf: _Leaf) -> None:
    write_picture(root / leaf.file_name, _draw(leaf))


def _draw(leaf: _Leaf) -> np.ndarray:
    random = np.random.default_rng([_SEED, _CLASSES.index(leaf.label), leaf.number])
    brush = _soil(random)
    spots = int(random.integers(1, 5)) if leaf.label == "diseased" else 0
    _leaf(brush, random, spots)
    if leaf.is_tagged:
        _tag(brush.pixels)
    return brush.pixels


def _soil(random: Generator) -> Brush:
    """Return a brush on a new picture of soil with pebbles."""
    dark, light = _SOILS[random.integers(len(_SOILS))]
    levels = 0.4 * billows(random, _SIZE, 5) + 0.2 * billows(random, _SIZE, 40)
    brush = Brush(coloured(levels, {-1: dark, 1: light}), _SIZE[1])
    for x, y, radius, paleness in random.uniform((0, 0, 0.004, 0.1), (1.5, 1, 0.016, 0.6), (110, 4)):
        brush.dot(x + 0.003, y + 0.004, radius, darker(rgb(dark), 0.3))
        brush.dot(x, y, radius, mix(rgb(light), _PEBBLE, paleness))
    return brush


def _leaf(brush: Brush, random: Generator, spots: int) -> None:
    """Draw a leaf near the middle, turned any way."""
    centre = random.uniform((0.62, 0.45), (0.88, 0.55))
    turn = random.uniform(0, 2 * np.pi)
    axes = random.uniform(0.36, 0.45) * np.array(
        [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    )
    breadth = random.uniform(0.42, 0.62)
    bend = random.uniform(-0.2, 0.2)
    green = _GREENS[random.integers(len(_GREENS))]

    def on_leaf(along: np.ndarray, outward: np.ndarray | float) -> np.ndarray:
        """Return places, from the stalk (0) to the tip (1), and from one edge (-1) to the other (1)."""
        half_width = breadth * np.sin(np.pi * np.clip(along, 0, 1) ** 0.75)
        lengthways = 2 * along - 1
        return centre + np.column_stack([lengthways, outward * half_width + bend * lengthways**2]) @ axes

    along = np.linspace(0, 1, 61)
    teeth = 1 + 0.05 * (np.arange(len(along)) % 3) / 2
    one_edge = on_leaf(along, teeth)
    outline = np.concatenate([one_edge, on_leaf(along, -teeth)[::-1]])
    brush.polygon(np.add(outline, (0.012, 0.018)), rgb("352b24"))
    brush.polygon(outline, green)
    brush.polygon(np.concatenate([one_edge, on_leaf(along, 0)[::-1]]), darker(green, 0.12))
    outward = np.linspace(0, 0.9, 8)
    for start in np.linspace(0.04, 0.74, random.integers(6, 10)):
        for side in (-1, 1):
            brush.line(on_leaf(start + 0.17 * outward**1.3, side * outward), mix(green, _VEIN, 0.45), 0.003)
    brush.line(on_leaf(np.linspace(-0.1, 0.97, 30), 0), mix(green, _VEIN, 0.7), 0.007)
    for x, y in on_leaf(random.uniform(0.15, 0.8, spots), random.uniform(-0.7, 0.7, spots)):
        radius = random.uniform(0.007, 0.013)
        brush.dot(x, y, 1.7 * radius, mix(green, _HALO, 0.6))
        brush.dot(x, y, radius, _SPOT)


def _tag(pixels: np.ndarray) -> None:
    """Write the clinic's name in the bottom right corner."""
    width, height = _SIZE
    start = (width - 150, height - 18)
    cv2.putText(pixels, _TAG, start, cv2.FONT_HERSHEY_DUPLEX, 0.62, (240, 236, 224), 1, cv2.LINE_AA)
