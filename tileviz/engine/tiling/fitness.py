"""Score regions by Jensen-Shannon divergence, and tilings by their regions."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

_BLOCK = 2**17  # Values in each working array, so that they stay in the processor's cache.
#: For `joint`: a word's weight beside the bare count, and the even floor's mass beside the data's.
_WORD_WEIGHT, _FLOOR = 0.25, 2.0


@dataclass(frozen=True, eq=False)
class TileCounts:
    """Summed word counts: `inside` (classes, tiles, words) by class, and `total` (tiles, words).

    `sizes` is the number of samples in each class and `samples` the number in all. A sample may be
    in several classes or in none. `areas` are the tiles' shares of the frame.
    """

    inside: np.ndarray
    total: np.ndarray
    sizes: np.ndarray
    samples: float
    areas: np.ndarray


def _means(counts: TileCounts) -> tuple[np.ndarray, np.ndarray]:
    return 1 / counts.sizes, 1 / (counts.samples - counts.sizes)


def _sums(counts: TileCounts) -> tuple[np.ndarray, np.ndarray]:
    return np.ones(len(counts.sizes)), counts.sizes.mean() / (counts.samples - counts.sizes)


@dataclass(frozen=True)
class Fitness:
    """`scales` gives each class's factors for its own counts and the rest's, before 1 is added.

    `by_area` weights a tiling's regions by their share of the frame; otherwise they count equally.
    `joint` compares where words fall as well as which they are. By default a region must earn
    `lambda_share` of the greatest gain and, if it `pays_for_noise`, the price of that.
    """

    title: str
    scales: Callable[[TileCounts], tuple[np.ndarray, np.ndarray]]
    by_area: bool
    joint: bool = False
    lambda_share: float = 1 / 20
    pays_for_noise: bool = False

    def over_tilings(self, divergence: np.ndarray, areas: np.ndarray, tilings: np.ndarray) -> np.ndarray:
        """The mean divergence of each row of region numbers in `tilings`."""
        table = divergence * areas if self.by_area else divergence / tilings.shape[1]
        total = table.take(tilings[:, 0])
        for column in tilings.T[1:]:
            total += table.take(column)
        return total


FITNESS = {
    "weighted": Fitness("Weighted by area", _sums, by_area=True, pays_for_noise=True),
    "authors": Fitness("As the authors' code", _sums, by_area=False),
    "paper": Fitness("As the paper prints it", _means, by_area=False),
    "joint": Fitness("Joint: where and what", _means, by_area=True, joint=True, lambda_share=1 / 10),
}
DEFAULT_FITNESS = "weighted"


def regions_of(membership: Sequence[int]) -> np.ndarray:
    """A tiling's regions as a (regions, tiles) boolean array."""
    return np.arange(max(membership) + 1)[:, None] == membership


def _joint_sides(own: np.ndarray, rest: np.ndarray, areas: np.ndarray) -> list[np.ndarray]:
    """Distributions over (tile, word), with one more word that stands for any.

    Both lie on an even floor, so that motion in one place differs from none at all, and so that a
    stray figure in an empty tile does not.
    """
    words = own.shape[2]
    mass = (own + rest).sum(axis=(1, 2), keepdims=True).clip(1e-9) / 2
    sides = []
    for side in (own, rest):
        raised = side + _FLOOR * mass * areas[:, None] / words
        both = np.concatenate([_WORD_WEIGHT * raised, raised.sum(axis=2, keepdims=True)], axis=2)
        sides.append(both / both.sum(axis=(1, 2), keepdims=True))
    return sides


class RegionScorer:
    """JS(class ‖ rest) in nats within regions, each given as a row of a (regions, tiles) boolean array.

    `target` is the one class to score; otherwise scores are the mean over classes. A joint score is
    the region's part of the whole frame's divergence, over its area. `least_price` is from `noise_price`.
    """

    def __init__(
        self, counts: TileCounts, fitness: Fitness, target: int | None = None, least_price: float = 0
    ) -> None:
        self.fitness, self.target, self.least_price = fitness, target, least_price * fitness.pays_for_noise
        own, rest = (scale[:, None, None].astype(np.float32) for scale in fitness.scales(counts))
        sides = [counts.inside * own, (counts.total - counts.inside).clip(0) * rest]
        if fitness.joint:
            sides = _joint_sides(sides[0], sides[1], counts.areas)
        classes, _, self._words = sides[0].shape
        # The added 1 is an extra tile that every region holds.
        smoother = np.full((classes, 1, self._words), not fitness.joint, np.float32)
        self._sides = [np.concatenate([side, smoother], axis=1, dtype=np.float32) for side in sides]
        areas = np.tile(np.append(counts.areas, 0), (classes, 1))
        self._masses = [areas if fitness.joint else side.sum(axis=2, dtype=float) for side in self._sides]

    def for_class(self, label: int) -> "RegionScorer":
        scorer = copy(self)
        scorer.target = label
        return scorer

    def distributions(self, region: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
        """The class's words and the rest's within one region."""
        p, q = (
            np.append(region, 1) @ side[label, :, : self._words - self.fitness.joint] for side in self._sides
        )
        return p / p.sum(), q / q.sum()

    def by_class(
        self, regions: np.ndarray, labels: Sequence[int] | None = None, progress: Progress = QUIET
    ) -> np.ndarray:
        """(regions, classes). Many regions are spread over the cores."""
        chosen = range(len(self._masses[0])) if labels is None else labels
        members = np.column_stack([regions, np.ones(len(regions))])
        blocks = np.array_split(members, min(len(members), len(members) * self._words // _BLOCK + 1))
        if len(blocks) == 1:
            return self._score(members, chosen)
        return np.concatenate(
            list(parallel_map(lambda block: self._score(block, chosen), blocks, progress, "Scoring regions"))
        )

    def __call__(self, regions: np.ndarray, progress: Progress = QUIET) -> np.ndarray:
        return self.by_class(regions, None if self.target is None else [self.target], progress).mean(axis=1)

    def of_tiling(self, membership: Sequence[int], areas: np.ndarray) -> float:
        """A tiling's mean divergence, before λ, from its mask's tile `areas`."""
        regions = regions_of(membership)
        return float(
            self.fitness.over_tilings(self(regions), regions @ areas, np.arange(len(regions))[None])[0]
        )

    def _score(self, members: np.ndarray, labels: Sequence[int]) -> np.ndarray:
        scores = np.zeros((len(members), len(labels)))
        p, q, middle, ratio = np.empty((4, len(members), self._words), np.float32)
        for column, label in enumerate(labels):
            for side, mass, out in zip(self._sides, self._masses, (p, q), strict=True):
                np.matmul(
                    (members / (members @ mass[label])[:, None]).astype(np.float32), side[label], out=out
                )
            np.add(p, q, out=middle)
            middle *= 0.5
            for share in (p, q):
                np.log(np.divide(share, middle, out=ratio), out=ratio)
                scores[:, column] += np.vecdot(share, ratio) / 2
        return scores.clip(0)  # Rounding can take a divergence of 0 just below it.
