"""The χ² distance between sparse histograms."""

import numba
import numpy as np
from scipy import sparse

from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Columns of the distances, and words, that are worked on at a time, so as to stay in the cache.
_COLUMNS, _WORDS = 256, 1024


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _add_overlaps(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, others: np.ndarray, out: np.ndarray
) -> None:
    """Σ xy / (x + y), which has a term only where x is not zero. `others` is (words, columns)."""
    for row in range(len(out)):
        total = out[row]
        for entry in range(starts[row], starts[row + 1]):
            x, y = counts[entry], others[words[entry]]
            for column in range(len(y)):
                total[column] += x * y[column] / (x + y[column])


def chi2_distances(
    rows: sparse.csr_array, columns: sparse.csr_array, progress: Progress = QUIET
) -> np.ndarray:
    """Σ (x − y)² / (x + y) for each pair, as float32. The histograms hold no stored zeros."""
    chunks = [slice(first, first + _WORDS) for first in range(0, rows.shape[1], _WORDS)]
    parts = [rows[:, chunk] for chunk in chunks]
    masses = rows.sum(axis=1, dtype=np.float32)[:, None]

    def block(first: int) -> np.ndarray:
        others = columns[first : first + _COLUMNS]
        found = np.zeros((rows.shape[0], others.shape[0]), np.float32)
        for chunk, part in zip(chunks, parts, strict=True):
            progress.check()
            _add_overlaps(part.indptr, part.indices, part.data, others[:, chunk].T.toarray(order="C"), found)
        return (masses + others.sum(axis=1, dtype=np.float32) - 4 * found).clip(0)

    return np.hstack(list(parallel_map(block, range(0, columns.shape[0], _COLUMNS), progress)))
