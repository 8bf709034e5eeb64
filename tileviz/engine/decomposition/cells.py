"""The cells that a picture is decomposed over: a graph, of which the square grid is one case."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely

from tileviz.engine.tiling.mask import Mask

MAX_GRID = 64
#: Scores are scaled, and classifiers checked, on a grid of this side.
STANDARD_GRID = 16
#: A grid's raster has at least this many pixels a side.
_MIN_RASTER = 64
#: A tiling's raster takes the middle pixel of each square of this side in its mask's much finer raster.
_MASK_RASTER_STEP = 7
#: On a grid with 8 neighbours, a straight border cuts this many edges for each cell along it.
_EDGES_CUT_A_CELL = 3


@dataclass(frozen=True, eq=False)
class Cells:
    """A division of the frame into cells, and the graph of which are neighbours.

    `areas`, (cells,), are shares of the frame. In the objective, a cell's mean score counts `sizes` times.
    `edges`, (edges, 2), are the pairs of neighbours, and `weights` say how strongly each pair is joined.
    `raster` is a small image of the frame that gives the cell under each pixel. `shape` is how results are
    laid out, which for a grid is (rows, columns). Cells that are not a grid have `polygons`.
    """

    areas: np.ndarray
    sizes: np.ndarray
    edges: np.ndarray
    weights: np.ndarray
    raster: np.ndarray
    shape: tuple[int, ...]
    polygons: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.areas)

    @property
    def raster_size(self) -> tuple[int, int]:
        """The raster's (width, height), in the order that OpenCV takes."""
        height, width = self.raster.shape
        return width, height

    def both_ways(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the sources, targets and weights of the edges, followed by those of the edges reversed."""
        first, second = self.edges.T
        return np.concatenate([first, second]), np.concatenate([second, first]), np.tile(self.weights, 2)

    def at(self, positions: np.ndarray) -> np.ndarray:
        """Return the cell under each (x, y) in the unit square."""
        size = np.array(self.raster_size)
        x, y = np.clip((positions * size).astype(np.intp), 0, size - 1).T
        return self.raster[y, x]

    def means(self, images: np.ndarray) -> np.ndarray:
        """Return each cell's mean, (..., cells), of images that are shaped like `raster`."""
        *leading_shape, height, width = images.shape
        cell_of_pixel = self.raster.ravel()
        sums = [np.bincount(cell_of_pixel, image, len(self)) for image in images.reshape(-1, height * width)]
        pixels = np.bincount(cell_of_pixel, minlength=len(self))
        return np.reshape(sums, (*leading_shape, len(self))) / pixels.clip(1)

    @cached_property
    def centrality(self) -> np.ndarray:
        """Each cell's mean `centrality`."""
        return self.means(centrality(*self.raster.shape))

    def pieces(self, chosen: np.ndarray) -> np.ndarray:
        """Return polygons in the unit square that make up the chosen cells.

        In a grid, each run of chosen cells along a row is one polygon.
        """
        if self.polygons is not None:
            return self.polygons[chosen]
        rows, columns = self.shape
        changes = np.diff(chosen.reshape(self.shape).astype(np.int8), axis=1, prepend=0, append=0)
        row, start = np.nonzero(changes > 0)
        _, end = np.nonzero(changes < 0)
        return shapely.box(start / columns, row / rows, end / columns, (row + 1) / rows)

    def outline(self, chosen: np.ndarray) -> shapely.Geometry:
        """Return the chosen cells as one shape in the unit square."""
        return shapely.union_all(self.pieces(chosen))


def centrality(height: int, width: int) -> np.ndarray:
    """Return 1 − 6r² at each pixel, where r is the distance from the middle of the unit square.

    That is 1 in the middle, −2 in a corner, and 0 on average.
    """
    ys, xs = np.ogrid[:height, :width]
    return 1 - 6 * (((xs + 0.5) / width - 0.5) ** 2 + ((ys + 0.5) / height - 0.5) ** 2)


@lru_cache(maxsize=16)
def grid(rows: int, columns: int) -> Cells:
    """Return a grid's cells, numbered row by row, each joined to its 8 neighbours with weight 1."""
    count = rows * columns
    numbers = np.arange(count).reshape(rows, columns)
    neighbours = [
        (numbers[:, :-1], numbers[:, 1:]),  # To the right.
        (numbers[:-1], numbers[1:]),  # Below.
        (numbers[:-1, :-1], numbers[1:, 1:]),  # Below and to the right.
        (numbers[:-1, 1:], numbers[1:, :-1]),  # Below and to the left.
    ]
    edges = np.concatenate([np.column_stack([first.ravel(), second.ravel()]) for first, second in neighbours])
    cell_height = math.ceil(_MIN_RASTER / rows)
    cell_width = math.ceil(_MIN_RASTER / columns)
    return Cells(
        areas=np.full(count, 1 / count),
        sizes=np.ones(count),
        edges=edges,
        weights=np.ones(len(edges)),
        raster=numbers.repeat(cell_height, axis=0).repeat(cell_width, axis=1),
        shape=(rows, columns),
    )


def standard_grid() -> Cells:
    """Return the grid on which scores are scaled and classifiers checked."""
    return grid(STANDARD_GRID, STANDARD_GRID)


@lru_cache(maxsize=16)
def regions(mask: Mask, membership: tuple[int, ...]) -> Cells:
    """Return a tiling's regions as cells, joined by the length of the border that they share.

    Areas and lengths are measured in cells of the standard grid, so that γ means the same as there.
    """
    region_of_tile = np.array(membership)
    areas = np.bincount(region_of_tile, mask.areas)
    borders = _border_lengths(mask, membership)
    middles = slice(_MASK_RASTER_STEP // 2, None, _MASK_RASTER_STEP)
    return Cells(
        areas=areas,
        sizes=areas * STANDARD_GRID**2,
        edges=np.array(list(borders), np.intp).reshape(-1, 2),
        weights=_EDGES_CUT_A_CELL * STANDARD_GRID * np.array(list(borders.values())),
        raster=region_of_tile[mask.raster[middles, middles]],
        shape=(len(areas),),
        polygons=np.array([mask.merged(region_of_tile == region) for region in range(len(areas))], object),
    )


def _border_lengths(mask: Mask, membership: tuple[int, ...]) -> dict[tuple[int, int], float]:
    """Return the length of the border between each pair of regions that have one."""
    lengths: dict[tuple[int, int], float] = defaultdict(float)
    for tiles, line in mask.borders.items():
        lower, higher = sorted(membership[tile] for tile in tiles)
        if lower != higher:
            lengths[lower, higher] += line.length
    return lengths
