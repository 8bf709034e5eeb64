"""The sample's landscapes, on a canvas 1.5 wide and 1 high. All of them share the same skies."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import Brush, darker, mix, rgb

WIDTH = 1.5
_X = np.linspace(-0.01, WIDTH + 0.01, 129)


class Sky(NamedTuple):
    top: np.ndarray
    haze: np.ndarray
    water: np.ndarray


class Spot(NamedTuple):
    """What can stand in a landscape, and the range of x for it."""

    thing: str
    left: float = 0.3
    right: float = 1.2


SKIES = [
    Sky(*map(rgb, codes))
    for codes in (
        ("6670b0", "fbcfa0", "4c5a92"),
        ("4f9fd6", "e6f3f2", "2c7aa6"),
        ("6db3b2", "f4ebcb", "347c8a"),
        ("8a6fae", "fbbfa6", "565490"),
    )
]


def sky(brush: Brush, random: Generator, light: Sky) -> None:
    height, width = brush.pixels.shape[:2]
    share = np.clip(np.linspace(0, 1.9, height), 0, 1)[:, None, None]
    brush.pixels[:] = np.repeat(
        (light.top + (light.haze - light.top) * share).astype(np.uint8), width, axis=1
    )
    brush.disc(random.uniform(0.15, 1.35), random.uniform(0.1, 0.26), 0.058, rgb("fff8dc"))
    clouds = np.zeros((height // 4, width // 4), np.float32)
    for x, y in random.uniform((0, 0.04), (1, 0.34), (3, 2)):
        for dx, dy, long, thick in random.uniform(
            (-0.08, -0.03, 0.04, 0.008), (0.08, 0.03, 0.13, 0.02), (4, 4)
        ):
            centre, axes = (
                (np.array([(x + dx, y + dy), (long, thick)]) * clouds.shape[::-1]).astype(int).tolist()
            )
            cv2.ellipse(clouds, centre, axes, 0, 0, 360, random.uniform(0.2, 0.42), cv2.FILLED)
    alpha = cv2.resize(cv2.GaussianBlur(clouds, (0, 0), 3, sigmaY=1.2), (width, height))
    brush.pixels[:] = cv2.blendLinear(np.full_like(brush.pixels, 255), brush.pixels, alpha, 1 - alpha)


def _ridge(random: Generator, level: float, height: float, peaks: int = 5) -> np.ndarray:
    """A jagged skyline."""
    y = np.full(len(_X), level)
    for octave in range(4):
        knots = peaks * 2**octave + 1
        y += np.interp(_X, np.linspace(0, WIDTH, knots), random.uniform(-height, height, knots)) / 2.1**octave
    return y


def _below(y: np.ndarray) -> list[tuple[float, float]]:
    return [*zip(_X, y, strict=True), (_X[-1], 1.01), (_X[0], 1.01)]


def _swell(random: Generator, level: float, height: float) -> np.ndarray:
    return level + height * np.sin(_X * random.uniform(2, 4) + random.uniform(0, 7))


def coast(brush: Brush, random: Generator, light: Sky) -> Spot:
    horizon = random.uniform(0.5, 0.56)
    brush.polygon(_below(_ridge(random, horizon - 0.035, 0.025)), mix(light.haze, light.water, 0.3))
    for near in np.linspace(0, 1, 24, endpoint=False):
        colour = mix(mix(light.water, light.haze, 0.16), darker(light.water, 0.12), near)
        brush.box(-0.01, horizon + near * (1 - horizon), 1.51, 1.01, colour)
    for x, near, length, shine in random.uniform((-0.05, 0.02, 0.3, -0.25), (1.5, 1, 1, 0.55), (620, 4)):
        y = horizon + (1 - horizon) * near**1.25
        colour = mix(light.water, light.haze, shine) if shine > 0 else darker(light.water, -shine)
        brush.line([(x, y), (x + length * (0.025 + 0.06 * near), y)], colour, 0.001 + 0.003 * near)
    return Spot("boat")


def mountains(brush: Brush, random: Generator, light: Sky) -> Spot:
    for layer, level in enumerate((0.34, 0.46, 0.57, 0.68)):
        colour = mix(light.haze, rgb("33555e"), 0.2 + 0.22 * layer)
        y = _ridge(random, level, 0.11 - 0.018 * layer, 6)
        with brush.inside(_below(y), colour) as slope:
            for peak in np.flatnonzero((y[1:-1] < y[:-2]) & (y[1:-1] < y[2:]))[::2] + 1:
                x, drop = _X[peak], random.uniform(0.09, 0.2)
                crease = [(x, y[peak]), (x - 0.012, y[peak] + 0.4 * drop), (x + 0.5 * drop, y[peak] + drop)]
                slope.polygon([*crease, (x + 0.28 * drop, y[peak] + 0.3 * drop)], darker(colour, 0.12))
    brush.polygon(_below(_swell(random, 0.8, 0.012)), rgb("5f8f62"))
    brush.polygon(_below(_swell(random, 0.9, 0.02)), rgb("527f58"))
    return Spot("house")


def fields(brush: Brush, random: Generator, light: Sky) -> Spot:
    crops = random.permutation([rgb(code) for code in ("a3b06a", "dab662", "86a55e", "cfa24e")])
    for layer, crop in enumerate(crops):
        colour = mix(crop, light.haze, 0.36 - 0.12 * layer)
        level = 0.5 + 0.11 * layer
        vanishing = random.uniform(-0.3, 1.8)
        with brush.inside(_below(_swell(random, level, 0.035)), colour) as field:
            for x in np.arange(-4, 5.5, 0.055 + 0.02 * layer):
                field.line(
                    [(vanishing, level - 0.5), (x, level + 0.45)], darker(colour, 0.2), 0.003 + 0.002 * layer
                )
    return Spot("house")


def _pine(brush: Brush, colour: np.ndarray) -> None:
    brush.box(-0.012, -0.1, 0.012, 0, darker(colour, 0.3))
    tiers = np.linspace(0.08, 1, 12)
    side = np.array([(0.17 * t**0.85 * reach, -1 + 0.92 * t) for t in tiers for reach in (1, 0.62)])
    brush.polygon([(0, -1), *side, *(side[::-1] * (-1, 1))], colour)
    brush.polygon([(0, -1), *side, (0, -0.08)], darker(colour, 0.16))


def forest(brush: Brush, random: Generator, light: Sky) -> Spot:
    brush.polygon(_below(_ridge(random, 0.5, 0.05)), mix(light.haze, light.water, 0.28))
    brush.polygon(_below(_swell(random, 0.7, 0.01)), rgb("93b07c"))
    for depth, reach in enumerate((0.44, 0.33, 0.2)):
        colour = mix(rgb("1f473f"), light.haze, 0.36 - 0.17 * depth)
        for inward in np.linspace(reach, 0, 5 - depth):
            for x in (inward, WIDTH - inward):
                height = random.uniform(0.52, 0.68) + 0.15 * depth
                _pine(brush.at(x + random.uniform(-0.03, 0.03), 0.78 + 0.14 * depth, height), colour)
    return Spot("house", 0.68, 0.82)


def cliff(brush: Brush, random: Generator, light: Sky, on_left: bool) -> Spot:
    coast(brush, random, light)
    side = brush if on_left else brush.at(WIDTH, 0, 1, flip=-1)
    for reach, top, haze in ((0.56, 0.36, 0.3), (0.4, 0.2, 0)):
        top += random.uniform(-0.04, 0.04)
        y = np.linspace(top, 1.02, 15)
        x = reach + 0.14 * (y - top) + random.uniform(-0.022, 0.022, len(y))
        rock = mix(rgb("b0704e"), light.haze, haze)
        with side.inside([(-0.01, top - 0.04), *zip(x, y, strict=True), (-0.01, 1.02)], rock) as face:
            across = np.linspace(-0.02, 0.8, 22)
            for level in np.arange(top - 0.2, 1.2, 0.045):
                # The strata dip the same way on both sides, so that only the layout differs.
                dip = level - 0.22 * side.flip * across + random.uniform(-0.007, 0.007, len(across))
                seam = np.column_stack([across, dip])
                face.polygon([*seam, (0.8, 1.4), (-0.02, 1.4)], darker(rock, random.uniform(0, 0.2)))
                face.line(seam, darker(rock, 0.36), 0.003)
                for crack in seam[random.integers(0, len(seam), 6)]:
                    face.line([crack, np.add(crack, (0.006, 0.04))], darker(rock, 0.36), 0.003)
            turf = [(-0.02, top + 0.01), (0.8, top + 0.045), (0.8, 0), (-0.02, 0)]
            face.polygon(turf, mix(rgb("6c9a58"), light.haze, haze))
    return Spot("boat", 0.95, 1.22) if on_left else Spot("boat", 0.28, 0.55)


LANDSCAPES: dict[str, Callable[[Brush, Generator, Sky], Spot]] = {
    "coast": coast,
    "mountains": mountains,
    "fields": fields,
    "forest": forest,
    "cliff left": partial(cliff, on_left=True),
    "cliff right": partial(cliff, on_left=False),
}
