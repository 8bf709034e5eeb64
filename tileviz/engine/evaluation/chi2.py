"""The χ² distance between sparse histograms."""

import numpy as np
from scipy import sparse

from tileviz.engine.compiling import kernel
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

# The distances are worked out in blocks that are small enough to stay in the processor's cache.
_BLOCK_COLUMNS = 256
_BLOCK_WORDS = 1024
#: This is added to each value that is divided by, so that a product of four cannot underflow.
_TINY = 1e-9


def chi2_distances(rows: sparse.csr_array, columns: int, progress: Progress = QUIET) -> np.ndarray:
    """Return the χ² distance between each histogram of `rows` and each of its first `columns`, as float32.

    The distance Σ (x − y)² / (x + y) equals Σ y − 3 · Σ x + 4 · Σ x² / (x + y). That last sum has a term
    only where x is not zero, so it is quick for sparse histograms, whose values must be at most 1.
    """
    row_parts = _in_blocks_of_words(rows)
    sums = rows.sum(axis=1, dtype=np.float32)
    distances = np.empty((rows.shape[0], columns), np.float32)

    def fill_from(first: int) -> None:
        """Fill a block of columns from its diagonal down, and mirror that into the block of rows."""
        block = slice(first, min(first + _BLOCK_COLUMNS, columns))
        quotients = np.zeros((len(distances) - first, block.stop - first), np.float32)
        for part in row_parts:
            progress.check()
            by_word = np.ascontiguousarray(part[block].toarray().T)
            _add_quotients(part.indptr[first:], part.indices, part.data, by_word, quotients)
        distances[first:, block] = (sums[block] - 3 * sums[first:, None] + 4 * quotients).clip(0)
        distances[block, block.stop :] = distances[block.stop : columns, block].T

    for _ in parallel_map(fill_from, range(0, columns, _BLOCK_COLUMNS), progress):
        pass
    return distances


def _in_blocks_of_words(rows: sparse.csr_array) -> list[sparse.csr_array]:
    """Return the columns of `rows` in blocks. Slicing would go through all the entries for each block."""
    samples, bins = rows.shape
    starts = np.zeros((-(-bins // _BLOCK_WORDS), samples + 1), np.int64)
    words, counts = _sorted_by_block(rows.indptr, rows.indices, rows.data, starts)
    parts = []
    for own in starts:
        entries = slice(own[0], own[-1])
        arrays = (counts[entries], words[entries], (own - own[0]).astype(np.int32))
        parts.append(sparse.csr_array(arrays, (samples, _BLOCK_WORDS)))
    return parts


@kernel()
def _sorted_by_block(
    row_starts: np.ndarray, bins: np.ndarray, values: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the entries' places in their blocks, and their values, in order of block and then of row.

    This is a counting sort. It fills in `starts`, (blocks, rows + 1), with where each row's entries begin.
    """
    for row in range(len(row_starts) - 1):
        for entry in range(row_starts[row], row_starts[row + 1]):
            starts[bins[entry] // _BLOCK_WORDS, row + 1] += 1
    total = 0
    for block in range(len(starts)):
        for row in range(len(row_starts)):
            total += starts[block, row]
            starts[block, row] = total
    words = np.empty(total, np.int32)
    counts = np.empty(total, np.float32)
    for row in range(len(row_starts) - 1):
        free = starts[:, row].copy()
        for entry in range(row_starts[row], row_starts[row + 1]):
            block = bins[entry] // _BLOCK_WORDS
            words[free[block]] = bins[entry] % _BLOCK_WORDS
            counts[free[block]] = values[entry]
            free[block] += 1
    return words, counts


@kernel(fastmath={"contract"}, error_model="numpy")
def _add_quotients(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, others: np.ndarray, quotients: np.ndarray
) -> None:
    """Add Σ x² / (x + y) to `quotients`, (rows, columns), for each sparse row x and each dense column y.

    `starts`, `words` and `counts` are the rows in CSR form. `others` is (words, columns), so that the
    innermost loop runs along memory and is vectorised. Division is what takes the time, so four terms at
    once are brought over a common denominator.
    """
    tiny = np.float32(_TINY)
    for row in range(len(quotients)):
        first = starts[row]
        end = starts[row + 1]
        fours_end = end - (end - first) % 4
        for entry in range(first, fours_end, 4):
            a, word_a = counts[entry], words[entry]
            b, word_b = counts[entry + 1], words[entry + 1]
            c, word_c = counts[entry + 2], words[entry + 2]
            d, word_d = counts[entry + 3], words[entry + 3]
            for column in range(others.shape[1]):
                under_a = a + tiny + others[word_a, column]
                under_b = b + tiny + others[word_b, column]
                under_c = c + tiny + others[word_c, column]
                under_d = d + tiny + others[word_d, column]
                under_ab = under_a * under_b
                under_cd = under_c * under_d
                over_ab = a * a * under_b + b * b * under_a
                over_cd = c * c * under_d + d * d * under_c
                quotients[row, column] += (over_ab * under_cd + over_cd * under_ab) / (under_ab * under_cd)
        for entry in range(fours_end, end):
            x = counts[entry]
            word = words[entry]
            for column in range(others.shape[1]):
                quotients[row, column] += x * x / (x + tiny + others[word, column])
