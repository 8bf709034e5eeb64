"""Score regions by Jensen-Shannon divergence, and tilings by their regions."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Each working array holds about this many values, so that they all stay in the processor's cache.
_BLOCK = 2**17
#: Under the joint fitness, the weight of which words fall in a tile, beside that of how many do.
_WORD_WEIGHT = 0.25
#: Under the joint fitness, the mass of the even floor, as a multiple of the data's.
_FLOOR = 2.0


@dataclass(frozen=True, eq=False)
class TileCounts:
    """A dataset's word counts in each tile: `inside` each class, and in `total`.

    `inside` is (classes, tiles, words) and `total` is (tiles, words). `sizes` is the number of samples in
    each class and `samples` the number in all. A sample may be in several classes or in none. `areas` are
    the tiles' shares of the frame.
    """

    inside: np.ndarray
    total: np.ndarray
    sizes: np.ndarray
    samples: float
    areas: np.ndarray

    @classmethod
    def summed(cls, parts: Sequence["TileCounts"]) -> "TileCounts":
        """Return the counts of several sets of samples together."""
        return cls(
            np.sum([part.inside for part in parts], axis=0),
            np.sum([part.total for part in parts], axis=0),
            np.sum([part.sizes for part in parts], axis=0),
            sum(part.samples for part in parts),
            parts[0].areas,
        )


def _means(counts: TileCounts) -> tuple[np.ndarray, np.ndarray]:
    """Return the factors that make a class's counts, and the rest's, those of a mean sample."""
    return 1 / counts.sizes, 1 / (counts.samples - counts.sizes)


def _sums(counts: TileCounts) -> tuple[np.ndarray, np.ndarray]:
    """Return the factors that keep a class's counts, and scale the rest's to a class of the mean size."""
    return np.ones(len(counts.sizes)), counts.sizes.mean() / (counts.samples - counts.sizes)


@dataclass(frozen=True)
class Fitness:
    """One way of scoring a tiling.

    `scales` gives each class's factors for its own counts and for the rest's, before 1 is added to each.
    `by_area` weights a tiling's regions by their share of the frame; otherwise they count equally.
    `joint` compares where words fall as well as which they are. By default a region must earn
    `lambda_share` of the greatest gain and, if the fitness `pays_for_noise`, at least the noise's price.
    """

    title: str
    scales: Callable[[TileCounts], tuple[np.ndarray, np.ndarray]]
    by_area: bool
    joint: bool = False
    lambda_share: float = 1 / 20
    pays_for_noise: bool = False

    def over_tilings(self, divergence: np.ndarray, areas: np.ndarray, tilings: np.ndarray) -> np.ndarray:
        """Return the mean divergence of each row of region numbers in `tilings`.

        `divergence` and `areas` have a value for each region. The sum goes a column at a time, since there
        may be millions of rows.
        """
        columns = tilings.T
        terms = divergence * areas if self.by_area else divergence / len(columns)
        first, *others = columns
        total = terms.take(first)
        for column in others:
            total += terms.take(column)
        return total


FITNESS = {
    "weighted": Fitness("Weighted by area", _sums, by_area=True, pays_for_noise=True),
    "authors": Fitness("As the authors' code", _sums, by_area=False),
    "paper": Fitness("As the paper prints it", _means, by_area=False),
    "joint": Fitness("Joint: where and what", _means, by_area=True, joint=True, lambda_share=1 / 10),
}
DEFAULT_FITNESS = "weighted"


def regions_of(membership: Sequence[int]) -> np.ndarray:
    """Return a tiling's regions as a (regions, tiles) boolean array."""
    return np.arange(max(membership) + 1)[:, None] == membership


class _Side(NamedTuple):
    """One side of each class's comparison: the class itself, or the rest.

    `counts` is (classes, tiles + 1, bins) float32. A region's counts are divided by the sum of its tiles'
    `masses`, (classes, tiles + 1). The extra tile holds the smoothing, and is part of every region.
    """

    counts: np.ndarray
    masses: np.ndarray


def _with_extra_tile(counts: np.ndarray, value: float) -> np.ndarray:
    classes, _, bins = counts.shape
    extra = np.full((classes, 1, bins), value, np.float32)
    return np.concatenate([counts, extra], axis=1, dtype=np.float32)


def _smoothed_side(counts: np.ndarray) -> _Side:
    """Return the side on which a region's words, with 1 added to each count, are a distribution."""
    smoothed = _with_extra_tile(counts, 1)
    return _Side(smoothed, masses=smoothed.sum(axis=2, dtype=float))


def _joint_side(counts: np.ndarray, mean_mass: np.ndarray, areas: np.ndarray) -> _Side:
    """Return the side on which the whole frame is one distribution, over tiles and words together.

        raised[tile, word] = counts[tile, word] + 2 · mean_mass · area[tile] / words
        p[tile, word] ∝ raised[tile, word] / 4
        p[tile, any]  ∝ Σ_words raised[tile, word]

    The last bin, which counts any word, makes how much falls in a tile matter more than what does. The even
    floor makes motion in one place differ from none at all, while a stray figure in an empty tile does not.
    """
    classes, _, words = counts.shape
    raised = counts + _FLOOR * mean_mass * areas[:, None] / words
    any_word = raised.sum(axis=2, keepdims=True)
    bins = np.concatenate([_WORD_WEIGHT * raised, any_word], axis=2)
    distribution = bins / bins.sum(axis=(1, 2), keepdims=True)
    masses = np.tile(np.append(areas, 0), (classes, 1))
    return _Side(_with_extra_tile(distribution, 0), masses)


def _sides(counts: TileCounts, fitness: Fitness) -> tuple[_Side, _Side]:
    """Return the classes' side and the rest's."""
    own_scale, rest_scale = (scale[:, None, None].astype(np.float32) for scale in fitness.scales(counts))
    own = counts.inside * own_scale
    rest = (counts.total - counts.inside).clip(0) * rest_scale
    if not fitness.joint:
        return _smoothed_side(own), _smoothed_side(rest)
    mean_mass = (own + rest).sum(axis=(1, 2), keepdims=True).clip(1e-9) / 2
    return _joint_side(own, mean_mass, counts.areas), _joint_side(rest, mean_mass, counts.areas)


class RegionScorer:
    """A scorer of regions by JS(class ‖ rest), in nats.

    Regions are given as the rows of a (regions, tiles) boolean array. `target` is the one class to score;
    otherwise a score is the mean over classes. A joint score is the region's part of the whole frame's
    divergence, over its area. `least_price` is from `noise_price`, and is 0 unless the fitness pays it.
    """

    def __init__(
        self, counts: TileCounts, fitness: Fitness, target: int | None = None, least_price: float = 0
    ) -> None:
        self.fitness = fitness
        self.target = target
        self.least_price = least_price if fitness.pays_for_noise else 0.0
        self._own, self._rest = _sides(counts, fitness)
        self._classes, _, self._words = counts.inside.shape
        _, _, self._bins = self._own.counts.shape

    def __call__(self, regions: np.ndarray, progress: Progress = QUIET) -> np.ndarray:
        """Return each region's score."""
        labels = None if self.target is None else [self.target]
        return self.by_class(regions, labels, progress).mean(axis=1)

    def by_class(
        self, regions: np.ndarray, labels: Sequence[int] | None = None, progress: Progress = QUIET
    ) -> np.ndarray:
        """Return the scores as (regions, classes), for all classes or for those in `labels`."""
        chosen = range(self._classes) if labels is None else labels
        with_extra_tile = np.column_stack([regions, np.ones(len(regions))])
        block_count = min(len(regions), len(regions) * self._bins // _BLOCK + 1)
        if block_count == 1:
            return self._score(with_extra_tile, chosen)
        blocks = np.array_split(with_extra_tile, block_count)
        scores = parallel_map(lambda block: self._score(block, chosen), blocks, progress, "Scoring regions")
        return np.concatenate(list(scores))

    def of_tiling(self, membership: Sequence[int], areas: np.ndarray) -> float:
        """Return a tiling's mean divergence, before λ. `areas` are those of its mask's tiles."""
        regions = regions_of(membership)
        only_tiling = np.arange(len(regions))[None]
        [divergence] = self.fitness.over_tilings(self(regions), regions @ areas, only_tiling)
        return float(divergence)

    def for_class(self, label: int) -> "RegionScorer":
        """Return a scorer of just this class against the rest, which shares these counts."""
        scorer = copy(self)
        scorer.target = label
        return scorer

    def distributions(self, region: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the class's distribution of words within one region, and the rest's."""
        with_extra_tile = np.append(region, 1)
        own = with_extra_tile @ self._own.counts[label, :, : self._words]
        rest = with_extra_tile @ self._rest.counts[label, :, : self._words]
        return own / own.sum(), rest / rest.sum()

    def _score(self, regions: np.ndarray, labels: Sequence[int]) -> np.ndarray:
        """Return the divergences, (regions, labels). Every class's distributions use the same two arrays."""
        from tileviz.engine.tiling.divergence import add_divergences  # numba is slow to import.

        scores = np.zeros((len(labels), len(regions)))
        own, rest = np.empty((2, len(regions), self._bins), np.float32)
        for label, class_scores in zip(labels, scores, strict=True):
            for side, distributions in ((self._own, own), (self._rest, rest)):
                masses = regions @ side.masses[label]
                tile_weights = (regions / masses[:, None]).astype(np.float32)
                np.matmul(tile_weights, side.counts[label], out=distributions)
            add_divergences(own, rest, class_scores)
        return scores.T.clip(0)  # Rounding can take a divergence of 0 just below it.
