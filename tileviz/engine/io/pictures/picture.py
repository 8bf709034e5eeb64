"""A picture's pixels as they are stored: their depth, channels and pixel size."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.levels import COLOURS, Range
from tileviz.engine.io.pictures.turns import Turn

#: Programs mark missing values with the largest float, often without saying so.
_LARGEST_MEASUREMENT = 1e37
#: The range of every channel of 8 bits.
EIGHT_BITS = Range(0, 255)


class Picture(NamedTuple):
    """`pixels` are (height, width, channels), in the type that the file holds.

    `channels` has their names. An ordinary picture, which is grey or colour of at most 8 bits, has no names,
    and its pixels are uint8 RGB. `alpha` is (height, width), and is not a channel. `no_data` marks missing
    values, as NaN always does. `pixel_size` is the side of a pixel in micrometres.
    """

    pixels: np.ndarray
    channels: tuple[str, ...] = ()
    alpha: np.ndarray | None = None
    no_data: float | None = None
    pixel_size: float | None = None

    def part(self, rows: slice, columns: slice = slice(None)) -> "Picture":
        """Return a rectangle of the picture, without copying it."""
        alpha = None if self.alpha is None else self.alpha[rows, columns]
        return self._replace(pixels=self.pixels[rows, columns], alpha=alpha)

    def channel(self, number: int) -> "Picture":
        own = slice(number, number + 1)
        return self._replace(pixels=self.pixels[..., own], channels=self.channels[own])

    def turned(self, turn: Turn) -> "Picture":
        alpha = None if self.alpha is None else turn.view(self.alpha)
        return self._replace(pixels=turn.view(self.pixels), alpha=alpha)

    def floats(self) -> np.ndarray:
        """Return a copy of the values, with NaN for those that are missing or wholly transparent."""
        floats = self.pixels.astype(np.result_type(self.pixels.dtype, np.float32), order="C")
        if self.pixels.dtype.kind == "f":
            floats[np.abs(floats) > _LARGEST_MEASUREMENT] = np.nan
        if self.no_data is not None and abs(self.no_data) <= _LARGEST_MEASUREMENT:
            floats[self.pixels == self.no_data] = np.nan
        if self.alpha is not None:
            floats[self.alpha == 0] = np.nan
        return floats

    def scaled(self, ranges: Sequence[Range] = (EIGHT_BITS,)) -> np.ndarray:
        """Return the values as float32 in which each channel's range is 0 to 1. Nothing is clipped.

        Missing values are 0, and so is a channel whose range is empty.
        """
        values = self.floats()
        values -= np.array([low for low, _ in ranges], values.dtype)
        values *= np.array([1 / (high - low) if low < high else 0 for low, high in ranges], values.dtype)
        values[np.isnan(values)] = 0
        return values.astype(np.float32, copy=False)


def numbered_channels(count: int) -> tuple[str, ...]:
    return tuple(f"Channel {number + 1}" for number in range(count))


def grey_or_colour(count: int) -> tuple[str, ...]:
    return COLOURS if count == len(COLOURS) else numbered_channels(count)


def with_alpha_apart(pixels: np.ndarray) -> Picture:
    """Return deep grey or RGB pixels, with or without a last channel of alpha, as a `Picture`."""
    pixels = np.atleast_3d(pixels)
    if pixels.shape[-1] in (2, 4):
        return Picture(pixels[..., :-1], grey_or_colour(pixels.shape[-1] - 1), pixels[..., -1])
    return Picture(pixels, grey_or_colour(pixels.shape[-1]))
