"""Compiled loops that find a mask's connected regions, and its exact covers by them.

A set of tiles is a uint64 whose bit t stands for tile t. Both walks are depth-first, and keep their stacks
in arrays with an entry for each depth. Numbers are cast to uint64 wherever they meet one, because numba
makes a float of a signed and an unsigned integer, and because it need not test an unsigned index for
being negative. The caller makes every array, since a kernel that makes one takes twice as long to compile.
"""

import numpy as np

from tileviz.engine.compiling import kernel, subroutine

#: What `connected_sets` returns when the regions do not fit.
NO_ROOM = -1

_ONE = np.uint64(1)
# A float64 keeps its exponent, plus the bias, above the mantissa.
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023


@kernel()
def connected_sets(beside: np.ndarray, found: np.ndarray, stack: np.ndarray) -> int:
    """Write each region into `found`, and return how many there are, or `NO_ROOM`.

    `stack` is zeros, (4, sizes), with a column for each size of region from 0 to the largest that is wanted.
    ``beside[t]`` is the set of tile t's neighbours. Regions come in the order of their lowest tiles.

    A region grows by each tile on its edge in turn, and those whose turn is still to come are barred below
    that. So a region comes after all its parts that share its lowest tile, and just before all that grows
    from it. For the region of each size on the stack:

    - `waiting` are the tiles that it has yet to grow by;
    - `tried` are those that it has grown by, which the larger regions may still take;
    - `barred` are those that it holds, or may not take.
    """
    regions, waiting, tried, barred = stack[0], stack[1], stack[2], stack[3]
    largest = len(regions) - 1
    count = 0
    for lowest_tile in range(len(beside)):
        bit = _ONE << np.uint64(lowest_tile)
        size = 0
        waiting[size] = bit
        tried[size] = 0
        barred[size] = bit - _ONE
        while size >= 0:
            if size == largest or not waiting[size]:
                size -= 1
            elif count == len(found):
                return NO_ROOM
            else:
                tile = _lowest(waiting[size])
                bit = _ONE << np.uint64(tile)
                grown = size + 1
                regions[grown] = regions[size] | bit
                barred[grown] = barred[size] | waiting[size]
                waiting[grown] = (tried[size] | beside[tile]) & ~barred[grown]
                tried[grown] = 0
                waiting[size] ^= bit
                tried[size] |= bit

                found[count] = regions[grown]
                count += 1
                size = grown
    return count


@subroutine()
def _lowest(tiles: np.uint64) -> np.int64:
    """Return the lowest tile of a set, which is the exponent of its lowest bit as a float.

    A loop would cost a mispredicted branch each time.
    """
    lowest_bit = tiles & (~tiles + _ONE)
    return (np.float64(lowest_bit).view(np.int64) >> _MANTISSA_BITS) - _EXPONENT_BIAS


@kernel()
def past_supersets(regions: np.ndarray, skips: np.ndarray) -> None:
    """Write into `skips`, for each region, the place of the next one that does not contain it.

    Where a region does not fit, none that contains it will, so a walk can skip to that place.
    """
    for place in range(len(regions) - 1, -1, -1):
        other = place + 1
        while other < len(regions) and not regions[place] & ~regions[other]:
            other = skips[other]
        skips[place] = other


@kernel()
def walk_covers(
    regions: np.ndarray,
    skips: np.ndarray,
    starts: np.ndarray,
    whole: np.uint64,
    cursors: np.ndarray,
    found: np.ndarray,
    budget: int,
    stack: np.ndarray,
) -> bool:
    """Find every exact cover of the tiles in `whole`, and say whether `budget` comparisons were enough.

    Each step covers the lowest free tile by each region that fits. The regions whose lowest tile is t are
    ``regions[starts[t] : starts[t + 1]]``, and `skips` is from `past_supersets`.

    A cover by k regions is written into `found` at ``cursors[k]``, as k region numbers, and that cursor
    moves on. With an empty `found` only the cursors move, which measures the room that is needed.

    At the current depth, `free` are the tiles still to cover, and the regions from `choice` up to `end` are
    still to try. `stack`, (3, tiles + 1), holds the same for each depth above.
    """
    free_at, choice_at, end_at = stack[0], stack[1], stack[2]
    depth = 0
    free = whole
    choice = np.uint64(0)
    end = np.uint64(starts[1])
    while budget > 0:
        budget -= 1
        if choice >= end:  # Nothing is left to try here, so go back.
            if depth == 0:
                return True
            depth -= 1
            free = free_at[depth]
            choice = choice_at[depth] + _ONE
            end = end_at[depth]
        elif regions[choice] & ~free:  # The region overlaps one that is placed.
            choice = np.uint64(skips[choice])
        elif regions[choice] != free:  # It fits and leaves some tiles, so go deeper.
            free_at[depth] = free
            choice_at[depth] = choice
            end_at[depth] = end
            depth += 1
            free ^= regions[choice]
            tile = _lowest(free)
            choice = np.uint64(starts[tile])
            end = np.uint64(starts[tile + 1])
        else:  # It completes a cover.
            choice_at[depth] = choice
            size = depth + 1
            cursor = np.uint64(cursors[size])
            for step in range(np.uint64(size if len(found) else 0)):
                found[cursor + step] = choice_at[step]
            cursors[size] += size
            choice = end  # In the order of `connected_sets`, nothing later fits.
    return False
