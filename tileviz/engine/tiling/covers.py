"""Compiled loops over bit sets: a mask's connected regions, and its exact covers by them."""

import numba
import numpy as np

_ONE = np.uint64(1)


@numba.njit(nogil=True, cache=True)
def connected_sets(beside: np.ndarray, largest: int, found: np.ndarray) -> int:
    """Write each region of up to `largest` tiles, by lowest tile. Returns how many, or -1 if too many.

    A region grows by one of the tiles on its edge, and tiles that were passed over are barred below that.
    """
    regions, edges, barred = np.zeros((3, largest + 1), np.uint64)
    count = 0
    for first in range(len(beside)):
        bit = _ONE << np.uint64(first)
        size, regions[0], edges[0], barred[0] = 0, 0, bit, bit - _ONE
        while size >= 0:
            if size == largest or not edges[size]:
                size -= 1
            elif count == len(found):
                return -1
            else:
                tile = _lowest(edges[size])
                bit = _ONE << np.uint64(tile)
                edges[size] ^= bit
                barred[size] |= bit
                found[count] = regions[size + 1] = regions[size] | bit
                barred[size + 1] = barred[size]
                edges[size + 1] = (edges[size] | beside[tile]) & ~barred[size]
                size, count = size + 1, count + 1
    return count


@numba.njit(nogil=True, cache=True)
def _lowest(bits: np.uint64) -> int:
    tile = 0
    while not bits >> np.uint64(tile) & _ONE:
        tile += 1
    return tile


@numba.njit(nogil=True, cache=True)
def walk_covers(
    regions: np.ndarray,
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
    free = np.zeros(len(starts), np.uint64)
    path = np.zeros(len(starts), np.int64)
    ends = np.zeros(len(starts), np.int64)
    depth, free[0], path[0], ends[0] = 0, whole, -1, starts[1]
    while depth >= 0 and budget > 0:
        choice, end, taken = np.uint64(path[depth] + 1), np.uint64(ends[depth]), ~free[depth]
        while choice < end and regions[choice] & taken:
            choice += _ONE
        path[depth] = choice
        if choice == end:
            depth -= 1
        elif free[depth] != regions[choice]:
            rest = free[depth] & ~regions[choice]
            tile, depth = _lowest(rest), depth + 1
            free[depth], path[depth], ends[depth] = rest, starts[tile] - 1, starts[tile + 1]
            budget -= starts[tile + 1] - starts[tile] + 8
        else:
            for step in range(depth + 1 if len(found) else 0):
                found[places[depth + 1] + step] = path[step]
            places[depth + 1] += depth + 1
    return depth < 0
