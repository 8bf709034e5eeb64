"""The sample's landscapes, on a canvas 1.5 wide and 1 high. All of them share the same skies.

The pictures depend on the order in which random numbers are drawn, and saved projects on the pictures.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, darker, mix, rgb

WIDTH = 1.5
#: Where skylines have their corners. They overshoot the canvas, so that no edge shows.
_X = np.linspace(-0.01, WIDTH + 0.01, 129)


class Sky(NamedTuple):
    """The light of one time of day."""

    top: np.ndarray
    haze: np.ndarray
    water: np.ndarray


class Spot(NamedTuple):
    """The kind of thing that can stand in a landscape, and the range of x for it."""

    thing: str
    left: float = 0.3
    right: float = 1.2


SKIES = [
    Sky(top=rgb("6670b0"), haze=rgb("fbcfa0"), water=rgb("4c5a92")),
    Sky(top=rgb("4f9fd6"), haze=rgb("e6f3f2"), water=rgb("2c7aa6")),
    Sky(top=rgb("6db3b2"), haze=rgb("f4ebcb"), water=rgb("347c8a")),
    Sky(top=rgb("8a6fae"), haze=rgb("fbbfa6"), water=rgb("565490")),
]


def sky(brush: Brush, random: Generator, light: Sky) -> None:
    """Fill the canvas with a sky that pales towards the horizon, with a sun and clouds."""
    height, width, _ = brush.pixels.shape
    haziness = np.clip(np.linspace(0, 1.9, height), 0, 1)[:, None, None]
    column = (light.top + (light.haze - light.top) * haziness).astype(np.uint8)
    brush.pixels[:] = np.repeat(column, width, axis=1)

    sun_x = random.uniform(0.15, 1.35)
    sun_y = random.uniform(0.1, 0.26)
    brush.disc(sun_x, sun_y, 0.058, rgb("fff8dc"))

    cover = _cloud_cover(random, width, height)
    white = np.full_like(brush.pixels, 255)
    brush.pixels[:] = cv2.blendLinear(white, brush.pixels, cover, 1 - cover)


def _cloud_cover(random: Generator, width: int, height: int) -> np.ndarray:
    """Return each pixel's share of cloud: three clouds of four blurred ellipses, drawn at a quarter size."""
    small_size = (width // 4, height // 4)
    cover = np.zeros((height // 4, width // 4), np.float32)
    for x, y in random.uniform((0, 0.04), (1, 0.34), (3, 2)):
        puffs = random.uniform((-0.08, -0.03, 0.04, 0.008), (0.08, 0.03, 0.13, 0.02), (4, 4))
        for dx, dy, length, thickness in puffs:
            centre = np.multiply((x + dx, y + dy), small_size).astype(int).tolist()
            axes = np.multiply((length, thickness), small_size).astype(int).tolist()
            density = random.uniform(0.2, 0.42)
            cv2.ellipse(cover, centre, axes, 0, 0, 360, density, cv2.FILLED)
    return cv2.resize(cv2.GaussianBlur(cover, (0, 0), 3, sigmaY=1.2), (width, height))


def _ridge(random: Generator, level: float, height: float, peaks: int = 5) -> np.ndarray:
    """Return a jagged skyline, as y at each of `_X`. Each octave is twice as fine and about half as high."""
    y = np.full(len(_X), level)
    for octave in range(4):
        knots = peaks * 2**octave + 1
        offsets = random.uniform(-height, height, knots)
        y += np.interp(_X, np.linspace(0, WIDTH, knots), offsets) / 2.1**octave
    return y


def _swell(random: Generator, level: float, height: float) -> np.ndarray:
    """Return a gently rolling skyline, as y at each of `_X`."""
    frequency = random.uniform(2, 4)
    phase = random.uniform(0, 7)
    return level + height * np.sin(_X * frequency + phase)


def _below(skyline: np.ndarray) -> list[tuple[float, float]]:
    """Return the polygon of all that lies under a skyline."""
    return [*zip(_X, skyline, strict=True), (_X[-1], 1.01), (_X[0], 1.01)]


def coast(brush: Brush, random: Generator, light: Sky) -> Spot:
    horizon = random.uniform(0.5, 0.56)
    far_shore = _ridge(random, horizon - 0.035, 0.025)
    brush.polygon(_below(far_shore), mix(light.haze, light.water, 0.3))

    far_water = mix(light.water, light.haze, 0.16)
    near_water = darker(light.water, 0.12)
    for nearness in np.linspace(0, 1, 24, endpoint=False):
        top = horizon + nearness * (1 - horizon)
        brush.box(-0.01, top, 1.51, 1.01, mix(far_water, near_water, nearness))

    ripples = random.uniform((-0.05, 0.02, 0.3, -0.25), (1.5, 1, 1, 0.55), (620, 4))
    for x, nearness, length, shine in ripples:
        y = horizon + (1 - horizon) * nearness**1.25
        end = x + length * (0.025 + 0.06 * nearness)
        colour = mix(light.water, light.haze, shine) if shine > 0 else darker(light.water, -shine)
        brush.line([(x, y), (end, y)], colour, 0.001 + 0.003 * nearness)
    return Spot("boat")


def mountains(brush: Brush, random: Generator, light: Sky) -> Spot:
    for layer, level in enumerate((0.34, 0.46, 0.57, 0.68)):
        colour = mix(light.haze, rgb("33555e"), 0.2 + 0.22 * layer)
        skyline = _ridge(random, level, 0.11 - 0.018 * layer, peaks=6)
        with brush.inside(_below(skyline), colour) as slope:
            for peak in _peaks(skyline)[::2].tolist():
                drop = random.uniform(0.09, 0.2)
                slope.polygon(_gully(_X[peak], skyline[peak], drop), darker(colour, 0.12))
    brush.polygon(_below(_swell(random, 0.8, 0.012)), rgb("5f8f62"))
    brush.polygon(_below(_swell(random, 0.9, 0.02)), rgb("527f58"))
    return Spot("house")


def _peaks(skyline: np.ndarray) -> np.ndarray:
    """Return the places that are higher than both neighbours, which is a smaller y."""
    inner = skyline[1:-1]
    return 1 + np.flatnonzero((inner < skyline[:-2]) & (inner < skyline[2:]))


def _gully(x: float, y: float, drop: float) -> list[tuple[float, float]]:
    """Return the polygon of a shadow that runs down from a peak."""
    return [
        (x, y),
        (x - 0.012, y + 0.4 * drop),
        (x + 0.5 * drop, y + drop),
        (x + 0.28 * drop, y + 0.3 * drop),
    ]


def fields(brush: Brush, random: Generator, light: Sky) -> Spot:
    crops = random.permutation([rgb(code) for code in ("a3b06a", "dab662", "86a55e", "cfa24e")])
    for layer, crop in enumerate(crops):
        colour = mix(crop, light.haze, 0.36 - 0.12 * layer)
        level = 0.5 + 0.11 * layer
        vanishing_point = (random.uniform(-0.3, 1.8), level - 0.5)
        with brush.inside(_below(_swell(random, level, 0.035)), colour) as field:
            for x in np.arange(-4, 5.5, 0.055 + 0.02 * layer):
                furrow = [vanishing_point, (x, level + 0.45)]
                field.line(furrow, darker(colour, 0.2), 0.003 + 0.002 * layer)
    return Spot("house")


def _pine(brush: Brush, colour: np.ndarray) -> None:
    brush.box(-0.012, -0.1, 0.012, 0, darker(colour, 0.3))
    right_side = []
    for tier in np.linspace(0.08, 1, 12):
        reach = 0.17 * tier**0.85
        y = -1 + 0.92 * tier
        right_side += [(reach, y), (reach * 0.62, y)]  # A bough's tip, and the notch under it.
    left_side = [(-x, y) for x, y in reversed(right_side)]
    tip = (0, -1)
    brush.polygon([tip, *right_side, *left_side], colour)
    brush.polygon([tip, *right_side, (0, -0.08)], darker(colour, 0.16))


def forest(brush: Brush, random: Generator, light: Sky) -> Spot:
    """Draw pines at both sides of a clearing."""
    brush.polygon(_below(_ridge(random, 0.5, 0.05)), mix(light.haze, light.water, 0.28))
    brush.polygon(_below(_swell(random, 0.7, 0.01)), rgb("93b07c"))
    for layer, reach in enumerate((0.44, 0.33, 0.2)):
        colour = mix(rgb("1f473f"), light.haze, 0.36 - 0.17 * layer)
        ground = 0.78 + 0.14 * layer
        for inward in np.linspace(reach, 0, 5 - layer):
            for x in (inward, WIDTH - inward):
                height = random.uniform(0.52, 0.68) + 0.15 * layer
                jitter = random.uniform(-0.03, 0.03)
                _pine(brush.at(x + jitter, ground, height), colour)
    return Spot("house", 0.68, 0.82)


def cliff(brush: Brush, random: Generator, light: Sky, on_left: bool) -> Spot:
    """Draw a coast with two headlands at one side."""
    coast(brush, random, light)
    side = brush if on_left else brush.at(WIDTH, 0, 1, flip=-1)
    _headland(side, random, light, reach=0.56, top=0.36, haziness=0.3)
    _headland(side, random, light, reach=0.4, top=0.2, haziness=0)
    return Spot("boat", 0.95, 1.22) if on_left else Spot("boat", 0.28, 0.55)


def _headland(brush: Brush, random: Generator, light: Sky, reach: float, top: float, haziness: float) -> None:
    top += random.uniform(-0.04, 0.04)
    y = np.linspace(top, 1.02, 15)
    x = reach + 0.14 * (y - top) + random.uniform(-0.022, 0.022, len(y))
    outline = [(-0.01, top - 0.04), *zip(x, y, strict=True), (-0.01, 1.02)]
    rock = mix(rgb("b0704e"), light.haze, haziness)
    with brush.inside(outline, rock) as face:
        for level in np.arange(top - 0.2, 1.2, 0.045):
            _stratum(face, random, rock, level)
        turf = [(-0.02, top + 0.01), (0.8, top + 0.045), (0.8, 0), (-0.02, 0)]
        face.polygon(turf, mix(rgb("6c9a58"), light.haze, haziness))


def _stratum(face: Brush, random: Generator, rock: np.ndarray, level: float) -> None:
    x = np.linspace(-0.02, 0.8, 22)
    # The strata dip the same way on both sides, so that only the layout differs.
    y = level - 0.22 * face.flip * x + random.uniform(-0.007, 0.007, len(x))
    seam = np.column_stack([x, y])
    face.polygon([*seam, (0.8, 1.4), (-0.02, 1.4)], darker(rock, random.uniform(0, 0.2)))
    dark_rock = darker(rock, 0.36)
    face.line(seam, dark_rock, 0.003)
    for crack in seam[random.integers(0, len(seam), 6)]:
        face.line([crack, np.add(crack, (0.006, 0.04))], dark_rock, 0.003)


LANDSCAPES: dict[str, Callable[[Brush, Generator, Sky], Spot]] = {
    "coast": coast,
    "mountains": mountains,
    "fields": fields,
    "forest": forest,
    "cliff left": partial(cliff, on_left=True),
    "cliff right": partial(cliff, on_left=False),
}
