"""The cells that a picture is decomposed over: a graph, of which the square grid is one case."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from tileviz.engine.tiling.mask import Mask

MAX_GRID = 64
#: Scores are scaled, and classifiers checked, on a grid of this side.
STANDARD_GRID = 16
_RASTER = 64


@dataclass(frozen=True, eq=False)
class Cells:
    """`areas` (cells,) are shares of the frame. `edges` (edges, 2) join neighbours, with `weights`.

    A cell's mean score counts `sizes` times. `raster` gives the cell under each pixel of a small image
    of the frame. `shape` is how results are laid out: (rows, columns) for a grid. Other cells have
    `polygons`.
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

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The cell of each (x, y) in the unit square."""
        size = np.array(self.raster.shape[::-1])
        x, y = np.clip((positions * size).astype(np.intp), 0, size - 1).T
        return self.raster[y, x]

    def means(self, images: np.ndarray) -> np.ndarray:
        """Each cell's mean, (..., cells), of images that are shaped like `raster`."""
        cell = self.raster.ravel()
        sums = [np.bincount(cell, image, len(self)) for image in images.reshape(-1, cell.size)]
        return np.reshape(sums, (*images.shape[:-2], len(self))) / np.bincount(
            cell, minlength=len(self)
        ).clip(1)

    def pieces(self, chosen: np.ndarray) -> np.ndarray:
        """Polygons in the unit square that make up the chosen cells. In a grid, a run of cells is one."""
        if self.polygons is not None:
            return self.polygons[chosen]
        rows, columns = self.shape
        steps = np.diff(chosen.reshape(self.shape).astype(np.int8), axis=1, prepend=0, append=0)
        (row, start), (_, end) = np.nonzero(steps > 0), np.nonzero(steps < 0)
        return shapely.box(start / columns, row / rows, end / columns, (row + 1) / rows)

    def outline(self, chosen: np.ndarray) -> shapely.Geometry:
        return shapely.union_all(self.pieces(chosen))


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
    sizes = np.ones(index.size)
    return Cells(sizes / index.size, sizes, edges, np.ones(len(edges)), raster, (rows, columns))


@lru_cache(maxsize=16)
def regions(mask: Mask, membership: tuple[int, ...]) -> Cells:
    """A tiling's regions, joined by their shared length.

    Areas and lengths are measured in cells of the usual grid, where a straight border cuts three edges
    for each cell, so that γ means the same as there.
    """
    labels = np.array(membership)
    lengths: dict[tuple[int, int], float] = defaultdict(float)
    for (i, j), line in mask.borders.items():
        if labels[i] != labels[j]:
            lengths[min(membership[i], membership[j]), max(membership[i], membership[j])] += line.length
    areas = np.bincount(labels, mask.areas)
    polygons = np.array([mask.merged(labels == region) for region in range(len(areas))], object)
    edges = np.array(list(lengths), np.intp).reshape(-1, 2)
    weights = 3 * STANDARD_GRID * np.array(list(lengths.values()))
    return Cells(
        areas,
        areas * STANDARD_GRID**2,
        edges,
        weights,
        labels[mask.raster[3::7, 3::7]],
        (len(areas),),
        polygons,
    )
