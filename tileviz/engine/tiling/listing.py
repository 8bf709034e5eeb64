"""List every tiling of a mask, as exact covers of its tiles by connected regions.

Regions are bit sets, and those stay in this module: others see tile arrays and membership vectors.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.counting import equal_sizes, quick_count
from tileviz.engine.tiling.mask import Mask

MAX_TILINGS = 5_000_000
_MAX_REGIONS = 300_000
_MAX_COMPARISONS = 4_000_000_000
_ONE = np.uint64(1)


class TooMany(UserError):
    """The mask is fine, but its tilings are past `MAX_TILINGS`."""


@dataclass(frozen=True, eq=False)
class Listing:
    """All tilings of a mask or, if not `complete`, the best that a search met.

    `regions` is a (regions, tiles) boolean array. ``groups[k]`` is a (tilings, k) array of region
    numbers: the tilings with k regions, each in the order of its regions' first tiles.
    """

    mask: Mask
    regions: np.ndarray
    groups: dict[int, np.ndarray]
    complete: bool = True

    def __len__(self) -> int:
        return sum(map(len, self.groups.values()))

    @cached_property
    def areas(self) -> np.ndarray:
        """Each region's share of the frame."""
        return self.regions @ self.mask.areas

    def membership(self, tilings: np.ndarray) -> np.ndarray:
        """The vectors κ, (..., tiles), of rows of a group."""
        kappa = np.zeros((*tilings.shape[:-1], len(self.mask)), np.uint8)
        for label in range(1, tilings.shape[-1]):
            kappa += self.regions[tilings[..., label]] * np.uint8(label)
        return kappa

    def memberships(self) -> np.ndarray:
        """Every κ, in dictionary order, which is that of the paper's Algorithm 1."""
        kappa = np.concatenate([self.membership(group) for group in self.groups.values()])
        return kappa[np.lexsort(kappa.T[::-1])]

    @cached_property
    def equal(self) -> dict[int, np.ndarray]:
        """For each group that has any, the rows that are equal tilings."""
        tiles = self.regions.sum(axis=1)
        rows = {
            k: np.flatnonzero((tiles == len(self.mask) // k)[group].all(axis=1))
            for k, group in self.groups.items()
            if len(self.mask) % k == 0
        }
        return {k: found for k, found in rows.items() if len(found)}

    def find(self, membership: tuple[int, ...]) -> int:
        """The row of κ in its group, or -1 if it is not there."""
        group = self.groups.get(max(membership) + 1)
        if group is None or len(membership) != len(self.mask):
            return -1
        rows = np.arange(len(group))
        for label in range(group.shape[1]):
            matches = (self.regions == np.equal(membership, label)).all(axis=1)
            rows = rows[matches[group[rows, label]]]
        return int(rows[0]) if len(rows) else -1


def list_tilings(mask: Mask, equal: bool = False, progress: Progress = QUIET) -> Listing:
    """Raises `TooMany` at once, with the count, for a mask past the limit."""
    count = quick_count(mask, equal, progress)
    refusal = TooMany(
        f"{mask.title} has {count} {'equal ' * equal}tilings, "
        f"too many to list (the limit is {MAX_TILINGS:,})."
    )
    if count.value > MAX_TILINGS or len(mask) > 64:
        raise refusal
    tiles = np.arange(len(mask), dtype=np.uint64)
    whole = np.bitwise_or.reduce(_ONE << tiles, keepdims=True)
    sizes = equal_sizes(mask)[:-1] if equal else list(range(1, len(mask)))
    try:
        by_size = _connected_sets(mask, max(sizes, default=0))
        pools = [by_size[size - 1] for size in sizes] if equal else [np.concatenate([whole[:0], *by_size])]
        groups = {1: np.zeros((1, 1), np.int32)}
        offset = 1
        for pool in pools:
            groups |= {k: covers + offset for k, covers in _exact_covers(pool, whole, progress).items()}
            offset += len(pool)
    except OverflowError:
        raise refusal from None
    bits = np.concatenate([whole, *pools])
    return Listing(mask, (bits[:, None] >> tiles & _ONE).astype(bool), dict(sorted(groups.items())))


def _connected_sets(mask: Mask, largest: int) -> list[np.ndarray]:
    """The regions of 1, 2, ... `largest` tiles, each size grown from the one before."""
    own = _ONE << np.arange(len(mask), dtype=np.uint64)
    beside = np.array([sum(1 << other for other in others) for others in mask.neighbours], np.uint64)
    by_size = [own]
    while len(by_size) < largest:
        last = by_size[-1][:, None]
        by_size.append(np.unique((last | own)[(last & beside != 0) & (last & own == 0)]))
        if sum(map(len, by_size)) > _MAX_REGIONS:
            raise OverflowError
    return by_size[:largest]


def _exact_covers(regions: np.ndarray, whole: np.ndarray, progress: Progress) -> dict[int, np.ndarray]:
    """Extend all partial covers at once, each by every region that starts at its lowest free tile."""
    found: dict[int, np.ndarray] = {}
    free, paths = whole, np.empty((1, 0), np.int32)
    while len(free):
        progress.update("Listing tilings")
        distinct, which = np.unique(free, return_inverse=True)
        owners, moves = _moves(distinct, regions, progress)
        first = np.searchsorted(owners, np.arange(len(distinct) + 1))
        counts = np.diff(first)[which]
        if counts.sum() + sum(map(len, found.values())) > MAX_TILINGS:
            raise OverflowError
        parents = np.repeat(np.arange(len(free)), counts)
        chosen = moves[np.arange(len(parents)) + (first[which] + counts - counts.cumsum())[parents]]
        free, paths = free[parents] ^ regions[chosen], np.column_stack([paths[parents], chosen])
        done = free == 0
        if done.any():
            found[paths.shape[1]] = paths[done]
        free, paths = free[~done], paths[~done]
    return found


def _moves(free: np.ndarray, regions: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (free set, region that fits it and holds its lowest tile), sorted by the first."""
    starts, lowest = regions & -regions, free & -free
    owners, moves = [], []
    for bit in np.unique(lowest):
        sets, candidates = np.flatnonzero(lowest == bit), np.flatnonzero(starts == bit)
        if len(sets) * len(candidates) > _MAX_COMPARISONS:
            raise OverflowError
        for block in np.array_split(sets, len(sets) * len(candidates) // 1_000_000 + 1):
            progress.check()
            row, column = np.nonzero(regions[candidates] & ~free[block, None] == 0)
            owners.append(block[row])
            moves.append(candidates[column].astype(np.int32))
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    return owner[order], np.concatenate(moves)[order]
