"""What a region costs by default, which is λ. `benchmarks/fitness.py` tests the constants."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import RegionScorer
from tileviz.engine.tiling.pooling import tile_histograms

#: The noise is measured on at most this many samples.
NOISE_SAMPLES = 150
#: Each nat of noise offsets this much divergence between the classes.
_NOISE_COST = 0.12
#: The noise is measured on this grid.
_GRID = "rectangle:4x4"


def noise_price(pictures: Sequence[Codes], words: int, softness: float = HARD) -> float:
    """Return the cost of the noise that one more region adds.

    A smaller region has fewer points, so a sample's histogram there is less sure. With scatter as the mean
    over samples of JS(sample ‖ mean of the samples),

        price = 0.12 · (scatter on a 4×4 grid − scatter undivided) / 15

    since the grid adds 15 regions.
    """
    grid = parse_mask(_GRID)
    cells = len(grid)
    on_grid = np.array([tile_histograms(codes, grid, words, softness).ravel() for codes in pictures])
    undivided = on_grid.reshape(-1, cells, words).sum(axis=1)
    return _NOISE_COST * (_scatter(on_grid) - _scatter(undivided)) / (cells - 1)


def _scatter(histograms: np.ndarray) -> float:
    """Return the mean JS divergence, in nats, between each row's distribution and the mean of them all."""
    totals = histograms.sum(axis=1, keepdims=True).clip(1e-9)  # A sample may have no points.
    own = histograms / totals + np.float32(1e-12)  # An empty bin must have a logarithm.
    mean = own.mean(axis=0)
    both = own + mean
    from_own = (own * np.log(2 * own / both)).sum()
    from_mean = (mean * np.log(2 * mean / both)).sum()
    return float((from_own + from_mean) / 2 / len(own))


def default_lambda(best: dict[int, float], scorer: RegionScorer) -> float:
    """Return a share of the greatest gain, but at least the noise's price, to two significant digits.

    `best` is the greatest divergence for each number of regions. No fixed λ would do, since gains vary
    tenfold with the data.
    """
    undivided = best[1]
    greatest_gain = max(best.values()) - undivided
    price = max(scorer.fitness.lambda_share * greatest_gain, scorer.least_price)
    return float(f"{price:.2g}")
