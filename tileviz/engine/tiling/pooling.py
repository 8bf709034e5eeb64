"""Sum words into a mask's tiles, class by class: as they are, and in copies altered at random."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.tiling.fitness import TileCounts
from tileviz.engine.tiling.mask import RASTER, Mask


def tile_histograms(codes: Codes, mask: Mask, words: int) -> np.ndarray:
    """One sample's counts, (tiles, words) float32."""
    places = mask.raster.take(codes.pixels(RASTER, RASTER)).astype(np.intp) * words + codes.words
    return np.bincount(places, codes.weights, len(mask) * words).astype(np.float32).reshape(len(mask), words)


class TilePool:
    """Running sums for the data as it is, or for several `copies` of it.

    In a copy each sample is shifted at random, wrapping around, which keeps its words but not their
    place. With `resample` it stays put, but counts a random number of times: the Bayesian bootstrap,
    in which no class can vanish.
    """

    def __init__(self, mask: Mask, classes: int, words: int, copies: int = 0, resample: bool = False) -> None:
        self._raster, self._shift, self._resample = mask.raster, bool(copies) and not resample, resample
        self._sums = np.zeros((copies or 1, classes + 1, len(mask), words), np.float32)
        self._areas = mask.areas
        self._sizes = np.zeros(self._sums.shape[:2])
        self._random = np.random.default_rng(0)

    def add(self, xy: np.ndarray, words: np.ndarray, mass: np.ndarray, labels: Sequence[int]) -> None:
        """One sample: `xy` (points, 2) in 65,536ths of the frame, and each point's word and weight."""
        copies, _, tiles, size = self._sums.shape
        shifts = (
            self._random.integers(0, 2**16, (copies, 1, 2)).astype(np.uint16).transpose(2, 0, 1)
            if self._shift
            else 0
        )
        # The sum of two uint16 wraps around, as the shift should.
        x, y = (np.ascontiguousarray(xy.T)[:, None] + shifts).astype(np.int32) * RASTER >> 16
        places = self._raster.take(y * RASTER + x).astype(np.intp) * size + words
        repeats = self._random.exponential(size=copies) if self._resample else np.ones(copies)
        # The last row holds only what the classes' sum lacks or has too much, which is usually nothing.
        rows = [(label, 1) for label in labels] + [(-1, 1 - len(labels))] * (len(labels) != 1)
        for copy, repeat in enumerate(repeats.tolist()):
            for row, times in rows:
                np.add.at(
                    self._sums[copy, row].reshape(tiles * size),
                    places[copy * self._shift],
                    mass * (repeat * times),
                )
                self._sizes[copy, row] += repeat * times

    def counts(self) -> list[TileCounts]:
        return [
            TileCounts(sums[:-1], sums.sum(axis=0), sizes[:-1], sizes.sum(), self._areas)
            for sums, sizes in zip(self._sums, self._sizes, strict=True)
        ]
