"""List every tiling of a mask, as exact covers of its tiles by connected regions.

Regions are bit sets, and those stay here and in `covers`: others see tile arrays and membership vectors.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.counting import equal_sizes, quick_count
from tileviz.engine.tiling.mask import Mask

MAX_TILINGS = 5_000_000
_MAX_REGIONS = 300_000
_MAX_COMPARISONS = 1_000_000_000
_ALWAYS_FEW = 12  # Tiles. Even all their partitions are within the limit, so there is no need to count.


class TooMany(UserError):
    """The mask is fine, but its tilings are past `MAX_TILINGS`."""


@dataclass(frozen=True, eq=False)
class Listing:
    """All tilings of a mask or, if not `complete`, the best that a search met.

    `regions` is a (regions, tiles) boolean array. ``groups[k]`` is a (tilings, k) array of region
    numbers: the tilings with k regions, each in the order of its regions' first tiles. The rows are in
    dictionary order.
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
        # With 1 for a tile inside and -1 for one outside, only the same region adds up to the full size.
        own = np.arange(group.shape[1])[:, None] == membership
        matches = np.where(own, np.float32(1), np.float32(-1)) @ self.regions.T == own.sum(axis=1)[:, None]
        wanted = np.where(matches.any(axis=1), matches.argmax(axis=1), -1).tolist()
        row = bisect_left(group, wanted, key=np.ndarray.tolist)
        return row if row < len(group) and group[row].tolist() == wanted else -1


def list_tilings(mask: Mask, equal: bool = False, progress: Progress = QUIET) -> Listing:
    """Raises `TooMany` at once, with the count, for a mask past the limit."""
    try:
        if len(mask) > 64 or (
            len(mask) > _ALWAYS_FEW and quick_count(mask, equal, progress).value > MAX_TILINGS
        ):
            raise OverflowError
        bits, groups = _list(mask, equal, progress)
    except OverflowError:
        count = quick_count(mask, equal, progress)
        kind = "equal " * equal
        if count.value > MAX_TILINGS:
            raise TooMany(
                f"{mask.title} has {count} {kind}tilings, too many to list (the limit is {MAX_TILINGS:,})."
            ) from None
        raise TooMany(
            f"{mask.title} has {count} {kind}tilings, but too many possible regions to list them."
        ) from None
    return Listing(mask, (bits[:, None] >> np.arange(len(mask), dtype=np.uint64) & 1).astype(bool), groups)


def _list(mask: Mask, equal: bool, progress: Progress) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    from tileviz.engine.tiling.covers import (
        connected_sets,
        past_supersets,
        walk_covers,
    )  # numba is slow to import.

    tiles, whole, bits = len(mask), np.uint64(2 ** len(mask) - 1), np.empty(_MAX_REGIONS, np.uint64)
    sizes = equal_sizes(mask)[:-1] if equal else range(1, tiles)
    beside = np.array([sum(1 << other for other in others) for others in mask.neighbours], np.uint64)
    if (count := connected_sets(beside, max(sizes, default=0), bits)) < 0:
        raise OverflowError
    bits, groups, offset = bits[:count], {1: np.zeros((1, 1), np.int32)}, 1
    pools = [bits[np.bitwise_count(bits) == size] for size in sizes] if equal else [bits]
    for pool in progress.track("Listing tilings", pools):
        starts = np.bitwise_count((pool & -pool) - 1).searchsorted(np.arange(tiles + 1))
        skips, lengths = past_supersets(pool), np.zeros(tiles + 1, np.int64)
        finished = walk_covers(pool, skips, starts, whole, lengths, np.empty(0, np.int32), _MAX_COMPARISONS)
        if (
            not finished
            or (lengths[1:] // np.arange(1, tiles + 1)).sum() + sum(map(len, groups.values())) > MAX_TILINGS
        ):
            raise OverflowError
        progress.check()
        found, firsts = np.empty(lengths.sum(), np.int32), lengths.cumsum() - lengths
        walk_covers(pool, skips, starts, whole, firsts.copy(), found, _MAX_COMPARISONS)
        found += offset
        groups |= {
            k: found[firsts[k] : firsts[k] + lengths[k]].reshape(-1, k)
            for k in np.flatnonzero(lengths).tolist()
        }
        offset += len(pool)
    return np.concatenate([[whole], *pools]), dict(sorted(groups.items()))
