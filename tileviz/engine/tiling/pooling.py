"""Sum words into a mask's tiles, class by class: as they are, and in copies altered at random."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.tiling.edges import HARD, tile_weights
from tileviz.engine.tiling.fitness import TileCounts
from tileviz.engine.tiling.mask import RASTER, Mask

#: A right shift by this many bits divides by `POSITIONS`.
_POSITION_BITS = POSITIONS.bit_length() - 1


def tile_histograms(codes: Codes, mask: Mask, words: int, softness: float = HARD) -> np.ndarray:
    """Return one sample's word counts, as (tiles, words) float32."""
    if softness:
        return spread_counts(codes, tile_weights(mask, softness), words).T
    tiles = mask.raster.take(codes.pixels(RASTER, RASTER)).astype(np.intp)
    counts = np.bincount(tiles * words + codes.words, codes.weights, minlength=len(mask) * words)
    return counts.astype(np.float32).reshape(len(mask), words)


def spread_counts(codes: Codes, weights: np.ndarray, words: int) -> np.ndarray:
    """Return one sample's word counts, as (words, parts) float32, under soft `weights`, (cells, parts)."""
    counts = np.zeros((words, weights.shape[1]), np.float32)
    _spread(codes.xy, codes.words, codes.mass, weights, counts)
    return counts


def _spread(
    xy: np.ndarray, words: np.ndarray, mass: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    from tileviz.engine.tiling.spreading import spread_words  # numba is slow to import.

    spread_words(xy, words, mass.astype(np.float32, copy=False), weights, counts)


class TilePool:
    """Running sums of words by class and tile, for the data as it is or for several `copies` of it.

    In a copy each sample is shifted at random, wrapping around, which keeps its words but not their
    place. With `resample` it stays put, but counts a random number of times: the Bayesian bootstrap,
    in which no class can vanish. Samples of one group share their shift, or their number of times.

    After the classes' rows comes a correction, which makes all the rows add up to the total. It is touched
    only by samples that have no class or several, so the usual sample is added just once.
    """

    def __init__(
        self,
        mask: Mask,
        classes: int,
        words: int,
        copies: int = 0,
        resample: bool = False,
        softness: float = HARD,
    ) -> None:
        self._raster = mask.raster
        self._weights = tile_weights(mask, softness) if softness else None
        self._areas = mask.areas
        self._copies = max(copies, 1)
        self._shift = copies > 0 and not resample
        self._resample = resample
        self._correction_row = classes
        self._sums = np.zeros((self._copies, classes + 1, words, len(mask)), np.float32)
        self._sizes = np.zeros((self._copies, classes + 1))
        self._random = np.random.default_rng(0)
        self._draws: dict[int, np.ndarray] = {}

    def add(
        self,
        xy: np.ndarray,
        words: np.ndarray,
        mass: np.ndarray,
        labels: Sequence[int],
        group: int | None = None,
    ) -> None:
        """Add one sample of these classes. `xy`, `words` and `mass` are as in `Codes`."""
        shifts = self._drawn_for(group) if self._shift else None
        repeats = self._drawn_for(group) if self._resample else np.ones(self._copies)
        rows = self._rows(labels)
        for copy, repeat in enumerate(repeats.tolist()):
            # The sum of two uint16 wraps around, as the shift should.
            places = xy if shifts is None else xy + np.tile(shifts[copy], (len(xy), 1))
            for row, times in rows:
                weight = repeat * times
                self._add_points(places, words, mass * weight, self._sums[copy, row])
                self._sizes[copy, row] += weight

    def _add_points(self, xy: np.ndarray, words: np.ndarray, mass: np.ndarray, sums: np.ndarray) -> None:
        """Add points to `sums`, which are (words, tiles)."""
        if self._weights is not None:
            _spread(xy, words, mass, self._weights, sums)
            return
        column, row = (xy.T.astype(np.int32, order="C") * RASTER) >> _POSITION_BITS
        tiles = self._raster.take(row * RASTER + column)
        np.add.at(sums.reshape(-1), words.astype(np.intp) * len(self._areas) + tiles, mass)

    def add_histograms(self, histograms: np.ndarray, labels: Sequence[int]) -> None:
        """Add one sample as it is, from its `tile_histograms`."""
        for row, times in self._rows(labels):
            self._sums[:, row] += times * histograms.T
            self._sizes[:, row] += times

    def _rows(self, labels: Sequence[int]) -> list[tuple[int, int]]:
        """Return the rows that a sample of these classes is added to, and how many times to each."""
        rows = [(label, 1) for label in labels]
        if len(labels) != 1:
            rows.append((self._correction_row, 1 - len(labels)))
        return rows

    def counts(self) -> list[TileCounts]:
        """Return the counts of each copy, or a list of one for the data as it is."""
        classes = slice(self._correction_row)
        by_tile = (np.ascontiguousarray(sums.transpose(0, 2, 1)) for sums in self._sums)
        return [
            TileCounts(sums[classes], sums.sum(axis=0), sizes[classes], sizes.sum(), self._areas)
            for sums, sizes in zip(by_tile, self._sizes, strict=True)
        ]

    def _drawn_for(self, group: int | None) -> np.ndarray:
        """Return a group's shift in each copy, (copies, 2), or else how many times it counts, (copies,)."""
        if group in self._draws:
            return self._draws[group]
        drawn: np.ndarray
        if self._shift:
            drawn = self._random.integers(0, POSITIONS, (self._copies, 2)).astype(np.uint16)
        else:
            drawn = self._random.exponential(size=self._copies)
        if group is not None:
            self._draws[group] = drawn
        return drawn
