"""The range of stored values that each channel of a dataset uses.

Pictures that are each stretched alone cannot be compared: the noise of an empty field becomes as bright as
the objects of a full one. So all the pictures of a dataset share one `Levels`.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.shapes import Area

#: The names of the channels of a colour picture.
COLOURS = ("Red", "Green", "Blue")
#: A picture's extremes are noted in each cell of a grid with this many cells a side.
GRID = 12

#: Among at least this many pictures, one alone can widen a range only by this factor. It may show dust.
_ENOUGH_PICTURES = 8
_MOST_WIDENING = 2
#: Colours share one range, which keeps their hues, unless it is over this many times one's own.
_MOST_COLOUR_CAST = 4


class Range(NamedTuple):
    """The stored values that stand for black and for white."""

    low: float
    high: float


@dataclass(frozen=True)
class Levels:
    """A `Range` for each of the `channels`, as it follows from the `extremes` of some of the pictures.

    `extremes` are the bytes of an array (pictures, GRID, GRID, channels, 2): the low and the high value in
    each cell, or NaN. They are kept so that any area can be ignored later without reading a file again.
    """

    channels: tuple[str, ...]
    extremes: bytes = field(repr=False)

    @classmethod
    def of(cls, channels: tuple[str, ...], extremes: Sequence[np.ndarray]) -> "Levels":
        return cls(channels, np.asarray(extremes, "<f4").tobytes())

    @cached_property
    def digest(self) -> str:
        """A short name, for the keys of caches."""
        return hashlib.sha256(self.extremes + bytes([self.channels == COLOURS])).hexdigest()[:16]

    @property
    def is_whole(self) -> bool:
        """Whether `extremes` has the length of some number of pictures."""
        return bool(self.extremes) and not len(self.extremes) % (GRID * GRID * len(self.channels) * 2 * 4)

    @property
    def cells(self) -> np.ndarray:
        return np.frombuffer(self.extremes, "<f4").reshape(-1, GRID, GRID, len(self.channels), 2)

    def ranges(self, ignored: tuple[Area, ...] = ()) -> tuple[Range, ...]:
        """Return the range of each channel. It owes nothing to the pixels in the `ignored` areas."""
        ranges = self.separate_ranges(ignored)
        if self.channels != COLOURS:
            return ranges
        shared = Range(min(low for low, _ in ranges), max(high for _, high in ranges))
        narrowest = min(high - low for low, high in ranges)
        return (
            (shared,) * len(COLOURS) if shared.high - shared.low <= _MOST_COLOUR_CAST * narrowest else ranges
        )

    def separate_ranges(self, ignored: tuple[Area, ...] = ()) -> tuple[Range, ...]:
        """Return the range that each channel itself uses, even if it is a colour."""
        return _ranges(self, ignored)


@lru_cache(maxsize=32)
def _ranges(levels: Levels, ignored: tuple[Area, ...]) -> tuple[Range, ...]:
    heeded = np.ones((GRID, GRID), bool)
    for x0, y0, x1, y1 in ignored:
        heeded[int(y0 * GRID) : math.ceil(y1 * GRID), int(x0 * GRID) : math.ceil(x1 * GRID)] = False
    cells = (
        levels.cells[:, heeded]
        if heeded.any()
        else levels.cells.reshape(-1, GRID**2, len(levels.channels), 2)
    )
    lows = np.fmin.reduce(cells[..., 0], axis=1)
    highs = np.fmax.reduce(cells[..., 1], axis=1)
    return tuple(map(_pooled, lows.T, highs.T))


def _pooled(lows: np.ndarray, highs: np.ndarray) -> Range:
    """Return the range of one channel from its low and its high value in each picture."""
    lows = np.sort(lows[~np.isnan(lows)]).tolist()
    highs = np.sort(highs[~np.isnan(highs)]).tolist()
    if not len(lows):
        return Range(0, 1)
    low, high = lows[0], highs[-1]
    if len(lows) >= _ENOUGH_PICTURES and lows[1] < highs[-2]:
        reach = _MOST_WIDENING * (highs[-2] - lows[1])
        low = max(low, highs[-2] - reach)
        high = min(high, lows[1] + reach)
    return Range(low, high if low < high else low + 1)
