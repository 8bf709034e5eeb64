"""What a region costs by default. `benchmarks/fitness.py` tests the constants."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.tiling.fitness import RegionScorer

#: The noise is measured on this many samples, and each nat of it offsets this much divergence.
NOISE_SAMPLES, _NOISE_COST = 150, 0.12


def noise_price(pictures: Sequence[Codes], words: int) -> float:
    """The cost of the noise that one more region adds: fewer points make a sample's histograms less sure.

    That is how much further a sample lies from the mean, in JS divergence, on a 4×4 grid than undivided,
    for each of the 15 regions that the grid adds.
    """
    cells = np.array(
        [np.bincount(c.pixels(4, 4) * words + c.words, c.weights, 16 * words) for c in pictures], np.float32
    )

    def scatter(counts: np.ndarray) -> float:
        own = counts / counts.sum(axis=1, keepdims=True).clip(1e-9) + np.float32(1e-12)
        mean = own.mean(axis=0)
        return float(sum((p * np.log(2 * p / (own + mean))).sum() for p in (own, mean)) / 2 / len(own))

    return _NOISE_COST * (scatter(cells) - scatter(cells.reshape(-1, 16, words).sum(axis=1))) / 15


def default_lambda(best: dict[int, float], scorer: RegionScorer) -> float:
    """A share of the greatest gain, which varies tenfold with the data, but at least the noise's price."""
    return float(
        f"{max(scorer.fitness.lambda_share * (max(best.values()) - best[1]), scorer.least_price):.2g}"
    )
