"""Sum words into a mask's tiles, class by class: as they are, and in copies altered at random."""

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
    repeats: np.ndarray,
) -> None:
    side = len(raster)
    for copy in range(len(shifts)):
        for point in range(len(words)):
            x = ((xy[point, 0] + shifts[copy, 0]) & 0xFFFF) * side >> 16
            y = ((xy[point, 1] + shifts[copy, 1]) & 0xFFFF) * side >> 16
            tile = raster[y, x]
            for row in rows:
                out[copy, row, tile, words[point]] += mass[point] * repeats[copy]


class TilePool:
    """Running sums for the data as it is, or for several `copies` of it.

    In a copy each sample is shifted at random, wrapping around, which keeps its words but not their
    place. With `resample` it stays put, but counts a random number of times: the Bayesian bootstrap,
    in which no class can vanish.
    """

    def __init__(self, mask: Mask, classes: int, words: int, copies: int = 0, resample: bool = False) -> None:
        self._raster, self._shift, self._resample = mask.raster, bool(copies) and not resample, resample
        self._sums = np.zeros((copies or 1, classes + 1, len(mask), words), np.float32)
        self._sizes = np.zeros(self._sums.shape[:2])
        self._random = np.random.default_rng(0)

    def add(self, xy: np.ndarray, words: np.ndarray, mass: np.ndarray, labels: Sequence[int]) -> None:
        """One sample: `xy` (points, 2) in 65,536ths of the frame, and each point's word and weight."""
        rows, copies = np.array([*labels, self._sizes.shape[1] - 1]), len(self._sums)
        shifts = (
            self._random.integers(0, 2**16, (copies, 2)) if self._shift else np.zeros((copies, 2), np.int64)
        )
        repeats = self._random.exponential(size=copies) if self._resample else np.ones(copies)
        _add(self._sums, rows, self._raster, xy, words, mass, shifts, repeats.astype(np.float32))
        self._sizes[:, rows] += repeats[:, None]

    def counts(self) -> list[TileCounts]:
        return [
            TileCounts(sums[:-1], sums[-1], sizes[:-1], sizes[-1])
            for sums, sizes in zip(self._sums, self._sizes, strict=True)
        ]
