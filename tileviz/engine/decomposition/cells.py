"""The cells that a picture is decomposed over: a graph, of which the square grid is one case."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

MAX_GRID = 64
_RASTER = 64


@dataclass(frozen=True, eq=False)
class Cells:
    """`areas` (cells,) are shares of the frame. `edges` (edges, 2) join neighbours, with `weights`.

    `raster` gives the cell under each pixel of a small image of the frame. `shape` is how results
    are laid out: (rows, columns) for a grid.
    """

    areas: np.ndarray
    edges: np.ndarray
    weights: np.ndarray
    raster: np.ndarray
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.areas)

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The cell of each (x, y) in the unit square."""
        size = np.array(self.raster.shape[::-1])
        x, y = np.clip((positions * size).astype(np.intp), 0, size - 1).T
        return self.raster[y, x]

    def means(self, images: np.ndarray) -> np.ndarray:
        """Each cell's mean, (..., cells), of images that are shaped like `raster`."""
        cell = self.raster.ravel()
        sums = [np.bincount(cell, image, len(self)) for image in images.reshape(-1, cell.size)]
        pixels = np.bincount(cell, minlength=len(self)).clip(1)
        return np.reshape(sums, (*images.shape[:-2], len(self))) / pixels

    def outline(self, chosen: np.ndarray) -> shapely.Geometry:
        """The area of the chosen cells, merged, in the unit square."""
        rows, columns = self.shape
        steps = np.diff(chosen.reshape(self.shape).astype(np.int8), axis=1, prepend=0, append=0)
        (row, start), (_, end) = np.nonzero(steps > 0), np.nonzero(steps < 0)
        return shapely.union_all(shapely.box(start / columns, row / rows, end / columns, (row + 1) / rows))


@lru_cache(maxsize=16)
def grid(rows: int, columns: int) -> Cells:
    """Row by row, each cell joined to its 8 neighbours with weight 1."""
    index = np.arange(rows * columns).reshape(rows, columns)
    pairs = [
        (index[:, :-1], index[:, 1:]),
        (index[:-1], index[1:]),
        (index[:-1, :-1], index[1:, 1:]),
        (index[:-1, 1:], index[1:, :-1]),
    ]
    edges = np.concatenate([np.column_stack([first.ravel(), second.ravel()]) for first, second in pairs])
    raster = index.repeat(-(-_RASTER // rows), axis=0).repeat(-(-_RASTER // columns), axis=1)
    return Cells(np.full(index.size, 1 / index.size), edges, np.ones(len(edges)), raster, (rows, columns))
