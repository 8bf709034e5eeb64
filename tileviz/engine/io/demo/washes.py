"""Soft backgrounds: smooth random fields, and colours for their levels."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.random import Generator

from tileviz.engine.io.demo.brush import rgb


def billows(random: Generator, size: tuple[int, int], across: int) -> np.ndarray:
    """Return a smooth field of that width and height, of spread near 1, with about `across` knots a row."""
    width, height = size
    knots = random.standard_normal((round(across * height / width) + 1, across + 1), np.float32)
    return cv2.resize(knots, size, interpolation=cv2.INTER_CUBIC)


def coloured(levels: np.ndarray, stops: Mapping[float, str]) -> np.ndarray:
    """Return RGB pixels for levels from -1 to 1. `stops` gives the colours at some levels, lowest first."""
    steps = np.linspace(-1, 1, 256)
    colours = np.array([rgb(code) for code in stops.values()])
    ramp = np.column_stack([np.interp(steps, list(stops), channel) for channel in colours.T])
    places = np.clip((levels + 1) * 127.5, 0, 255).astype(np.uint8)
    return cv2.applyColorMap(places, ramp.astype(np.uint8).reshape(256, 1, 3))
