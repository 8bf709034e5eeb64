"""Bring pictures of more than 8 bits, or of separate channels, down to 8-bit RGB."""

import math
from collections.abc import Sequence

import numpy as np

from tileviz.engine.dataset.levels import COLOURS, Range
from tileviz.engine.dataset.shapes import Area
from tileviz.engine.io.pictures.memory import strips
from tileviz.engine.io.pictures.picture import EIGHT_BITS, Picture

#: In a picture that is stretched alone, these percentiles become black and white.
_PERCENTILES = (0.1, 99.9)
#: The percentiles of a larger picture are taken from about this many values, evenly spread.
_MOST_VALUES = 4_000_000
_WHITE = 255


def channel_colours(count: int) -> np.ndarray:
    """Return how much red, green and blue each of so many channels adds to a composite, as (count, 3).

    One channel is grey, and two are magenta and green. Of three or more, the first third is averaged into
    red, the next into green and the last into blue, so that every channel counts.
    """
    if count <= 2:
        return np.array([(1, 1, 1)] if count == 1 else [(1, 0, 1), (0, 1, 0)], np.float32)
    colours = np.zeros((count, 3), np.float32)
    for colour, own in enumerate(np.array_split(np.arange(count), 3)):
        colours[own, colour] = 1 / len(own)
    return colours


def composite(picture: Picture, ranges: Sequence[Range], colours: np.ndarray | None = None) -> np.ndarray:
    """Return a picture as uint8 RGB, with each channel over its range and in its colour.

    Missing values are black and transparency is white.
    """
    height, width, count = picture.pixels.shape
    colours = _WHITE * (channel_colours(count) if colours is None else colours)
    rgb = np.empty((height, width, 3), np.uint8)
    for rows in strips(height, width * max(count, 3)):
        shares = picture.part(rows).scaled(ranges)
        mixed = np.dot(shares.clip(0, 1, out=shares).reshape(-1, count), colours)
        mixed += 0.5
        rgb[rows] = mixed.clip(0, _WHITE, out=mixed).reshape(-1, width, 3)
    if picture.alpha is not None:
        _lay_over_white(rgb, picture.alpha)
    return rgb


def own_ranges(picture: Picture, ignored: tuple[Area, ...] = ()) -> list[Range]:
    """Return the ranges that a picture of no dataset uses outside the `ignored` areas.

    The three colours share one range, so hues are kept. A flat channel among others is black.
    """
    count = picture.pixels.shape[-1]
    if picture.pixels.dtype == np.uint8:
        return [EIGHT_BITS] * count
    if ignored:
        picture = _without(picture, ignored)
    if count > 1 and picture.channels != COLOURS:
        return [_used_range(picture.channel(number)) for number in range(count)]
    used = _used_range(picture)
    if used.low == used.high:  # A flat picture is black only if it is zero or less.
        used = Range(min(used.low, 0), max(used.high, 1))
    return [used] * count


def _without(picture: Picture, areas: tuple[Area, ...]) -> Picture:
    """Return the picture with the values in these areas missing."""
    height, width, _ = picture.pixels.shape
    shown = np.ones((height, width), bool) if picture.alpha is None else picture.alpha != 0
    for x0, y0, x1, y1 in areas:
        shown[int(y0 * height) : math.ceil(y1 * height), int(x0 * width) : math.ceil(x1 * width)] = False
    return picture._replace(alpha=shown)


def _used_range(picture: Picture) -> Range:
    row_step = 1 + picture.pixels.size // _MOST_VALUES
    sampled = picture.part(slice(None, None, row_step)).floats()
    sampled = sampled[~np.isnan(sampled)]
    if len(sampled):
        low, high = np.percentile(sampled, _PERCENTILES)
        if low < high:
            return Range(low, high)
    return _whole_range(picture)  # Nearly all of it is one value, so the few others are the picture.


def _whole_range(picture: Picture) -> Range:
    extremes = []
    for rows in strips(*picture.pixels.shape[:2]):
        values = picture.part(rows).floats()
        values = values[~np.isnan(values)]
        if len(values):
            extremes += [float(values.min()), float(values.max())]
    return Range(min(extremes, default=0), max(extremes, default=0))


def _lay_over_white(rgb: np.ndarray, alpha: np.ndarray) -> None:
    """Blend `rgb` with white, in place."""
    full = opaque(alpha)
    for rows in strips(*alpha.shape):
        cover = np.nan_to_num(alpha[rows, :, None].astype(np.float32) / full).clip(0, 1)
        rgb[rows] = rgb[rows] * cover + _WHITE * (1 - cover) + 0.5


def opaque(alpha: np.ndarray) -> float:
    """Return the value that hides all behind it. A 12-bit camera's may be 4,095, as its colours end there."""
    if alpha.dtype.kind == "f":
        return max(float(np.nanmax(alpha)), 1)
    return float(2 ** max(int(alpha.max()).bit_length(), 8) - 1)
