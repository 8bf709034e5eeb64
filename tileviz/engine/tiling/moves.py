"""The steps that lead from one tiling to another in a search. Each region is a bit set of tiles."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np
import shapely

from tileviz.engine.tiling.bitsets import bit_set, tiles_of
from tileviz.engine.tiling.mask import Mask

#: A tiling, as the set of its regions.
Regions = frozenset[int]
#: The regions that go, and those that come in their place. It is a plain tuple, since there are very many.
Step = tuple[tuple[int, ...], tuple[int, ...]]

_STAY: Step = ((), ())
#: Regions are split along at most this many upright lines, and as many level ones.
_MAX_LINES = 17
#: A shake takes from the first to the second number of steps.
_SHAKE_STEPS = (2, 4)
#: This share of a shake's steps are merges, which would otherwise be lost among the many splits and moves.
_MERGE_CHANCE = 0.3
#: A random tiling has up to this many more regions than were asked for.
_EXTRA_SEEDS = 2


def after(regions: Regions, step: Step) -> Regions:
    """Return the tiling that a step leads to."""
    going, coming = step
    return regions.difference(going).union(coming)


class Moves:
    """The merges, splits and moves on one mask, and random tilings of it."""

    def __init__(self, mask: Mask, seed: int) -> None:
        self._tiles = len(mask)
        self._random = random.Random(seed)
        self._beside = [bit_set(others) for others in mask.neighbours]
        self._halves = list(_halves(mask))
        self._around = lru_cache(2**16)(self._find_around)
        self._pieces = lru_cache(2**17)(self._find_pieces)

    def merges(self, regions: Regions) -> list[Step]:
        """Return a step for each pair of regions that touch."""
        return [
            ((first, second), (first | second,))
            for first, second in combinations(sorted(regions), 2)
            if self._around(first) & second
        ]

    def steps(self, regions: Regions) -> list[Step]:
        """Return the merges, and each way in which a part of a region splits off or joins a neighbour."""
        steps = self.merges(regions)
        in_order = sorted(regions)
        for region in in_order:
            neighbours = [other for other in in_order if other & self._around(region)]
            for part in self._parts(region):
                rest = self._pieces(region ^ part)
                steps.append(((region,), rest + self._pieces(part)))
                for neighbour in neighbours:
                    if self._around(neighbour) & part:
                        steps.append(((region, neighbour), rest + self._pieces(neighbour | part)))
        return steps

    def shaken(self, regions: Regions) -> Regions:
        """Return the tiling after a few random steps."""
        for _ in range(self._random.randint(*_SHAKE_STEPS)):
            options = self.merges(regions)
            if not options or self._random.random() >= _MERGE_CHANCE:
                options = self.steps(regions)
            regions = after(regions, self._random.choice(options or [_STAY]))
        return regions

    def scattered(self, count: int) -> Regions:
        """Return a tiling of about `count` regions, each grown from a random tile."""
        count = min(count + self._random.randint(0, _EXTRA_SEEDS), self._tiles)
        seeds = self._random.sample(range(self._tiles), count)
        regions = [1 << tile for tile in seeds]
        free = bit_set(range(self._tiles)) ^ bit_set(seeds)
        while free:
            growing = self._random.randrange(len(regions))
            taken = self._around(regions[growing]) & free
            regions[growing] |= taken
            free ^= taken
        return frozenset(regions)

    def _parts(self, region: int) -> list[int]:
        """Return what may leave a region: a tile on its border, or all of it on one side of a line."""
        parts = {1 << tile for tile in tiles_of(region) if self._beside[tile] & ~region}
        for half in self._halves:
            parts.add(region & half)
            parts.add(region & ~half)
        return sorted(parts - {0, region})

    def _find_around(self, region: int) -> int:
        """Return the tiles outside a region that touch it."""
        around = 0
        for tile in tiles_of(region):
            around |= self._beside[tile]
        return around & ~region

    def _find_pieces(self, tiles: int) -> tuple[int, ...]:
        """Return the connected pieces of a set of tiles, each flooded from its lowest tile.

        This is the search's innermost loop, so ``x & -x``, the lowest bit of x, is written out.
        """
        pieces = []
        while tiles:
            piece = tiles & -tiles
            unvisited = piece
            while unvisited:
                visiting = unvisited & -unvisited
                reached = self._beside[visiting.bit_length() - 1] & tiles & ~piece
                piece |= reached
                unvisited = (unvisited ^ visiting) | reached
            pieces.append(piece)
            tiles ^= piece
        return tuple(pieces)


def _halves(mask: Mask) -> Iterator[int]:
    """Yield the tiles whose centres lie left of an upright line, or above a level one, for some lines."""
    centres = shapely.get_coordinates(shapely.centroid(mask.tiles)).round(3)
    for coordinates in centres.T:
        lines = np.unique(coordinates)
        stride = len(lines) // _MAX_LINES + 1
        for line in lines[1::stride]:  # Nothing lies before the first.
            yield bit_set(np.flatnonzero(coordinates < line).tolist())
