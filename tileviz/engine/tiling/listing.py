"""List every tiling of a mask, as exact covers of its tiles by connected regions.

Regions are bit sets while they are listed, but callers see only tile arrays and membership vectors.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.bitsets import bit_set
from tileviz.engine.tiling.counting import equal_sizes, quick_count
from tileviz.engine.tiling.mask import Mask

MAX_TILINGS = 5_000_000
#: What `Listing.find` returns for a tiling that is not listed.
NOT_LISTED = -1

_MAX_REGIONS = 300_000
_MAX_COMPARISONS = 1_000_000_000
#: A region must fit in a uint64.
_MAX_TILES = 64
#: With up to this many tiles, even all their partitions are within the limit, so nothing need be counted.
_ALWAYS_FEW = 12


class TooMany(UserError):
    """The mask is fine, but its tilings are past `MAX_TILINGS`."""


class _PastLimit(Exception):
    """Listing has met one of this module's limits."""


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
        """Return the vectors κ, (..., tiles), of some rows of one group, (..., regions)."""
        *leading, size = tilings.shape
        kappas = np.zeros((*leading, len(self.mask)), np.uint8)
        for label in range(1, size):
            kappas += self.regions[tilings[..., label]] * np.uint8(label)
        return kappas

    def memberships(self) -> np.ndarray:
        """Return every κ in dictionary order, which is the order of the paper's Algorithm 1."""
        kappas = np.concatenate([self.membership(group) for group in self.groups.values()])
        last_tile_first = kappas.T[::-1]  # lexsort's main key is its last.
        return kappas[np.lexsort(last_tile_first)]

    @cached_property
    def equal(self) -> dict[int, np.ndarray]:
        """The rows that are equal tilings, for each group that has any."""
        tiles_in_region = self.regions.sum(axis=1)
        equal_rows = {}
        for size, group in self.groups.items():
            tiles_each, left_over = divmod(len(self.mask), size)
            if left_over:
                continue
            has_its_share = tiles_in_region == tiles_each
            rows = np.flatnonzero(has_its_share[group].all(axis=1))
            if len(rows):
                equal_rows[size] = rows
        return equal_rows

    def find(self, membership: tuple[int, ...]) -> int:
        """Return the row of κ in its group, or `NOT_LISTED`."""
        size = max(membership) + 1
        if size not in self.groups or len(membership) != len(self.mask):
            return NOT_LISTED

        # With 1 for a tile inside and -1 for one outside, only the same region adds up to the full count.
        own_regions = np.arange(size)[:, None] == membership
        signs = np.where(own_regions, np.float32(1), np.float32(-1))
        is_same = signs @ self.regions.T == own_regions.sum(axis=1)[:, None]
        if not is_same.any(axis=1).all():
            return NOT_LISTED

        region_numbers = is_same.argmax(axis=1).tolist()
        group = self.groups[size]
        row = bisect_left(group, region_numbers, key=np.ndarray.tolist)
        if row < len(group) and group[row].tolist() == region_numbers:
            return row
        return NOT_LISTED


def list_tilings(mask: Mask, equal: bool = False, progress: Progress = QUIET) -> Listing:
    """List a mask's tilings, or only the `equal` ones. Past the limit, raise `TooMany` at once."""
    try:
        _check_size(mask, equal, progress)
        bit_sets, groups = _list(mask, equal, progress)
    except _PastLimit:
        raise _refusal(mask, equal, progress) from None
    tiles = np.arange(len(mask), dtype=np.uint64)
    regions = ((bit_sets[:, None] >> tiles) & 1).astype(bool)
    return Listing(mask, regions, groups)


def _check_size(mask: Mask, equal: bool, progress: Progress) -> None:
    if len(mask) > _MAX_TILES:
        raise _PastLimit
    if len(mask) > _ALWAYS_FEW and quick_count(mask, equal, progress).value > MAX_TILINGS:
        raise _PastLimit


def _refusal(mask: Mask, equal: bool, progress: Progress) -> TooMany:
    count = quick_count(mask, equal, progress)
    tilings = "equal tilings" if equal else "tilings"
    if count.value > MAX_TILINGS:
        return TooMany(
            f"{mask.title} has {count} {tilings}, too many to list (the limit is {MAX_TILINGS:,})."
        )
    return TooMany(f"{mask.title} has {count} {tilings}, but too many possible regions to list them.")


def _list(mask: Mask, equal: bool, progress: Progress) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Return the regions as bit sets, and the groups of tilings. Region 0 is the whole frame."""
    whole = np.uint64(bit_set(range(len(mask))))
    pools = _region_pools(mask, equal)
    groups = {1: np.zeros((1, 1), np.int32)}
    first_number = 1
    for pool in progress.track("Listing tilings", pools):
        room = MAX_TILINGS - sum(map(len, groups.values()))
        for size, group in _covers(pool, len(mask), room, progress).items():
            group += first_number
            groups[size] = group
        first_number += len(pool)
    return np.concatenate([[whole], *pools]), dict(sorted(groups.items()))


def _region_pools(mask: Mask, equal: bool) -> list[np.ndarray]:
    """Return the regions short of the whole frame, in pools within which they may be combined.

    Equal tilings have a pool for each number of tiles. Otherwise there is just one.
    """
    from tileviz.engine.tiling import covers  # numba is slow to import.

    candidates = equal_sizes(mask) if equal else range(1, len(mask) + 1)
    tile_counts = [tiles for tiles in candidates if tiles < len(mask)]
    beside = np.array([bit_set(others) for others in mask.neighbours], np.uint64)
    found = np.empty(_MAX_REGIONS, np.uint64)
    count = covers.connected_sets(beside, found, np.zeros((4, max(tile_counts, default=0) + 1), np.uint64))
    if count == covers.NO_ROOM:
        raise _PastLimit
    regions = found[:count]
    if equal:
        return [regions[np.bitwise_count(regions) == tiles] for tiles in tile_counts]
    return [regions]


def _covers(pool: np.ndarray, tiles: int, room: int, progress: Progress) -> dict[int, np.ndarray]:
    """Return the exact covers by a pool's regions, in groups, if there are at most `room` of them.

    A first walk only measures each group, so that the second can write them all into one array.
    """
    from tileviz.engine.tiling import covers  # numba is slow to import.

    whole = np.uint64(bit_set(range(tiles)))
    lowest_tiles = np.bitwise_count((pool & -pool) - 1)
    starts = lowest_tiles.searchsorted(np.arange(tiles + 1))
    skips = np.empty(len(pool), np.uint32)
    covers.past_supersets(pool, skips)
    stack = np.zeros((3, tiles + 1), np.uint64)

    lengths = np.zeros(tiles + 1, np.int64)
    nowhere = np.empty(0, np.int32)
    finished = covers.walk_covers(pool, skips, starts, whole, lengths, nowhere, _MAX_COMPARISONS, stack)
    sizes = np.flatnonzero(lengths).tolist()
    if not finished or sum(lengths[size] // size for size in sizes) > room:
        raise _PastLimit
    progress.check()

    ends = lengths.cumsum()
    firsts = ends - lengths
    found = np.empty(lengths.sum(), np.int32)
    covers.walk_covers(pool, skips, starts, whole, firsts.copy(), found, _MAX_COMPARISONS, stack)
    return {size: found[firsts[size] : ends[size]].reshape(-1, size) for size in sizes}
