"""Estimate how accurately the leading tilings, the undivided frame and the pyramid tell the classes apart.

A tiling that was chosen on some pictures does too well on those same pictures. So the tested samples are
dealt into parts, and each part is tested with the tiling of that size that wins when the part is left out.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tileviz.engine.analysis.tilings.cached import entry_for, read_or_compute
from tileviz.engine.analysis.tilings.pooler import Pooler
from tileviz.engine.analysis.tilings.repeats import leaders_under
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, counts_fit
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.evaluation.accuracy import FOLDS, Accuracy, Validation, interval_text
from tileviz.engine.evaluation.selection import histogram_kernel
from tileviz.engine.features.copies.groups import group_numbers
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import FITNESS, RegionScorer, TileCounts
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import TilePool

#: At most this many samples are tested, since the work grows with the cube of their number.
MOST_TESTED = 1500
#: The side of each level's grid in the spatial pyramid, and its weight, as in Lazebnik et al.
PYRAMID_WEIGHTS = {1: 0.25, 2: 0.25, 4: 0.5}
_PYRAMID_MASK = "rectangle:4x4"
_PARTS = 3
#: Two of the classes must each be in this many groups.
_LEAST_GROUPS = 3


class Place(NamedTuple):
    """The best tiling of one mask that has this many regions."""

    mask: str
    regions: int


class Estimate(NamedTuple):
    """An accuracy in percent, whose 95% interval runs from `low` to `high`."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, accuracy: Accuracy) -> "Estimate":
        return cls(100 * accuracy.value, 100 * accuracy.low, 100 * accuracy.high)

    def is_clearly_above(self, other: "Estimate") -> bool:
        """Whether the 95% interval of its lead lies above 0, by Newcombe's way of joining two intervals."""
        return self.value - other.value > math.hypot(self.value - self.low, other.high - other.value)

    def __str__(self) -> str:
        return interval_text(*self)


@dataclass(frozen=True)
class Accuracies:
    """The estimated accuracy of the leading tilings, and of what to compare them with.

    `grids` are the pyramid's levels, each alone, by their side. `guessing` is in percent. `trained_on` is
    the number of samples that each test learns from.
    """

    leaders: Mapping[Place, Estimate]
    grids: Mapping[int, Estimate]
    pyramid: Estimate
    guessing: float
    trained_on: int

    @property
    def undivided(self) -> Estimate:
        return self.grids[1]

    def of(self, place: Place) -> Estimate | None:
        return self.undivided if place.regions == 1 else self.leaders.get(place)


def estimate_accuracies(
    masks: Sequence[RankedMask], places: Sequence[Place], progress: Progress = QUIET
) -> Accuracies | None:
    """Estimate the accuracy of these places of the masks' rankings, or return None if samples are too few."""
    comparison = masks[0].comparison
    if comparison.encoded.provisional:
        return None
    tests = _Tests(comparison, progress)
    if not tests.are_enough:
        return None
    *grids, pyramid = tests.of_pyramid()
    leaders = {}
    for ranked in masks:
        sizes = sorted({place.regions for place in places if place.mask == ranked.mask.name} - {1})
        if sizes and counts_fit(len(comparison.classes), ranked.mask, comparison.words, 2 * _PARTS):
            for size, accuracy in zip(sizes, tests.of_leaders(ranked, sizes), strict=True):
                leaders[Place(ranked.mask.name, size)] = Estimate.of(accuracy)
    fold_count = min(tests.group_count, FOLDS)
    return Accuracies(
        leaders,
        grids=dict(zip(PYRAMID_WEIGHTS, map(Estimate.of, grids), strict=True)),
        pyramid=Estimate.of(pyramid),
        guessing=100 * pyramid.chance,
        trained_on=round(len(tests.samples) * (1 - 1 / fold_count)),
    )


class _Tests:
    """The cross-validation of tilings on one comparison's samples. What it finds is kept in the cache."""

    def __init__(self, comparison: Comparison, progress: Progress) -> None:
        self._comparison = comparison
        self._progress = progress
        self._groups = group_numbers(comparison.ready, progress, ignored=comparison.encoded.store.ignored)
        group_of = dict(zip((sample.id for sample in comparison.ready), self._groups.tolist(), strict=True))
        self.samples = stratified(comparison.ready)[:MOST_TESTED]
        groups = np.array([group_of[sample.id] for sample in self.samples])
        self._validation = Validation(comparison.truth(self.samples), groups, name_one=True)
        self._parts = self._validation.folds % _PARTS
        self._only = None if comparison.target is None else comparison.classes.index(comparison.target)
        self._pooled = Pooler(comparison.encoded, self.samples, comparison.softness)
        self.group_count = len(np.unique(groups))

    @property
    def are_enough(self) -> bool:
        """Whether there are groups enough both to learn from and to test on."""
        sides = self._validation.targets.T
        if self._only is not None:
            sides = np.array([sides[self._only], ~sides[self._only]])
        counts = [len(np.unique(self._validation.groups[members])) for members in sides]
        return sum(count >= _LEAST_GROUPS for count in counts) >= 2

    def of_pyramid(self) -> list[Accuracy]:
        """Return the accuracy of each level of the pyramid alone, and last that of them all.

        The levels alone have the ranking's edges, like its tilings. The pyramid has hard ones, as published.
        """

        def compute() -> list[Accuracy]:
            mask = parse_mask(_PYRAMID_MASK)
            hard = Pooler(self._comparison.encoded, self.samples)
            found = []
            fused = np.zeros((len(self.samples), len(self.samples)), np.float32)
            for side in self._progress.track("Testing the pyramid", list(PYRAMID_WEIGHTS)):
                grid = Tiling(mask.name, mask.as_grid(side, side) or ())
                kernel = self._kernel(hard, grid)
                fused += np.float32(PYRAMID_WEIGHTS[side]) * kernel
                if side > 1 and self._comparison.softness:
                    kernel = self._kernel(self._pooled, grid)
                found.append(self._judged(self._validation.scores(kernel)))
            return [*found, self._judged(self._validation.scores(fused))]

        return [Accuracy(*row) for row in self._kept("pyramid", None, compute).tolist()]

    def of_leaders(self, ranked: RankedMask, sizes: Sequence[int]) -> list[Accuracy]:
        """Return the accuracy of the best tiling of each of these sizes."""

        def compute() -> list[Accuracy]:
            winners = self._kept("winners", ranked, lambda: self._winners_without_each_part(ranked))
            return [
                self._tested(ranked, winners[:, size - 1])
                for size in self._progress.track("Estimating accuracy", sizes)
            ]

        return [Accuracy(*row) for row in self._kept(sizes, ranked, compute).tolist()]

    def _kept(
        self, what: object, ranked: RankedMask | None, compute: Callable[[], Sequence[Any]]
    ) -> np.ndarray:
        name = ("accuracy", what, self._groups.tobytes())
        entry = entry_for(name, self._comparison, ranked.tilings.listing if ranked else None, self._progress)
        [found] = read_or_compute(entry, lambda: [np.array(compute())])
        return found

    def _kernel(self, pooled: Pooler, tiling: Tiling) -> np.ndarray:
        return histogram_kernel(pooled(tiling, self._progress), self._progress)

    def _judged(self, scores: np.ndarray) -> Accuracy:
        return self._validation.judged(scores, self._only)

    def _tested(self, ranked: RankedMask, winners: np.ndarray) -> Accuracy:
        """Return the accuracy when each part is tested with its own row of `winners`, (parts, tiles)."""
        scores = np.zeros(self._validation.targets.shape)
        for membership in np.unique(winners, axis=0):
            has_won = (winners == membership).all(axis=1)[self._parts]
            kernel = self._kernel(self._pooled, Tiling(ranked.mask.name, tuple(membership.tolist())))
            scores[has_won] = self._validation.scores(kernel)[has_won]
        return self._judged(scores)

    def _winners_without_each_part(self, ranked: RankedMask) -> list[np.ndarray]:
        """Return, for each part, the memberships of the best tiling of each size on all other samples."""
        comparison = self._comparison
        part_of = dict(zip(self._validation.groups.tolist(), self._parts.tolist(), strict=True))
        # The last pool has the samples that are never tested.
        pools = [
            TilePool(ranked.mask, len(comparison.classes), comparison.words, softness=comparison.softness)
            for _ in range(_PARTS + 1)
        ]
        read = comparison.encoded.read(comparison.ready, "Pooling words", self._progress)
        for (sample, codes), group in zip(read, self._groups.tolist(), strict=True):
            pools[part_of.get(group, _PARTS)].add(
                codes.xy, codes.words, codes.mass, comparison.labels(sample)
            )
        by_part = [counts for pool in pools for counts in pool.counts()]

        winners = []
        for part in range(_PARTS):
            scorer = self._scorer(TileCounts.summed(by_part[:part] + by_part[part + 1 :]))
            winners.append(
                leaders_under(scorer, ranked, self._progress.step("Choosing again", part, _PARTS)).memberships
            )
        return winners

    def _scorer(self, counts: TileCounts) -> RegionScorer:
        """Return a scorer of some of the samples, which may lack a class altogether, or have nothing else."""
        smallest = 0.5
        sizes = counts.sizes.clip(smallest, counts.samples - smallest)
        return RegionScorer(replace(counts, sizes=sizes), FITNESS[self._comparison.fitness], self._only)
