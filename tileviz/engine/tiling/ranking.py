"""A ranking of millions of tilings that is read an entry at a time.

λ does not change the order among tilings with as many regions. So each such group is sorted once, and
a rank under any λ is found by bisection across the groups, with no merged list.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tileviz.engine.tiling.fitness import Fitness
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling

#: Costs are whole numbers of this unit, so that ties, and hence ranks, are exact.
_UNIT = 2.0**-44
MAX_LAMBDA = 1000.0  # With 256 regions, costs still fit 64 bits.


@dataclass(frozen=True)
class Entry:
    """A tiling with its rank, from 1, and its fitness: mean divergence less λ for each region.

    The rank is 0 for a tiling that is in no ranking.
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

    def only(
        self, regions: int | None = None, equal: bool = False, together: Sequence[int] = ()
    ) -> "SortedTilings":
        """Just those with that many regions, that are equal, and that keep these tiles in one region."""
        rows, costs = {}, {}
        holds = self.listing.regions[:, list(together)].sum(axis=1) == len(together)
        for k in self.listing.equal if equal else self.rows:
            if regions in (None, k):
                keep = (
                    np.isin(self.rows[k], self.listing.equal[k])
                    if equal
                    else np.ones(len(self.rows[k]), bool)
                )
                if together:
                    keep &= holds[self.listing.groups[k]].any(axis=1)[self.rows[k]]
                if keep.any():
                    rows[k], costs[k] = self.rows[k][keep], self.costs[k][keep]
        return SortedTilings(self.listing, rows, costs, self.scored)


class _Group(NamedTuple):
    """One mask's tilings with `size` regions."""

    size: int
    tilings: SortedTilings
    costs: np.ndarray
    penalty: int


class Ranking:
    """Tilings from best to worst under one λ. Ties go to the tiling with fewer regions.

    `others` are the tilings of further masks, in the same list. They share one undivided frame.
    """

    def __init__(
        self, tilings: SortedTilings, lam: float = 0.0, others: Sequence[SortedTilings] = ()
    ) -> None:
        self.tilings, self.lam = tilings, lam
        self._groups = sorted(
            (
                _Group(k, part, costs, k * round(lam / _UNIT))
                for part in (tilings, *others)
                for k, costs in part.costs.items()
                if k > 1 or part is tilings
            ),
            key=lambda group: group.size,
        )

    def __len__(self) -> int:
        return sum(len(group.costs) for group in self._groups)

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
        firsts = self._taken(start)
        heads = [
            group.costs[first : first + count] + group.penalty
            for group, first in zip(self._groups, firsts, strict=True)
        ]
        owners = np.repeat(np.arange(len(heads)), list(map(len, heads)))[
            np.argsort(np.concatenate(heads), kind="stable")[:count]
        ]
        entries = []
        for number in np.unique(owners).tolist():
            entries += self._entries(
                self._groups[number], firsts[number], (start + np.flatnonzero(owners == number)).tolist()
            )
        return sorted(entries, key=lambda entry: entry.rank)

    def leaders(self) -> list[Entry]:
        """The best tiling of each size, best first."""
        ranked = sorted(
            (self._ranked(number, 0) for number in range(len(self._groups))), key=lambda entry: entry.rank
        )
        return sorted(
            {entry.regions: entry for entry in reversed(ranked)}.values(), key=lambda entry: entry.rank
        )

    def find(self, membership: tuple[int, ...], mask: str | None = None) -> Entry | None:
        """The entry of a tiling of the named mask, by default the first, if it is one of these."""
        for number, group in enumerate(self._groups):
            listing = group.tilings.listing
            if (listing.mask.name, group.size) == (
                mask or self.tilings.listing.mask.name,
                max(membership) + 1,
            ):
                places = np.flatnonzero(group.tilings.rows[group.size] == listing.find(membership))
                return self._ranked(number, int(places[0])) if len(places) else None
        return None

    def _up_to(self, cost: int) -> list[int]:
        """How many of each group cost at most this. NumPy's search would let go of the interpreter each
        time.
        """
        return [bisect_right(group.costs.data, cost - group.penalty) for group in self._groups]

    def _taken(self, index: int) -> list[int]:
        """How many of each group come before `index`."""
        ends = [int(group.costs[end]) + group.penalty for group in self._groups for end in (0, -1)]
        span = range(min(ends), max(ends) + 1)
        cost = span[bisect_right(span, index, key=lambda cost: sum(self._up_to(cost)))]
        taken = self._up_to(cost - 1)
        for number, with_ties in enumerate(self._up_to(cost)):
            taken[number] += min(with_ties - taken[number], index - sum(taken))
        return taken

    def _ranked(self, number: int, place: int) -> Entry:
        group = self._groups[number]
        cost = int(group.costs[place]) + group.penalty
        index = place + sum(self._up_to(cost)[:number]) + sum(self._up_to(cost - 1)[number + 1 :])
        return self._entries(group, place, [index])[0]

    @staticmethod
    def _entries(group: _Group, first: int, indices: list[int]) -> list[Entry]:
        """A run of a group's tilings from place `first`, which stand at these indices of the ranking."""
        listing, run = group.tilings.listing, slice(first, first + len(indices))
        kappas = listing.membership(listing.groups[group.size][group.tilings.rows[group.size][run]]).tolist()
        values = ((group.costs[run] + group.penalty) * -_UNIT + 0.0).tolist()
        return [
            Entry(listing.mask, tuple(kappa), index + 1, value if group.tilings.scored else None)
            for kappa, index, value in zip(kappas, indices, values, strict=True)
        ]
