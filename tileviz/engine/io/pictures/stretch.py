"""Bring pictures of more than 8 bits, or of more than three bands, down to 8-bit RGB."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.shapes import Area
from tileviz.engine.io.pictures.memory import strips

#: These percentiles become black and white, which sets a few hot or dead pixels aside.
_PERCENTILES = (0.1, 99.9)
#: The percentiles of a larger picture are taken from about this many values, evenly spread.
_MOST_VALUES = 4_000_000
#: Programs mark missing values with the largest float, often without saying so.
_LARGEST_MEASUREMENT = 1e37
_WHITE = 255


class Deep(NamedTuple):
    """A picture's values as its file holds them.

    `values` is (height, width, bands), and `alpha` is (height, width). `no_data` marks missing values, as
    NaN always does.
    """

    values: np.ndarray
    alpha: np.ndarray | None = None
    no_data: float | None = None

    def rows(self, rows: slice) -> "Deep":
        alpha = None if self.alpha is None else self.alpha[rows]
        return Deep(self.values[rows], alpha, self.no_data)

    def band(self, band: int) -> "Deep":
        return self._replace(values=self.values[..., band : band + 1])

    def floats(self) -> np.ndarray:
        """Return a copy of the values, with NaN for those that are missing or wholly transparent."""
        floats = self.values.astype(np.result_type(self.values.dtype, np.float32))
        if self.values.dtype.kind == "f":
            floats[np.abs(floats) > _LARGEST_MEASUREMENT] = np.nan
        if self.no_data is not None and abs(self.no_data) <= _LARGEST_MEASUREMENT:
            floats[self.values == self.no_data] = np.nan
        if self.alpha is not None:
            floats[self.alpha == 0] = np.nan
        return floats


class _Range(NamedTuple):
    black: float
    white: float


def with_alpha_apart(pixels: np.ndarray) -> Deep:
    """Return grey or RGB pixels, with or without a last channel of alpha, as a `Deep`."""
    pixels = np.atleast_3d(pixels)
    has_alpha = pixels.shape[-1] in (2, 4)
    return Deep(pixels[..., :-1], pixels[..., -1]) if has_alpha else Deep(pixels)


def stretch(picture: Deep, ignored: tuple[Area, ...] = ()) -> np.ndarray:
    """Return a grey or RGB picture as uint8 RGB, over the range that it uses outside the `ignored` areas.

    The three colours share one range, so hues are kept. Missing values are black and transparency is white.
    """
    height, width, _ = picture.values.shape
    used = _used_range(picture, ignored)
    if used.black == used.white:  # A flat picture is black only if it is zero or less.
        used = _Range(min(used.black, 0), max(used.white, 1))

    rgb = np.empty((height, width, 3), np.uint8)
    for rows in strips(height, width):
        rgb[rows] = _levels(picture.rows(rows), used) + 0.5
    if picture.alpha is not None:
        _lay_over_white(rgb, picture.alpha)
    return rgb


def composite(bands: Sequence[Deep], ignored: tuple[Area, ...] = ()) -> np.ndarray:
    """Return separate measurements of one scene as uint8 RGB, each over the range that it uses.

    Two bands are magenta and green. Of three or more, the first third is averaged into red, the next into
    green and the last into blue, so that every band counts. A flat band is black.
    """
    height, width, _ = bands[0].values.shape
    ranges = [_used_range(band, ignored) for band in bands]
    numbers = [0, 1, 0] if len(bands) == 2 else list(range(len(bands)))
    bands_of_colours = np.array_split(numbers, 3)

    rgb = np.empty((height, width, 3), np.uint8)
    for rows in strips(height, width):
        for colour, own_bands in enumerate(bands_of_colours):
            total = np.zeros(1, np.float32)
            for band in own_bands:
                total = total + _levels(bands[band].rows(rows), ranges[band])
            rgb[rows, :, colour : colour + 1] = total / len(own_bands) + 0.5
    return rgb


def _without(picture: Deep, areas: tuple[Area, ...]) -> Deep:
    """Return the picture with the values in these areas missing."""
    height, width, _ = picture.values.shape
    shown = np.ones((height, width), bool) if picture.alpha is None else picture.alpha != 0
    for x0, y0, x1, y1 in areas:
        shown[int(y0 * height) : math.ceil(y1 * height), int(x0 * width) : math.ceil(x1 * width)] = False
    return picture._replace(alpha=shown)


def _used_range(picture: Deep, ignored: tuple[Area, ...]) -> _Range:
    if picture.values.dtype == np.uint8:
        return _Range(0, _WHITE)
    if ignored:
        picture = _without(picture, ignored)
    row_step = 1 + picture.values.size // _MOST_VALUES
    sampled = picture.rows(slice(None, None, row_step)).floats()
    sampled = sampled[~np.isnan(sampled)]
    if len(sampled):
        black, white = np.percentile(sampled, _PERCENTILES)
        if black < white:
            return _Range(black, white)
    return _whole_range(picture)  # Nearly all of it is one value, so the few others are the picture.


def _whole_range(picture: Deep) -> _Range:
    extremes = []
    for rows in strips(*picture.values.shape[:2]):
        values = picture.rows(rows).floats()
        values = values[~np.isnan(values)]
        if len(values):
            extremes += [float(values.min()), float(values.max())]
    return _Range(min(extremes, default=0), max(extremes, default=0))


def _levels(picture: Deep, used: _Range) -> np.ndarray:
    """Return the values as floats from 0 to 255."""
    gain = _WHITE / (used.white - used.black) if used.black < used.white else 0
    levels = (picture.floats() - used.black) * gain
    return np.nan_to_num(levels, copy=False).clip(0, _WHITE)


def _lay_over_white(rgb: np.ndarray, alpha: np.ndarray) -> None:
    """Blend `rgb` with white, in place. A 12-bit camera's alpha may end at 4,095, as its colours do."""
    if alpha.dtype.kind == "f":
        opaque = max(float(np.nanmax(alpha)), 1)
    else:
        opaque = 2 ** max(int(alpha.max()).bit_length(), 8) - 1
    for rows in strips(*alpha.shape):
        cover = np.nan_to_num(alpha[rows, :, None].astype(np.float32) / opaque).clip(0, 1)
        rgb[rows] = rgb[rows] * cover + _WHITE * (1 - cover) + 0.5
