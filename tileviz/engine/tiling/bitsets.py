"""Sets of tiles as Python integers, in which bit t stands for tile t."""

from collections.abc import Iterable, Iterator

import numpy as np


def bit_set(tiles: Iterable[int]) -> int:
    return sum(1 << tile for tile in tiles)


def lowest_bit(region: int) -> int:
    """Return the set that holds only the region's lowest tile."""
    return region & -region


def tiles_of(region: int) -> Iterator[int]:
    """Yield a region's tiles, lowest first."""
    while region:
        lowest = region & -region
        yield lowest.bit_length() - 1
        region ^= lowest


def as_array(regions: Iterable[int], tiles: int) -> np.ndarray:
    """Return the regions as a (regions, tiles) boolean array."""
    length = tiles // 8 + 1
    packed = np.array([list(region.to_bytes(length, "little")) for region in regions], np.uint8)
    return np.unpackbits(packed, axis=1, count=tiles, bitorder="little").astype(bool)
