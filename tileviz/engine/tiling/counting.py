"""Count a mask's tilings without listing them.

Tiles are added one at a time. Only the *frontier* matters to what can follow: the placed tiles that
still have an unplaced neighbour. A state says, for each frontier tile, which region it is in and which
connected piece of that region, and the sweep counts the ways to reach each state. Dropping states
loses tilings but never invents one, so a sweep that runs out of budget gives a true lower bound.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.mask import Mask

#: How many states a sweep may visit. This is a fraction of a second's work.
BUDGET = 12_000
#: A quick count of a mask with more tiles than this gets only the rough budget.
_FEW_TILES = 25
_ROUGH_BUDGET = BUDGET // 20
#: A bound with more digits than this is written as a power of ten.
_MAX_DIGITS = 12
#: This region size means that regions may have any number of tiles.
_ANY_SIZE = 0
#: The number of the newest tile's piece, until all are renumbered.
_NEW_PIECE = -1

#: A connected piece of a region, as the region's number and its own.
Piece = tuple[int, int]
#: Each frontier tile's piece and, for equal tilings only, the number of tiles in each region so far.
#: These are plain tuples, since a sweep makes very many.
State = tuple[tuple[Piece, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Count:
    """A number of tilings: `value`, or more than that if the count is not `exact`."""

    value: int
    exact: bool = True

    def __str__(self) -> str:
        if self.exact:
            return f"{self.value:,}"
        digits = len(str(self.value))
        if digits > _MAX_DIGITS:
            return f"more than 10^{digits - 1}"
        return f"more than {self.value:,}"


def equal_sizes(mask: Mask) -> list[int]:
    """Return the numbers of tiles that the regions of an equal tiling could have, smallest first."""
    return [size for size in range(1, len(mask) + 1) if len(mask) % size == 0]


def count_tilings(mask: Mask, equal: bool = False, budget: int = BUDGET, progress: Progress = QUIET) -> Count:
    """Count a mask's tilings, or only the `equal` ones. Past the `budget`, give a round lower bound."""
    if equal:
        sizes = equal_sizes(mask)
        # The undivided frame and the mask itself are always equal tilings, and need no sweep.
        trivial = {1, len(mask)}
        swept = [size for size in sizes if size not in trivial]
        sweeps = [_sweep(mask, size, budget // len(swept), progress) for size in swept]
        total = len(trivial) + sum(sweep.value for sweep in sweeps)
        exact = all(sweep.exact for sweep in sweeps)
    else:
        sweep = _sweep(mask, _ANY_SIZE, budget, progress)
        # Each subset of a spanning tree's edges gives another tiling.
        total = max(sweep.value, 2 ** (len(mask) - 1))
        exact = sweep.exact
    if exact:
        return Count(total)
    return Count(_two_leading_digits(total - 1), exact=False)


def _two_leading_digits(number: int) -> int:
    """Round a number down to two significant digits."""
    unit = 10 ** max(len(str(number)) - 2, 0)
    return number // unit * unit


def quick_count(mask: Mask, equal: bool = False, progress: Progress = QUIET) -> Count:
    """Count a small mask's tilings in full, and a large one's roughly.

    On a large mask a full count is slow, and a rough one shows as surely that there are too many to list.
    """
    budget = BUDGET if len(mask) <= _FEW_TILES else _ROUGH_BUDGET
    return count_tilings(mask, equal, budget, progress)


def _sweep(mask: Mask, size: int, budget: int, progress: Progress) -> Count:
    """Count the tilings whose regions all have `size` tiles, which may be `_ANY_SIZE`."""
    nothing_placed: State = ((), ())
    ways_to = {nothing_placed: 1}
    frontier: list[int] = []
    unplaced = set(range(len(mask)))
    exact = True
    while unplaced:
        progress.check()
        allowance = max(budget // len(unplaced), 1)
        if len(ways_to) > allowance:
            ways_to = _most_promising(ways_to, allowance)
            exact = False
        budget -= len(ways_to)

        tile = _next_tile(mask, frontier, unplaced)
        unplaced.remove(tile)
        touches = [place for place, other in enumerate(frontier) if other in mask.neighbours[tile]]
        frontier.append(tile)
        stays = [place for place, other in enumerate(frontier) if mask.neighbours[other] & unplaced]
        frontier = [frontier[place] for place in stays]

        ways_to_next: dict[State, int] = defaultdict(int)
        for state, ways in ways_to.items():
            for successor in _successors(state, touches, stays, size):
                ways_to_next[successor] += ways
        ways_to = ways_to_next
    return Count(sum(ways_to.values()), exact)


def _most_promising(ways_to: dict[State, int], count: int) -> dict[State, int]:
    """Keep `count` states. Those whose regions are most in pieces go first, since they may never join up."""

    def doubt(state: State) -> tuple[int, int]:
        pieces, _ = state
        regions = {region for region, _ in pieces}
        loose_pieces = len(set(pieces)) - len(regions)
        return loose_pieces, -ways_to[state]

    return {state: ways_to[state] for state in sorted(ways_to, key=doubt)[:count]}


def _next_tile(mask: Mask, frontier: list[int], unplaced: set[int]) -> int:
    """Return the tile that keeps the frontier shortest, and among those the one that is most enclosed."""

    def cost(tile: int) -> tuple[int, int, int]:
        open_sides = len(mask.neighbours[tile] & unplaced)
        placed_sides = len(mask.neighbours[tile]) - open_sides
        joining = 1 if open_sides else 0
        leaving = sum(mask.neighbours[other] & unplaced == {tile} for other in frontier)
        return joining - leaving, -placed_sides, open_sides

    beside_frontier = {tile for other in frontier for tile in mask.neighbours[other] & unplaced}
    return min(sorted(beside_frontier or unplaced), key=cost)


def _successors(state: State, touches: list[int], stays: list[int], size: int) -> Iterator[State]:
    """Put the new tile in each open region, or in a new one, and yield the states that can still finish.

    `touches` are the places on the frontier that lie beside the new tile. With the new tile added at the
    frontier's end, `stays` are the places that remain on it.
    """
    pieces, tiles_so_far = state
    open_regions = len({region for region, _ in pieces})
    touched = [pieces[place] for place in touches]
    for chosen in range(open_regions + 1):
        tiles_in = [*tiles_so_far, 0]
        if size != _ANY_SIZE:
            tiles_in[chosen] += 1
            if tiles_in[chosen] > size:
                continue

        # The new tile makes one piece of all the pieces of its region that it touches.
        new_piece = (chosen, _NEW_PIECE)
        joined = {(region, number) for region, number in touched if region == chosen}
        with_new_tile = [new_piece if piece in joined else piece for piece in pieces]
        with_new_tile.append(new_piece)
        staying = [with_new_tile[place] for place in stays]
        if _can_finish(set(with_new_tile), staying, tiles_in, size):
            yield _renumbered(staying, tiles_in, size)


def _can_finish(pieces: set[Piece], staying: list[Piece], tiles_in: list[int], size: int) -> bool:
    """Say whether each piece that leaves the frontier, and so can grow no more, is a whole region."""
    for region, _ in pieces.difference(staying):
        pieces_of_region = sum(other == region for other, _ in pieces)
        if pieces_of_region > 1:
            return False
        if size != _ANY_SIZE and tiles_in[region] != size:
            return False
    return True


def _renumbered(pieces: list[Piece], tiles_in: list[int], size: int) -> State:
    """Number regions and pieces in their order on the frontier, so that states that are alike are equal."""
    region_numbers: dict[int, int] = {}
    piece_numbers: dict[Piece, int] = {}
    renumbered = []
    for piece in pieces:
        region, _ = piece
        region_number = region_numbers.setdefault(region, len(region_numbers))
        piece_number = piece_numbers.setdefault(piece, len(piece_numbers))
        renumbered.append((region_number, piece_number))
    if size == _ANY_SIZE:
        return tuple(renumbered), ()
    return tuple(renumbered), tuple(tiles_in[region] for region in region_numbers)
