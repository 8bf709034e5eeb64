"""A ranking of millions of tilings that is read an entry at a time.

A tiling's *size* is its number of regions, and λ does not change the order among tilings of one size. So
each such group is sorted once, and a rank under any λ is found by bisection across the groups, with no
merged list. The order is by *cost*, which is minus the fitness, as a whole number of small units.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tileviz.engine.tiling.fitness import Fitness
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling

#: Costs are whole numbers of this unit, so that ties, and hence ranks, are exact.
_UNIT = 2.0**-44
#: Up to this λ, the cost of 256 regions still fits in 64 bits.
MAX_LAMBDA = 1000.0
#: Iterating over a ranking reads this many entries at a time.
_PAGE = 4096

_by_rank = attrgetter("rank")


@dataclass(frozen=True)
class Entry:
    """A tiling with its rank, from 1, and its fitness: mean divergence less λ for each region.

    The rank is 0 for a tiling that is in no ranking. The fitness is None for data without labels.
    """

    mask: Mask
    membership: tuple[int, ...]
    rank: int
    fitness: float | None

    @property
    def regions(self) -> int:
        return max(self.membership) + 1

    @property
    def tiling(self) -> Tiling:
        return Tiling(self.mask.name, self.membership)


@dataclass(frozen=True, eq=False)
class SortedTilings:
    """A listing's tilings, sorted within each size.

    ``rows[size]`` are row numbers of that group from best to worst, and ``costs[size]`` their costs
    before λ.
    """

    listing: Listing
    rows: dict[int, np.ndarray]
    costs: dict[int, np.ndarray]
    scored: bool = True

    @classmethod
    def by_fitness(cls, listing: Listing, divergence: np.ndarray, fitness: Fitness) -> "SortedTilings":
        """Sort the tilings, given the `divergence` of each of the listing's regions."""
        rows = {}
        costs = {}
        for size, group in listing.groups.items():
            scores = fitness.over_tilings(divergence, listing.areas, group)
            unsorted = np.rint(scores / -_UNIT).astype(np.int64)
            rows[size] = np.argsort(unsorted).astype(np.int32)
            costs[size] = unsorted[rows[size]]
        return cls(listing, rows, costs)

    @classmethod
    def unscored(cls, listing: Listing) -> "SortedTilings":
        """Keep the listing's order, for data without labels. A ranking then has the fewest regions first."""
        rows = {size: np.arange(len(group), dtype=np.int32) for size, group in listing.groups.items()}
        costs = {size: np.zeros(len(group), np.int64) for size, group in listing.groups.items()}
        return cls(listing, rows, costs, scored=False)

    def best(self) -> dict[int, float]:
        """Return the greatest mean divergence for each size."""
        return {size: float(costs[0]) * -_UNIT for size, costs in self.costs.items()}

    def only(
        self, regions: int | None = None, equal: bool = False, together: Sequence[int] = ()
    ) -> "SortedTilings":
        """Return just the tilings that have that many regions, are equal, and keep these tiles together."""
        sizes = self.listing.equal if equal else self.rows
        holds_together = self.listing.regions[:, list(together)].sum(axis=1) == len(together)
        kept_rows = {}
        kept_costs = {}
        for size in sizes:
            if regions is not None and size != regions:
                continue
            rows = self.rows[size]
            keep = np.ones(len(rows), bool)
            if equal:
                keep &= np.isin(rows, self.listing.equal[size])
            if together:
                has_such_region = holds_together[self.listing.groups[size]].any(axis=1)
                keep &= has_such_region[rows]
            if keep.any():
                kept_rows[size] = rows[keep]
                kept_costs[size] = self.costs[size][keep]
        return SortedTilings(self.listing, kept_rows, kept_costs, self.scored)


class _Group(NamedTuple):
    """One mask's tilings with `size` regions, best first. λ adds `penalty` to each of their `costs`.

    A tiling's *place* is its position in its group, and its *index* its position in the whole ranking.
    """

    size: int
    tilings: SortedTilings
    costs: np.ndarray
    penalty: int

    def cost_at(self, place: int) -> int:
        return int(self.costs[place]) + self.penalty

    def entries(self, first_place: int, indices: list[int]) -> list[Entry]:
        """Return a run of tilings from `first_place` on, which stand at these indices of the ranking."""
        listing = self.tilings.listing
        run = slice(first_place, first_place + len(indices))
        rows = self.tilings.rows[self.size][run]
        kappas = listing.membership(listing.groups[self.size][rows]).tolist()
        fitnesses = (self.costs[run] + self.penalty) * -_UNIT + 0.0  # The sum turns -0.0 into 0.0.
        return [
            Entry(listing.mask, tuple(kappa), index + 1, fitness if self.tilings.scored else None)
            for kappa, index, fitness in zip(kappas, indices, fitnesses.tolist(), strict=True)
        ]


class Ranking:
    """Tilings from best to worst under one λ. Ties go to the tiling with fewer regions.

    `others` are the tilings of further masks, in the same list. They share one undivided frame.
    """

    def __init__(
        self, tilings: SortedTilings, lam: float = 0.0, others: Sequence[SortedTilings] = ()
    ) -> None:
        self.tilings = tilings
        self.lam = lam
        region_cost = round(lam / _UNIT)
        groups = []
        for of_mask in (tilings, *others):
            for size, costs in of_mask.costs.items():
                if size > 1 or of_mask is tilings:
                    groups.append(_Group(size, of_mask, costs, penalty=size * region_cost))
        # Wherever costs tie, the earlier group wins.
        self._groups = sorted(groups, key=attrgetter("size"))

    def __len__(self) -> int:
        return sum(len(group.costs) for group in self._groups)

    def __getitem__(self, index: int) -> Entry:
        if not 0 <= index < len(self):
            raise IndexError(index)
        [entry] = self.page(index, 1)
        return entry

    def __iter__(self) -> Iterator[Entry]:
        for start in range(0, len(self), _PAGE):
            yield from self.page(start, _PAGE)

    def page(self, start: int, count: int) -> list[Entry]:
        """Return up to `count` entries from index `start` on, by merging the next `count` of each group."""
        if start >= len(self):
            return []
        first_places = self._counts_before(start)
        next_costs = [
            group.costs[first : first + count] + group.penalty
            for group, first in zip(self._groups, first_places, strict=True)
        ]
        group_numbers = np.repeat(np.arange(len(next_costs)), [len(costs) for costs in next_costs])
        cheapest = np.argsort(np.concatenate(next_costs), kind="stable")[:count]
        groups_on_page = group_numbers[cheapest]

        entries = []
        for number in np.unique(groups_on_page).tolist():
            indices = start + np.flatnonzero(groups_on_page == number)
            entries += self._groups[number].entries(first_places[number], indices.tolist())
        return sorted(entries, key=_by_rank)

    def leaders(self) -> list[Entry]:
        """Return the best tiling of each size, best first."""
        best_of_groups = [self._entry_at(number, place=0) for number in range(len(self._groups))]
        best_of_size: dict[int, Entry] = {}
        for entry in sorted(best_of_groups, key=_by_rank):
            best_of_size.setdefault(entry.regions, entry)
        return list(best_of_size.values())

    def find(self, membership: tuple[int, ...], mask: str | None = None) -> Entry | None:
        """Return the entry of a tiling of the named mask, by default the first, or None if it is not here."""
        name = mask or self.tilings.listing.mask.name
        size = max(membership) + 1
        for number, group in enumerate(self._groups):
            listing = group.tilings.listing
            if listing.mask.name == name and group.size == size:
                places = np.flatnonzero(group.tilings.rows[size] == listing.find(membership))
                return self._entry_at(number, int(places[0])) if len(places) else None
        return None

    def _counts_up_to(self, cost: int) -> list[int]:
        """Return how many tilings of each group cost at most this.

        NumPy's own search would let go of the interpreter each time, and then wait for it behind a worker.
        """
        return [bisect_right(group.costs.data, cost - group.penalty) for group in self._groups]

    def _counts_before(self, index: int) -> list[int]:
        """Return how many tilings of each group come before `index`."""
        least = min(group.cost_at(0) for group in self._groups)
        greatest = max(group.cost_at(-1) for group in self._groups)
        every_cost = range(least, greatest + 1)
        cost_at_index = least + bisect_right(
            every_cost, index, key=lambda cost: sum(self._counts_up_to(cost))
        )

        # All that are cheaper come before it. Those that tie with it fill the gap, group after group.
        counts = self._counts_up_to(cost_at_index - 1)
        for number, with_ties in enumerate(self._counts_up_to(cost_at_index)):
            ties = with_ties - counts[number]
            gap = index - sum(counts)
            counts[number] += min(ties, gap)
        return counts

    def _entry_at(self, group_number: int, place: int) -> Entry:
        """Return the entry at a place in a group. Its ties in earlier groups come before it."""
        group = self._groups[group_number]
        cost = group.cost_at(place)
        in_earlier_groups = sum(self._counts_up_to(cost)[:group_number])
        in_later_groups = sum(self._counts_up_to(cost - 1)[group_number + 1 :])
        [entry] = group.entries(place, [in_earlier_groups + place + in_later_groups])
        return entry
