"""The program on a picture's own pixels, for fine evidence. It is solved tile by tile.

The scores are the classes' probabilities less that of no class, as for outlines. The evidence already
follows the picture's edges, so all neighbours are joined alike. A border is cheap enough that a line one
pixel wide pays for both of its sides, unless the smoothness is raised.
"""

import math

import numpy as np

from tileviz.engine.dataset.tiles import Tile, tiles_of
from tileviz.engine.decomposition.evidence import LOG_ODDS_A_SCORE, probabilities
from tileviz.engine.decomposition.outlines import contenders, plain_edges, within_ranges
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_GAMMA_FACTOR = 2.0
_MOST_GAMMA = 10.0
#: The iteration takes this many steps. A tile's margin is as wide, so nothing beyond it reaches the core.
_STEPS = 16
#: Limits on shares are priced on about this many pixels.
_PRICED_PIXELS = 100_000


def solve_pixels(
    scores: np.ndarray, gamma: float, ranges: np.ndarray, labels: np.ndarray, progress: Progress
) -> np.ndarray:
    """Return a label image for scores, (classes, height, width).

    `ranges`, (classes + 1, 2), hold the least and greatest share of no class and then of each class, and
    `labels` the value that each of those gets.
    """
    from tileviz.engine.decomposition.fine_grid import solve_fine  # numba is slow to import.

    prices = _prices(scores, ranges)
    found = np.empty(scores.shape[1:], labels.dtype)

    def solve(tile: Tile) -> None:
        window, core = tile.with_margin(_STEPS)
        likelihoods = probabilities(scores[:, *window] + prices)
        in_play = contenders(likelihoods, likelihoods)
        values = likelihoods[in_play]
        winners = _strongest(values)
        if gamma and len(in_play) > 1:
            start = winners == np.arange(1, len(in_play))[:, None, None]
            capacities = min(gamma, _MOST_GAMMA) * _GAMMA_FACTOR * plain_edges(*winners.shape)
            weights = solve_fine(values[1:] - values[0], capacities, start, progress, _STEPS)
            winners = _strongest(np.concatenate([1 - weights.sum(axis=0, keepdims=True), weights]))
        found[tile.core] = labels[in_play][winners[core.core]]

    list(parallel_map(solve, tiles_of(*found.shape), progress, "Solving"))
    return found


def _strongest(layers: np.ndarray) -> np.ndarray:
    """Return the number of the highest layer at each pixel. For few layers it is far quicker than argmax."""
    numbers = np.zeros(layers.shape[1:], np.uint16)
    best = layers[0]
    for number, layer in enumerate(layers[1:], 1):
        numbers[layer > best] = number
        best = np.maximum(best, layer)
    return numbers


def _prices(scores: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Return what to add to each class's scores, (classes, 1, 1), for its share to lie within its range."""
    step = math.ceil(math.sqrt(scores[0].size / _PRICED_PIXELS))
    some = LOG_ODDS_A_SCORE * scores[:, ::step, ::step].astype(np.float32)
    log_odds = np.concatenate([np.zeros_like(some[:1]), some])
    shifts = (within_ranges(log_odds, ranges) - log_odds).mean(axis=(1, 2), keepdims=True)
    return (shifts[1:] - shifts[0]) / np.float32(LOG_ODDS_A_SCORE)
