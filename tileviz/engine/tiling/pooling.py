"""Sum words into a mask's tiles, class by class, as they lie and with their positions destroyed."""

from collections.abc import Sequence

import numba
import numpy as np

from tileviz.engine.tiling.fitness import TileCounts
from tileviz.engine.tiling.mask import Mask


@numba.njit(nogil=True, cache=True)
def _add(
    out: np.ndarray,
    rows: np.ndarray,
    raster: np.ndarray,
    xy: np.ndarray,
    words: np.ndarray,
    mass: np.ndarray,
    shifts: np.ndarray,
) -> None:
    side = len(raster)
    for copy in range(len(shifts)):
        for point in range(len(words)):
            x = ((xy[point, 0] + shifts[copy, 0]) & 0xFFFF) * side >> 16
            y = ((xy[point, 1] + shifts[copy, 1]) & 0xFFFF) * side >> 16
            tile = raster[y, x]
            for row in rows:
                out[copy, row, tile, words[point]] += mass[point]


class TilePool:
    """Running sums for the real data and for `shuffles` copies in which each sample is shifted at random.

    A shift wraps around, so it keeps a sample's words and most of their neighbours but not their place.
    """

    def __init__(self, mask: Mask, classes: int, words: int, shuffles: int = 0) -> None:
        self._raster = mask.raster
        self._sums = np.zeros((1 + shuffles, classes + 1, len(mask), words), np.float32)
        self._sizes = np.zeros(classes + 1, np.int64)
        self._random = np.random.default_rng(0)

    def add(self, xy: np.ndarray, words: np.ndarray, mass: np.ndarray, labels: Sequence[int]) -> None:
        """One sample: `xy` (points, 2) in 65,536ths of the frame, and each one's word and weight."""
        rows = np.array([*labels, len(self._sizes) - 1])
        shifts = self._random.integers(0, 2**16, (len(self._sums), 2))
        shifts[0] = 0
        _add(self._sums, rows, self._raster, xy, words, mass, shifts)
        self._sizes[rows] += 1

    def counts(self) -> list[TileCounts]:
        """The real counts, then the shifted ones, for classes that have both samples and a rest."""
        samples = int(self._sizes[-1])
        usable = np.flatnonzero((self._sizes > 0) & (self._sizes < samples))
        return [TileCounts(sums[usable], sums[-1], self._sizes[usable], samples) for sums in self._sums]
