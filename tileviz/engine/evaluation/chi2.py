"""The χ² distance between sparse histograms."""

import numpy as np
from scipy import sparse

from tileviz.engine.compiling import kernel
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

# The distances are worked out in blocks that are small enough to stay in the processor's cache.
_BLOCK_COLUMNS = 256
_BLOCK_WORDS = 1024


def chi2_distances(
    rows: sparse.csr_array, columns: sparse.csr_array, progress: Progress = QUIET
) -> np.ndarray:
    """Return the χ² distance between each histogram of `rows` and each of `columns`, as float32.

    The distance Σ (x − y)² / (x + y) equals Σ x + Σ y − 4 · Σ xy / (x + y). That last sum has a term only
    where x is not zero, so it is quick for sparse histograms. They must hold no stored zeros.
    """
    word_ranges = [slice(first, first + _BLOCK_WORDS) for first in range(0, rows.shape[1], _BLOCK_WORDS)]
    row_parts = [rows[:, words] for words in word_ranges]
    row_sums = rows.sum(axis=1, dtype=np.float32)[:, None]

    def block_from(first_column: int) -> np.ndarray:
        others = columns[first_column : first_column + _BLOCK_COLUMNS]
        overlaps = np.zeros((rows.shape[0], others.shape[0]), np.float32)
        for words, part in zip(word_ranges, row_parts, strict=True):
            progress.check()
            others_by_word = others[:, words].T.toarray(order="C")
            _add_overlaps(part.indptr, part.indices, part.data, others_by_word, overlaps)
        other_sums = others.sum(axis=1, dtype=np.float32)
        return (row_sums + other_sums - 4 * overlaps).clip(0)

    first_columns = range(0, columns.shape[0], _BLOCK_COLUMNS)
    return np.hstack(list(parallel_map(block_from, first_columns, progress)))


@kernel(fastmath=True, error_model="numpy")
def _add_overlaps(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, others: np.ndarray, overlaps: np.ndarray
) -> None:
    """Add Σ xy / (x + y) to `overlaps`, (rows, columns), for each sparse row x and each dense column y.

    `starts`, `words` and `counts` are the rows in CSR form. `others` is (words, columns), so that the
    innermost loop runs along memory and is vectorised.
    """
    for row in range(len(overlaps)):
        total = overlaps[row]
        for entry in range(starts[row], starts[row + 1]):
            x = counts[entry]
            y = others[words[entry]]
            for column in range(len(y)):
                total[column] += x * y[column] / (x + y[column])
