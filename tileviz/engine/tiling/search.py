"""Search a mask that has too many tilings to list: the paper's "gradient descent".

From a start, take the best of all merges, splits and moves until none helps. Then start again, from a
shaken copy of a good tiling or from a random one. Regions are Python integers used as bit sets, and each
is scored only once. The work is bounded by counts, not by the clock, so a seed always gives one result.
"""

import heapq
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np
import shapely

from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.fitness import RegionScorer
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.price import default_lambda
from tileviz.engine.tiling.ranking import SortedTilings

#: A search ends after this many restarts, or once this many regions have been scored.
RESTARTS, BUDGET = 60, 40_000
_KEPT = 25  # Tilings of each size.
#: Restarts take turns at these multiples of λ, so that other sizes are searched too.
_PRICES = (1, 1, 0.4, 1, 1, 2.5)

Regions = frozenset[int]
Step = tuple[tuple[int, ...], tuple[int, ...]]  # The regions that go, and those that come.


def _tiles(region: int) -> Iterator[int]:
    while region:
        yield (region & -region).bit_length() - 1
        region &= region - 1


class Search:
    def __init__(self, mask: Mask, scorer: RegionScorer, seed: int = 0) -> None:
        self._mask, self._scorer, self._random = mask, scorer, random.Random(seed)
        self._beside = [sum(1 << other for other in others) for others in mask.neighbours]
        self._divergence: dict[int, float] = {}
        self._worth: dict[int, float] = {}
        self._found: dict[int, dict[Regions, float]] = defaultdict(dict)
        centres = shapely.get_coordinates(shapely.centroid(mask.tiles)).round(3)
        limits = (
            (axis, limit)
            for axis in centres.T
            for limit in np.unique(axis)[1 :: len(np.unique(axis)) // 17 + 1]
        )
        self._halves = [
            sum(1 << tile for tile in np.flatnonzero(axis < limit).tolist()) for axis, limit in limits
        ]
        self._around = lru_cache(2**16)(self._around_uncached)
        self._pieces = lru_cache(2**17)(self._pieces_uncached)

    def run(
        self,
        lam: float | None,
        progress: Progress = QUIET,
        report: Callable[[SortedTilings], object] | None = None,
    ) -> SortedTilings:
        """`report` gets the best so far from time to time. `lam` is by default derived from a first pass."""
        self._merge_all(progress)
        if lam is None:
            lam = default_lambda({k: max(found.values()) for k, found in self._found.items()}, self._scorer)
        whole = frozenset([2 ** len(self._mask) - 1])
        for restart in range(RESTARTS):
            done = max(restart / RESTARTS, len(self._worth) / BUDGET)
            if done >= 1:
                break
            progress.update("Searching", int(100 * done), 100)
            price = lam * _PRICES[restart % len(_PRICES)]
            best = max(
                (
                    (value - price * k, regions)
                    for k, found in self._found.items()
                    for regions, value in found.items()
                ),
                key=lambda item: item[0],
            )[1]
            if restart < 2:
                start = (whole, best)[restart]
            else:
                start = self._scatter(len(best)) if restart % 4 == 3 else self._shake(best)
            self._climb(start, price, progress)
            if report and restart % 10 == 1:
                report(self.results())
        return self.results()

    def results(self) -> SortedTilings:
        kept = {
            k: heapq.nlargest(_KEPT, found, key=found.__getitem__) for k, found in sorted(self._found.items())
        }
        number = {
            region: place
            for place, region in enumerate(
                {r: 0 for group in kept.values() for tiling in group for r in tiling}
            )
        }
        groups = {
            k: np.array(sorted([number[r] for r in sorted(t, key=lambda r: r & -r)] for t in group))
            for k, group in kept.items()
        }
        listing = Listing(self._mask, self._array(number), groups, complete=False)
        return SortedTilings.by_fitness(
            listing, np.array([self._divergence[region] for region in number]), self._scorer.fitness
        )

    def _array(self, regions: Iterable[int]) -> np.ndarray:
        packed = np.array(
            [list(region.to_bytes(len(self._mask) // 8 + 1, "little")) for region in regions], np.uint8
        )
        return np.unpackbits(packed, axis=1, count=len(self._mask), bitorder="little").astype(bool)

    def _score(self, regions: Iterable[int], progress: Progress) -> None:
        progress.check()
        if new := sorted(set(regions) - self._worth.keys()):
            array = self._array(new)
            divergence = self._scorer(array, progress.silent())
            self._divergence.update(zip(new, divergence.tolist(), strict=True))
            worth = divergence * (array @ self._mask.areas) if self._scorer.fitness.by_area else divergence
            self._worth.update(zip(new, worth.tolist(), strict=True))

    def _best_step(
        self, regions: Regions, steps: list[Step], price: float, progress: Progress
    ) -> tuple[Regions, float]:
        """The tiling after the best of `steps`, and what it gains. The best of each size are remembered."""
        self._score([*regions, *(region for _, coming in steps for region in coming)], progress)
        worth = self._worth.__getitem__
        total, by_size = sum(map(worth, regions)), defaultdict(list)

        def mean(summed: float, count: int) -> float:
            return summed if self._scorer.fitness.by_area else summed / count

        for going, coming in steps:
            count = len(regions) - len(going) + len(coming)
            by_size[count].append(
                (mean(total - sum(map(worth, going)) + sum(map(worth, coming)), count), going, coming)
            )
        now = self._found[len(regions)][regions] = mean(total, len(regions))
        best = regions, -np.inf
        for count, options in by_size.items():
            for value, going, coming in heapq.nlargest(2, options):
                tiling = regions.difference(going).union(coming)
                self._found[count][tiling] = value
                best = max(
                    best, (tiling, value - now - price * (count - len(regions))), key=lambda item: item[1]
                )
        return best

    def _merge_all(self, progress: Progress) -> None:
        """From the mask itself down to the undivided frame, which gives a first tiling of every size."""
        regions = frozenset(1 << tile for tile in range(len(self._mask)))
        for _ in progress.track("Searching", range(len(self._mask))):
            regions = self._best_step(regions, self._merges(regions), 0, progress)[0]

    def _climb(self, regions: Regions, price: float, progress: Progress) -> None:
        while len(self._worth) < 1.2 * BUDGET:
            following, gain = self._best_step(regions, self._steps(regions), price, progress)
            if gain <= 1e-10:
                return
            regions = following

    def _merges(self, regions: Regions) -> list[Step]:
        return [((a, b), (a | b,)) for a, b in combinations(sorted(regions), 2) if self._around(a) & b]

    def _steps(self, regions: Regions) -> list[Step]:
        """A tile, or all of a region on one side of a line, splits off or moves to a neighbour."""
        steps = self._merges(regions)
        for region in sorted(regions):
            neighbours = [other for other in sorted(regions) if other & self._around(region)]
            parts = {1 << tile for tile in _tiles(region) if self._beside[tile] & ~region}
            parts |= {side for half in self._halves for side in (region & half, region & ~half)}
            for part in sorted(parts - {0, region}):
                rest = self._pieces(region ^ part)
                steps.append(((region,), rest + self._pieces(part)))
                steps += [
                    ((region, o), rest + self._pieces(o | part)) for o in neighbours if self._around(o) & part
                ]
        return steps

    def _shake(self, regions: Regions) -> Regions:
        for _ in range(self._random.randint(2, 4)):
            merges = self._merges(regions)
            going, coming = self._random.choice(
                merges if merges and self._random.random() < 0.3 else self._steps(regions) or [((), ())]
            )
            regions = regions.difference(going).union(coming)
        return regions

    def _scatter(self, count: int) -> Regions:
        """Regions grown at random from about this many tiles."""
        seeds = self._random.sample(
            range(len(self._mask)), min(count + self._random.randint(0, 2), len(self._mask))
        )
        regions = [1 << tile for tile in seeds]
        free = 2 ** len(self._mask) - 1 - sum(1 << tile for tile in seeds)
        while free:
            place = self._random.randrange(len(regions))
            grown = self._around(regions[place]) & free
            regions[place], free = regions[place] | grown, free ^ grown
        return frozenset(regions)

    def _around_uncached(self, region: int) -> int:
        around = 0
        for tile in _tiles(region):
            around |= self._beside[tile]
        return around & ~region

    def _pieces_uncached(self, tiles: int) -> tuple[int, ...]:
        pieces = []
        while tiles:
            piece = edge = tiles & -tiles
            while edge:
                lowest = edge & -edge
                reached = self._beside[lowest.bit_length() - 1] & tiles & ~piece
                piece, edge = piece | reached, edge ^ lowest | reached
            pieces.append(piece)
            tiles ^= piece
        return tuple(pieces)
