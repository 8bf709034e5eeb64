"""The compiled heart of soft pooling: each word is spread over the tiles or regions by their weights."""

import numpy as np

from tileviz.engine.compiling import kernel


@kernel(fastmath={"contract"})
def spread_words(
    cells: np.ndarray, words: np.ndarray, mass: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    """Add each point's `mass` to `counts`, (words, parts), by its cell's row of `weights`, (cells, parts)."""
    for point in range(len(words)):
        shares = weights[cells[point]]
        totals = counts[words[point]]
        amount = mass[point]
        for part in range(len(shares)):
            totals[part] += amount * shares[part]
