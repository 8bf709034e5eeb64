"""The sample `cells`: pond water under a microscope, with no labels, for painting on.

There are two kinds of cell to teach: round algae that are full of grains, and long diatoms with ribs.
"""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, billows, coloured, darker, mix, rgb
from tileviz.engine.io.demo.files import write_picture
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_SEED = 1674
_SIZE = (900, 600)
_PICTURES = 12
_WATER = {-1.0: "cfe2e4", 1.0: "f1f6ee"}
_GLOW = rgb("fbfdf6")
_SPECK = rgb("a9bcb8")
_ALGA = rgb("7fbf5a")
_GRAIN = rgb("2c7340")
_DIATOM = rgb("e6b85c")
_RIB = rgb("8f5a22")
#: Successive grains are turned by this angle, which spreads them evenly, as in a sunflower.
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))

FILES = tuple(f"pond {number + 1:02}.jpg" for number in range(_PICTURES))


def write(root: Path, progress: Progress) -> None:
    list(parallel_map(partial(_write_slide, root), range(_PICTURES), progress, "Drawing the sample"))


def cover() -> np.ndarray:
    return _draw(0)


def _write_slide(root: Path, number: int) -> None:
    write_picture(root / FILES[number], _draw(number))


def _draw(number: int) -> np.ndarray:
    random = np.random.default_rng([_SEED, number])
    brush = Brush(coloured(0.5 * billows(random, _SIZE, 4), _WATER), _SIZE[1])
    for x, y, radius in random.uniform((0, 0, 0.002), (1.5, 1, 0.005), (40, 3)):
        brush.dot(x, y, radius, _SPECK)
    for place, (x, y, reach) in enumerate(_free_places(random, count=int(random.integers(5, 9)))):
        is_alga = place == 0 or (place > 1 and random.random() < 0.55)  # So that each picture has both.
        draw = _alga if is_alga else _diatom
        draw(brush.at(x, y, reach), random)
    return brush.pixels


def _free_places(random: Generator, count: int) -> list[tuple[float, float, float]]:
    """Return up to `count` circles (x, y, radius) that lie within the picture and do not touch."""
    circles: list[tuple[float, float, float]] = []
    for x, y, radius in random.uniform((0.18, 0.18, 0.14), (1.32, 0.82, 0.19), (200, 3)).tolist():
        if all(np.hypot(x - other_x, y - other_y) > radius + reach for other_x, other_y, reach in circles):
            circles.append((x, y, radius))
    return circles[:count]


def _alga(brush: Brush, random: Generator) -> None:
    radius = random.uniform(0.62, 0.85)
    green = mix(_ALGA, _GLOW, random.uniform(0, 0.25))
    brush.dot(0, 0, radius + 0.05, _GLOW)
    brush.dot(0, 0, radius, darker(green, 0.35))
    brush.dot(0, 0, radius - 0.03, green)
    grains = round(120 * radius**2)
    first_turn = random.uniform(0, 2 * np.pi)
    for grain in range(grains):
        distance = (radius - 0.1) * np.sqrt((grain + 0.5) / grains)
        turn = first_turn + grain * _GOLDEN_ANGLE
        colour = mix(_GRAIN, green, random.uniform(0, 0.3))
        brush.dot(distance * np.cos(turn), distance * np.sin(turn), random.uniform(0.04, 0.058), colour)


def _diatom(brush: Brush, random: Generator) -> None:
    turn = random.uniform(0, np.pi)
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    along = np.linspace(-1, 1, 41)
    half_width = random.uniform(0.36, 0.46) * (1 - along**2) ** 0.7
    one_edge = np.column_stack([along, half_width]) @ axes
    other_edge = np.column_stack([along, -half_width]) @ axes
    outline = np.concatenate([one_edge, other_edge[::-1]])
    brush.line(outline, _GLOW, 0.1)
    brush.polygon(outline, mix(_DIATOM, _GLOW, random.uniform(0, 0.25)))
    for rib in zip(one_edge[2:-1:3], other_edge[2:-1:3], strict=True):
        brush.line(np.array(rib), _RIB, 0.025)
    brush.line(outline, _RIB, 0.025)
