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

#: States visited in a sweep: a fraction of a second's work.
BUDGET = 12_000

# Each frontier tile's (region, piece), and each region's tiles so far (equal tilings only).
State = tuple[tuple[tuple[int, int], ...], tuple[int, ...]]


@dataclass(frozen=True)
class Count:
    """`value` tilings, or more than that if not `exact`."""

    value: int
    exact: bool = True

    def __str__(self) -> str:
        digits = str(self.value)
        if self.exact:
            return f"{self.value:,}"
        return f"more than {self.value:,}" if len(digits) <= 12 else f"more than 10^{len(digits) - 1}"


def equal_sizes(mask: Mask) -> list[int]:
    """The numbers of tiles that the regions of an equal tiling could have."""
    return [size for size in range(1, len(mask) + 1) if len(mask) % size == 0]


def count_tilings(mask: Mask, equal: bool = False, budget: int = BUDGET, progress: Progress = QUIET) -> Count:
    if equal:
        sizes = equal_sizes(mask)
        sweeps = [_sweep(mask, size, budget // (len(sizes) - 2), progress) for size in sizes[1:-1]]
        # The undivided frame and the mask itself are always equal tilings.
        total = min(len(sizes), 2) + sum(sweep.value for sweep in sweeps)
    else:
        sweeps = [_sweep(mask, 0, budget, progress)]
        # Each subset of a spanning tree's edges gives another tiling.
        total = max(sweeps[0].value, 2 ** (len(mask) - 1))
    if all(sweep.exact for sweep in sweeps):
        return Count(total)
    unit = 10 ** max(len(str(total - 1)) - 2, 0)
    return Count((total - 1) // unit * unit, exact=False)


def quick_count(mask: Mask, equal: bool = False, progress: Progress = QUIET) -> Count:
    """Past 25 tiles a full count is slow, and a rough one shows as surely that there are too many to list."""
    return count_tilings(mask, equal, BUDGET if len(mask) <= 25 else BUDGET // 20, progress)


def _sweep(mask: Mask, size: int, budget: int, progress: Progress) -> Count:
    """Tilings whose regions all have `size` tiles, or any number of tiles if `size` is 0."""
    states: dict[State, int] = {((), ()): 1}
    frontier: list[int] = []
    unplaced = set(range(len(mask)))
    exact = True
    while unplaced:
        progress.check()
        share = max(budget // len(unplaced), 1)
        if len(states) > share:
            # Regions that are still in pieces may never join up, so those states go first.
            ranked = sorted(states.items(), key=lambda item: (_loose_pieces(item[0]), -item[1]))
            states, exact = dict(ranked[:share]), False
        budget -= len(states)
        tile = _next_tile(mask, frontier, unplaced)
        unplaced.remove(tile)
        touches = [place for place, other in enumerate(frontier) if other in mask.neighbours[tile]]
        frontier.append(tile)
        stays = [place for place, other in enumerate(frontier) if mask.neighbours[other] & unplaced]
        frontier = [frontier[place] for place in stays]
        following: dict[State, int] = defaultdict(int)
        for state, ways in states.items():
            for successor in _successors(state, touches, stays, size):
                following[successor] += ways
        states = following
    return Count(sum(states.values()), exact)


def _next_tile(mask: Mask, frontier: list[int], unplaced: set[int]) -> int:
    """The tile that keeps the frontier shortest."""

    def growth(tile: int) -> tuple[int, int, int]:
        closed = sum(mask.neighbours[other] & unplaced == {tile} for other in frontier)
        ahead = len(mask.neighbours[tile] & unplaced)
        return bool(ahead) - closed, ahead - len(mask.neighbours[tile]), ahead

    beside = {tile for other in frontier for tile in mask.neighbours[other] & unplaced}
    return min(sorted(beside or unplaced), key=growth)


def _loose_pieces(state: State) -> int:
    return len(set(state[0])) - len({region for region, _ in state[0]})


def _successors(state: State, touches: list[int], stays: list[int], size: int) -> Iterator[State]:
    """Put the new tile in each open region, or in a new one, and keep the states that can still finish."""
    places, filled = state
    regions = len({region for region, _ in places})
    for chosen in range(regions + 1):
        tiles = [*filled, 0]
        if size:
            tiles[chosen] += 1
            if tiles[chosen] > size:
                continue
        new = (chosen, -1)
        joined = {places[place] for place in touches if places[place][0] == chosen}
        every = [new if piece in joined else piece for piece in places] + [new]
        kept = [every[place] for place in stays]
        pieces = set(every)
        # A piece that leaves the frontier can grow no more, so it must be its whole region.
        if any(
            sum(other == region for other, _ in pieces) > 1 or (size and tiles[region] != size)
            for region, _ in pieces.difference(kept)
        ):
            continue
        region_number: dict[int, int] = {}
        piece_number: dict[tuple[int, int], int] = {}
        renumbered = tuple(
            (
                region_number.setdefault(p[0], len(region_number)),
                piece_number.setdefault(p, len(piece_number)),
            )
            for p in kept
        )
        yield renumbered, tuple(tiles[region] for region in region_number) if size else ()
