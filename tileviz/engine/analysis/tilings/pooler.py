"""Each sample's histograms in the regions of a tiling, as sparse rows for a classifier."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.edges import HARD, tile_weights
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import spread_counts, tile_histograms

#: Soft tiles' histograms are kept up to this many, over all samples. Beyond it each tiling reads the words.
_MOST_KEPT_HISTOGRAMS = 50_000


def sparse_rows(counts: Iterable[np.ndarray]) -> sparse.csr_array:
    """Return each of these arrays, flattened, as a sparse row, without ever holding them all dense."""

    def entries(dense: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        row = dense.ravel()
        columns = np.flatnonzero(row > 0)
        return row[columns].astype(np.float32), columns.astype(np.int32), len(row)

    values, columns, widths = zip(*map(entries, counts), strict=True)
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    shape = (len(values), max(widths))
    return sparse.csr_array((np.concatenate(values), np.concatenate(columns), starts), shape)


class _SoftCounts(NamedTuple):
    """Samples' counts under soft edges, where a word that a sample has at all is in most of its parts.

    Each row of `counts`, (entries, parts), is one of a sample's `words`. Its entries begin at its `starts`.
    """

    counts: np.ndarray
    words: np.ndarray
    starts: np.ndarray

    def as_rows(self, vocabulary_size: int) -> sparse.csr_array:
        """Return the counts as (samples, parts × words)."""
        _, parts = self.counts.shape
        columns = self.words[:, None] + vocabulary_size * np.arange(parts, dtype=np.int32)
        shape = (len(self.starts) - 1, parts * vocabulary_size)
        rows = sparse.csr_array((self.counts.ravel(), columns.ravel(), self.starts * parts), shape)
        rows.eliminate_zeros()
        return rows


class Pooler:
    """A function that pools some samples' words into the regions of any tiling, with edges of one softness.

    It keeps the histograms of the last mask's tiles, so it is quickest when asked mask by mask.
    """

    def __init__(self, encoded: Encoded, samples: Sequence[Sample], softness: float = HARD) -> None:
        self._store = encoded.store
        self._samples = samples
        self._softness = softness
        self._words = len(encoded.store.vocabulary)
        self._hard_tiles: dict[Mask, sparse.csr_array] = {}
        self._soft_tiles: dict[Mask, _SoftCounts] = {}

    def __call__(self, tiling: Tiling, progress: Progress) -> sparse.csr_array:
        """Return the histograms of the tiling's regions, (samples, regions × words)."""
        mask = parse_mask(tiling.mask)
        tile_to_region = regions_of(tiling.membership).T.astype(np.float32)
        if self._softness:
            return self._soft(mask, tile_to_region, progress).as_rows(self._words)
        if mask not in self._hard_tiles:
            self._hard_tiles.clear()
            histograms = (tile_histograms(codes, mask, self._words) for codes in self._read(progress))
            self._hard_tiles[mask] = sparse_rows(histograms)
        merge = sparse.kron(tile_to_region, sparse.eye_array(self._words), "csr")
        return self._hard_tiles[mask] @ sparse.csr_array(merge, dtype=np.float32)

    def _soft(self, mask: Mask, tile_to_region: np.ndarray, progress: Progress) -> _SoftCounts:
        weights = tile_weights(mask, self._softness)
        if len(self._samples) * len(mask) > _MOST_KEPT_HISTOGRAMS:
            return self._spread(weights @ tile_to_region, progress)
        if mask not in self._soft_tiles:
            self._soft_tiles.clear()
            self._soft_tiles[mask] = self._spread(weights, progress)
        tiles = self._soft_tiles[mask]
        return tiles._replace(counts=tiles.counts @ tile_to_region)

    def _spread(self, weights: np.ndarray, progress: Progress) -> _SoftCounts:
        counts = []
        words = []
        for codes in self._read(progress):
            present = np.flatnonzero(np.bincount(codes.words)).astype(np.int32)
            counts.append(spread_counts(codes, weights, self._words).take(present, axis=0))
            words.append(present)
        starts = np.cumsum([0, *map(len, words)], dtype=np.int32)
        return _SoftCounts(np.concatenate(counts), np.concatenate(words), starts)

    def _read(self, progress: Progress) -> Iterator[Codes]:
        # Each step is so short that two threads would mostly wait for each other.
        for sample in progress.silent().track("", self._samples):
            yield self._store.codes(sample, progress)
