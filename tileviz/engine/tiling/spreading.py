"""The compiled heart of soft pooling: each word is spread over the tiles or regions by their weights."""

import numpy as np

from tileviz.engine.compiling import kernel
from tileviz.engine.dataset.codes import POSITIONS
from tileviz.engine.tiling.edges import GRID


@kernel(fastmath={"contract"})
def spread_words(
    xy: np.ndarray, words: np.ndarray, mass: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    """Add each point's `mass` to `counts`, (words, parts), by its cell's row of `weights`, (cells, parts)."""
    for point in range(len(words)):
        column = np.intp(xy[point, 0]) * GRID // POSITIONS
        row = np.intp(xy[point, 1]) * GRID // POSITIONS
        cell = row * GRID + column
        word = words[point]
        amount = mass[point]
        for part in range(counts.shape[1]):
            counts[word, part] += amount * weights[cell, part]
