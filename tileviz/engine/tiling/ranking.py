"""A ranking of millions of tilings that is read an entry at a time.

λ does not change the order among tilings with as many regions. So each such group is sorted once, and
a rank under any λ is found by bisection across the groups, with no merged list.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tileviz.engine.tiling.fitness import Fitness
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask

#: Costs are whole numbers of this unit, so that ties, and hence ranks, are exact.
_UNIT = 2.0**-44
MAX_LAMBDA = 1000.0


@dataclass(frozen=True)
class Entry:
    """A tiling with its rank, from 1, and its fitness: mean divergence less λ for each region."""

    mask: Mask
    membership: tuple[int, ...]
    rank: int
    fitness: float | None

    @property
    def regions(self) -> int:
        return max(self.membership) + 1


@dataclass(frozen=True, eq=False)
class SortedTilings:
    """For each number of regions, rows of the listing from best to worst, and their costs."""

    listing: Listing
    rows: dict[int, np.ndarray]
    costs: dict[int, np.ndarray]
    scored: bool = True

    @classmethod
    def by_fitness(cls, listing: Listing, divergence: np.ndarray, fitness: Fitness) -> "SortedTilings":
        rows, costs = {}, {}
        for k, group in listing.groups.items():
            cost = np.rint(fitness.over_tilings(divergence, listing.areas, group) / -_UNIT).astype(np.int64)
            rows[k] = np.argsort(cost).astype(np.int32)
            costs[k] = cost[rows[k]]
        return cls(listing, rows, costs)

    @classmethod
    def unscored(cls, listing: Listing) -> "SortedTilings":
        """For data without labels: fewest regions first."""
        rows = {k: np.arange(len(group), dtype=np.int32) for k, group in listing.groups.items()}
        return cls(listing, rows, {k: np.zeros(len(row), np.int64) for k, row in rows.items()}, scored=False)

    def best(self) -> dict[int, float]:
        """The greatest mean divergence for each number of regions."""
        return {k: float(cost[0]) * -_UNIT for k, cost in self.costs.items()}

    def only(self, regions: int | None = None, equal: bool = False) -> "SortedTilings":
        """Just the tilings with that many regions, or just the equal ones, or both."""
        sizes = [k for k in (self.listing.equal if equal else self.rows) if regions in (None, k)]
        keep = {k: np.isin(self.rows[k], self.listing.equal[k]) if equal else slice(None) for k in sizes}
        rows, costs = ({k: arrays[k][keep[k]] for k in sizes} for arrays in (self.rows, self.costs))
        return SortedTilings(self.listing, rows, costs, self.scored)


class Ranking:
    """Tilings from best to worst under one λ. Ties go to the tiling with fewer regions."""

    def __init__(self, tilings: SortedTilings, lam: float = 0.0) -> None:
        self.tilings = tilings
        self._penalty = {k: k * round(lam / _UNIT) for k in tilings.rows}

    def __len__(self) -> int:
        return sum(map(len, self.tilings.rows.values()))

    def __getitem__(self, index: int) -> Entry:
        if not 0 <= index < len(self):
            raise IndexError(index)
        return self.page(index, 1)[0]

    def __iter__(self) -> Iterator[Entry]:
        for start in range(0, len(self), 4096):
            yield from self.page(start, 4096)

    def page(self, start: int, count: int) -> list[Entry]:
        """Up to `count` entries from index `start`."""
        if start >= len(self):
            return []
        heads = [
            (cost + self._penalty[k], k, place)
            for k, first in self._taken(start).items()
            for place, cost in enumerate(self.tilings.costs[k][first : first + count].tolist(), first)
        ]
        return [
            self._entry(k, place, start + step) for step, (_, k, place) in enumerate(sorted(heads)[:count])
        ]

    def leaders(self) -> list[Entry]:
        """The best tiling of each size, best first."""
        return sorted((self._ranked(k, 0) for k in self.tilings.rows), key=lambda entry: entry.rank)

    def find(self, membership: tuple[int, ...]) -> Entry | None:
        """The entry of a tiling, if it is one of these."""
        k, row = self.tilings.listing.find(np.array(membership)) or (0, 0)
        places = np.flatnonzero(self.tilings.rows.get(k, np.empty(0)) == row)
        return self._ranked(k, int(places[0])) if len(places) else None

    def _up_to(self, cost: int) -> dict[int, int]:
        """How many of each group cost at most this."""
        return {
            k: int(c.searchsorted(cost - self._penalty[k], "right")) for k, c in self.tilings.costs.items()
        }

    def _taken(self, index: int) -> dict[int, int]:
        """How many of each group come before `index`."""
        ends = [int(c[end]) + self._penalty[k] for k, c in self.tilings.costs.items() for end in (0, -1)]
        span = range(min(ends), max(ends) + 1)
        cost = span[bisect_right(span, index, key=lambda cost: sum(self._up_to(cost).values()))]
        taken = self._up_to(cost - 1)
        for k, with_ties in self._up_to(cost).items():
            taken[k] += min(with_ties - taken[k], index - sum(taken.values()))
        return taken

    def _ranked(self, size: int, place: int) -> Entry:
        cost = int(self.tilings.costs[size][place]) + self._penalty[size]
        below, tied = self._up_to(cost - 1), self._up_to(cost)
        return self._entry(
            size, place, place + sum((tied if k < size else below)[k] for k in tied if k != size)
        )

    def _entry(self, size: int, place: int, index: int) -> Entry:
        listing = self.tilings.listing
        kappa = listing.membership(listing.groups[size][self.tilings.rows[size][place]])
        fitness = (int(self.tilings.costs[size][place]) + self._penalty[size]) * -_UNIT
        return Entry(listing.mask, tuple(kappa.tolist()), index + 1, fitness if self.tilings.scored else None)
