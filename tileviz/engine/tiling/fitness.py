"""Score regions by Jensen-Shannon divergence, and tilings by their regions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tileviz.engine.progress import QUIET, Progress

_BLOCK = 2**17  # Values in each working array, so that they stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class TileCounts:
    """Summed word counts: `inside` (classes, tiles, words) by class, and `total` (tiles, words).

    `sizes` is the number of samples in each class and `samples` the number in all. A sample may be
    in several classes or in none.
    """

    inside: np.ndarray
    total: np.ndarray
    sizes: np.ndarray
    samples: int


def _means(counts: TileCounts) -> tuple[np.ndarray, np.ndarray]:
    return 1 / counts.sizes, 1 / (counts.samples - counts.sizes)


def _sums(counts: TileCounts) -> tuple[np.ndarray, np.ndarray]:
    return np.ones(len(counts.sizes)), counts.sizes.mean() / (counts.samples - counts.sizes)


@dataclass(frozen=True)
class Fitness:
    """`scales` gives each class's factors for its own counts and the rest's, before 1 is added.

    `by_area` weights a tiling's regions by their share of the frame; otherwise they count equally.
    """

    title: str
    scales: Callable[[TileCounts], tuple[np.ndarray, np.ndarray]]
    by_area: bool

    def over_tilings(self, divergence: np.ndarray, areas: np.ndarray, tilings: np.ndarray) -> np.ndarray:
        """The mean divergence of each row of region numbers in `tilings`."""
        table = divergence * areas if self.by_area else divergence / tilings.shape[1]
        return np.concatenate([table[rows].sum(axis=1) for rows in np.array_split(tilings, 16)])


FITNESS = {
    "weighted": Fitness("Weighted by area", _sums, by_area=True),
    "authors": Fitness("As the authors' code", _sums, by_area=False),
    "paper": Fitness("As the paper prints it", _means, by_area=False),
}
DEFAULT_FITNESS = "weighted"


def divergences(
    counts: TileCounts,
    regions: np.ndarray,
    fitness: Fitness,
    progress: Progress = QUIET,
) -> np.ndarray:
    """JS(class ‖ rest) in nats within each region, averaged over classes.

    `regions` is a (regions, tiles) boolean array.
    """
    classes, _, words = counts.inside.shape
    own, rest = (scale[:, None, None] for scale in fitness.scales(counts))
    # The added 1 is an extra tile that every region holds.
    smoother = np.ones((classes, 1, words))
    positive = np.concatenate([counts.inside * own, smoother], axis=1).astype(np.float32)
    negative = np.concatenate([(counts.total - counts.inside) * rest, smoother], axis=1).astype(np.float32)
    members = np.column_stack([regions, np.ones(len(regions))]).astype(np.float32)
    sides = [(side, side.sum(axis=2, dtype=np.float64)) for side in (positive, negative)]

    def score(block: np.ndarray) -> np.ndarray:
        total = np.zeros(len(block))
        p, q, middle, ratio = np.empty((4, len(block), words), np.float32)
        for label in range(classes):
            for (side, mass), out in zip(sides, (p, q), strict=True):
                np.matmul((block / (block @ mass[label])[:, None]).astype(np.float32), side[label], out=out)
            np.add(p, q, out=middle)
            middle *= 0.5
            for share in (p, q):
                np.log(np.divide(share, middle, out=ratio), out=ratio)
                total += np.vecdot(share, ratio)
        return total / (2 * classes)

    blocks = np.array_split(members, min(len(members), len(members) * words // _BLOCK + 1))
    return np.concatenate(list(progress.map("Scoring regions", score, blocks)))
