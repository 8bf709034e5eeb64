"""Search a mask that has too many tilings to list: the paper's "gradient descent".

From a start, take the best of all merges, splits and moves until none helps. Then start again, from a
shaken copy of a good tiling or from a random one. Regions are bit sets, and each is scored only once.
The work is bounded by counts and not by the clock, so a seed always gives one result.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.bitsets import as_array, bit_set, lowest_bit
from tileviz.engine.tiling.fitness import RegionScorer
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.moves import Moves, Regions, Step, after
from tileviz.engine.tiling.price import default_lambda
from tileviz.engine.tiling.ranking import SortedTilings

#: A search ends after this many restarts, or once `BUDGET` regions have been scored.
RESTARTS = 60
BUDGET = 40_000
#: A short search, which can be repeated on many copies of the data, does this share of that work.
_SHORT_SHARE = 0.1
#: The last climb may go on to this multiple of the budget, so that it can finish.
_OVERRUN = 1.2
#: Restarts take turns at these multiples of λ, so that other sizes are searched too.
_PRICE_FACTORS = (1, 1, 0.4, 1, 1, 2.5)
#: One restart in this many is from a random tiling.
_RANDOM_EVERY = 4
#: The best so far are reported once in this many restarts.
_REPORT_EVERY = 10
#: A step that gains no more than this only reflects rounding.
_NO_GAIN = 1e-10
#: How many tilings of each size are remembered at each step, and how many are in the results.
_REMEMBERED = 2
_KEPT = 25


class Search:
    """A search for a mask's fittest tilings, which keeps the best that it meets of each size."""

    def __init__(self, mask: Mask, scorer: RegionScorer, seed: int = 0, *, short: bool = False) -> None:
        share = _SHORT_SHARE if short else 1
        self._restarts = round(share * RESTARTS)
        self._budget = share * BUDGET
        self._mask = mask
        self._scorer = scorer
        self._moves = Moves(mask, seed)
        self._divergence: dict[int, float] = {}
        #: Each region's term in a tiling's score: its divergence, times its area if the fitness says so.
        self._worth: dict[int, float] = {}
        #: For each number of regions, the tilings that were met and their scores before λ.
        self._found: dict[int, dict[Regions, float]] = defaultdict(dict)

    def run(
        self,
        lam: float | None,
        progress: Progress = QUIET,
        report: Callable[[SortedTilings], object] | None = None,
    ) -> SortedTilings:
        """Search around `lam`, or around a default from a first pass. `report` gets the best so far."""
        self._merge_all(progress)
        if lam is None:
            best_by_size = {size: max(scores.values()) for size, scores in self._found.items()}
            lam = default_lambda(best_by_size, self._scorer)
        for restart in range(self._restarts):
            done = max(restart / self._restarts, len(self._worth) / self._budget)
            if done >= 1:
                break
            progress.update("Searching", int(100 * done), 100)
            price = lam * _PRICE_FACTORS[restart % len(_PRICE_FACTORS)]
            self._climb(self._start(restart, price), price, progress)
            if report and restart % _REPORT_EVERY == 1:
                report(self.results())
        return self.results()

    def results(self) -> SortedTilings:
        """Return the best tilings of each size so far, as an incomplete listing."""
        kept = {
            size: heapq.nlargest(_KEPT, scores, key=scores.__getitem__)
            for size, scores in sorted(self._found.items())
        }
        tilings = chain.from_iterable(kept.values())
        regions = list(dict.fromkeys(chain.from_iterable(tilings)))
        number_of = {region: number for number, region in enumerate(regions)}

        def as_row(tiling: Regions) -> list[int]:
            return [number_of[region] for region in sorted(tiling, key=lowest_bit)]

        groups = {size: np.array(sorted(map(as_row, group))) for size, group in kept.items()}
        listing = Listing(self._mask, as_array(regions, len(self._mask)), groups, complete=False)
        divergence = np.array([self._divergence[region] for region in regions])
        return SortedTilings.by_fitness(listing, divergence, self._scorer.fitness)

    def _merge_all(self, progress: Progress) -> None:
        """Merge from the mask itself down to the undivided frame, which meets a tiling of every size."""
        regions = frozenset(1 << tile for tile in range(len(self._mask)))
        for _ in progress.track("Searching", range(len(self._mask))):
            regions, _gain = self._best_step(regions, self._moves.merges(regions), 0, progress)

    def _start(self, restart: int, price: float) -> Regions:
        """Return where a climb begins: the undivided frame, then the fittest so far, then variations."""
        if restart == 0:
            return frozenset([bit_set(range(len(self._mask)))])
        fittest = self._fittest(price)
        if restart == 1:
            return fittest
        if (restart + 1) % _RANDOM_EVERY == 0:
            return self._moves.scattered(len(fittest))
        return self._moves.shaken(fittest)

    def _fittest(self, price: float) -> Regions:
        fittest: Regions = frozenset()
        greatest = -math.inf
        for size, scores in self._found.items():
            for tiling, score in scores.items():
                fitness = score - price * size
                if fitness > greatest:
                    fittest = tiling
                    greatest = fitness
        return fittest

    def _climb(self, regions: Regions, price: float, progress: Progress) -> None:
        """Take the best step again and again, until none gains anything."""
        while len(self._worth) < _OVERRUN * self._budget:
            regions, gain = self._best_step(regions, self._moves.steps(regions), price, progress)
            if gain <= _NO_GAIN:
                return

    def _best_step(
        self, regions: Regions, steps: list[Step], price: float, progress: Progress
    ) -> tuple[Regions, float]:
        """Return the tiling after the best of the `steps`, and the fitness that it gains.

        The few best tilings of each size that the steps lead to are remembered.
        """
        new_regions = chain.from_iterable(coming for _, coming in steps)
        self._score(chain(regions, new_regions), progress)
        worth = self._worth.__getitem__
        total = sum(map(worth, regions))
        score_now = self._tiling_score(total, len(regions))
        self._found[len(regions)][regions] = score_now

        scored_by_size = defaultdict(list)
        for step in steps:
            going, coming = step
            size = len(regions) - len(going) + len(coming)
            total_after = total - sum(map(worth, going)) + sum(map(worth, coming))
            scored_by_size[size].append((self._tiling_score(total_after, size), step))

        best = regions
        best_gain = -math.inf
        for size, scored_steps in scored_by_size.items():
            for score, step in heapq.nlargest(_REMEMBERED, scored_steps):
                tiling = after(regions, step)
                self._found[size][tiling] = score
                gain = score - score_now - price * (size - len(regions))
                if gain > best_gain:
                    best = tiling
                    best_gain = gain
        return best, best_gain

    def _tiling_score(self, total_worth: float, size: int) -> float:
        """Return a tiling's mean divergence. Areas add up to 1, so a sum by area is a mean already."""
        return total_worth if self._scorer.fitness.by_area else total_worth / size

    def _score(self, regions: Iterable[int], progress: Progress) -> None:
        """Score those of the regions that have not been scored yet."""
        progress.check()
        new = sorted(set(regions) - self._worth.keys())
        if not new:
            return
        holds_tile = as_array(new, len(self._mask))
        divergence = self._scorer(holds_tile, progress.silent())
        worth = divergence
        if self._scorer.fitness.by_area:
            worth = divergence * (holds_tile @ self._mask.areas)
        self._divergence.update(zip(new, divergence.tolist(), strict=True))
        self._worth.update(zip(new, worth.tolist(), strict=True))
