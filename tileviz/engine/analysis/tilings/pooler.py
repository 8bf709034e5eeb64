"""Each sample's histograms in the regions of a tiling, as sparse rows for a classifier."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import tile_histograms


def sparse_rows(
    counts_of: Callable[[Sample], np.ndarray], samples: Sequence[Sample], stage: str, progress: Progress
) -> sparse.csr_array:
    """Return each sample's counts, flattened, as a sparse row, without ever holding them all dense."""

    def entries(sample: Sample) -> tuple[np.ndarray, np.ndarray, int]:
        row = counts_of(sample).ravel()
        columns = np.flatnonzero(row > 0)
        return row[columns].astype(np.float32), columns.astype(np.int32), len(row)

    values, columns, widths = zip(*parallel_map(entries, samples, progress, stage), strict=True)
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    shape = (len(samples), max(widths))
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
        mask = parse_mask(mask_name)

        def histograms(sample: Sample) -> np.ndarray:
            return tile_histograms(self._store.codes(sample, progress), mask, self._words)

        if mask_name not in self._last_tiles:
            self._last_tiles.clear()
            self._last_tiles[mask_name] = sparse_rows(histograms, self._samples, "", progress.silent())
        return self._last_tiles[mask_name]
