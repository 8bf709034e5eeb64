"""Each sample's histograms in the regions of a tiling, as sparse rows for a classifier."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import tile_histograms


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


class Pooler:
    """A function that pools some samples' words into the regions of any tiling.

    It keeps the histograms of the last mask's tiles, so it is quickest when asked mask by mask.
    """

    def __init__(self, encoded: Encoded, samples: Sequence[Sample]) -> None:
        self._store = encoded.store
        self._samples = samples
        self._words = len(encoded.store.vocabulary)
        self._last_tiles: dict[str, sparse.csr_array] = {}

    def __call__(self, tiling: Tiling, progress: Progress) -> sparse.csr_array:
        """Return the histograms of the tiling's regions, (samples, regions × words)."""
        tiles = self._tiles(tiling.mask, progress)
        tile_to_region = regions_of(tiling.membership).T
        merge = sparse.kron(tile_to_region, sparse.eye_array(self._words), "csr")
        return tiles @ sparse.csr_array(merge, dtype=np.float32)

    def _tiles(self, mask_name: str, progress: Progress) -> sparse.csr_array:
        """Return the histograms of the mask's tiles, (samples, tiles × words)."""
        if mask_name not in self._last_tiles:
            self._last_tiles.clear()
            mask = parse_mask(mask_name)
            # Each step is so short that two threads would mostly wait for each other.
            samples = progress.silent().track("", self._samples)
            codes = (self._store.codes(sample, progress) for sample in samples)
            histograms = (tile_histograms(own, mask, self._words) for own in codes)
            self._last_tiles[mask_name] = sparse_rows(histograms)
        return self._last_tiles[mask_name]
