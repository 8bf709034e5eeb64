"""Compiled loops over bit sets: a mask's connected regions, and its exact covers by them."""

import numba
import numpy as np

_ONE = np.uint64(1)


@numba.njit(nogil=True, cache=True)
def connected_sets(beside: np.ndarray, largest: int, found: np.ndarray) -> int:
    """Write each region of up to `largest` tiles, by lowest tile. Returns how many, or -1 if too many.

    A region grows by each tile on its edge in turn, and those whose turn is still to come are barred below
    that. So a region comes after all its parts that share its lowest tile, and just before all that grows
    from it.
    """
    regions, waiting, tried, barred = np.zeros((4, largest + 1), np.uint64)
    count = 0
    for first in range(len(beside)):
        bit = _ONE << np.uint64(first)
        size, waiting[0], tried[0], barred[0] = 0, bit, 0, bit - _ONE
        while size >= 0:
            if size == largest or not waiting[size]:
                size -= 1
            elif count == len(found):
                return -1
            else:
                tile = _lowest(waiting[size])
                bit = _ONE << np.uint64(tile)
                found[count] = regions[size + 1] = regions[size] | bit
                barred[size + 1] = barred[size] | waiting[size]
                waiting[size + 1], tried[size + 1] = (tried[size] | beside[tile]) & ~barred[size + 1], 0
                waiting[size] ^= bit
                tried[size] |= bit
                size, count = size + 1, count + 1
    return count


@numba.njit(nogil=True, cache=True)
def _lowest(bits: np.uint64) -> np.int64:
    """The exponent of that bit as a float. A loop would cost a mispredicted branch each time."""
    return (np.float64(bits & (~bits + _ONE)).view(np.int64) >> 52) - 1023


@numba.njit(nogil=True, cache=True)
def past_supersets(regions: np.ndarray) -> np.ndarray:
    """For each region, the place of the next that does not contain it, and so may fit where it does not."""
    skips = np.empty(len(regions), np.uint32)
    for place in range(len(regions) - 1, -1, -1):
        other = place + 1
        while other < len(regions) and not regions[place] & ~regions[other]:
            other = skips[other]
        skips[place] = other
    return skips


@numba.njit(nogil=True, cache=True)
def walk_covers(
    regions: np.ndarray,
    skips: np.ndarray,
    starts: np.ndarray,
    whole: np.uint64,
    places: np.ndarray,
    found: np.ndarray,
    budget: int,
) -> bool:
    """Cover the lowest free tile by each region that fits; those of tile t are ``starts[t]:starts[t + 1]``.

    A cover by k regions is written at ``found[places[k]]``, unless `found` is empty, and `places` moves on.
    Says whether it finished within `budget` comparisons.
    """
    frees, path, ends = np.zeros((3, len(starts)), np.uint64)
    depth, free, choice, end = 0, whole, np.uint64(0), np.uint64(starts[1])
    while budget > 0:
        budget -= 1
        if choice >= end:
            if not depth:
                return True
            depth -= 1
            free, choice, end = frees[depth], path[depth] + _ONE, ends[depth]
        elif regions[choice] & ~free:
            choice = np.uint64(skips[choice])
        elif regions[choice] != free:
            frees[depth], path[depth], ends[depth] = free, choice, end
            free ^= regions[choice]
            depth, choice, end = (
                depth + 1,
                np.uint64(starts[_lowest(free)]),
                np.uint64(starts[_lowest(free) + 1]),
            )
        else:
            path[depth], first = choice, np.uint64(places[depth + 1])
            for step in range(np.uint64(depth + 1 if len(found) else 0)):
                found[first + step] = path[step]
            places[depth + 1] += depth + 1
            choice = end  # In the order of `connected_sets`, nothing later fits.
    return False
