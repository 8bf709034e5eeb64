"""Soft edges: how much of each place in the frame belongs to each tile or region.

A tile's *weights* are its shape blurred by a Gaussian, whose standard deviation, as a share of the frame's
side, is the *softness*. The blur is reflected at the frame, so the weights add up to 1 at every place, and
each tile keeps its area. A region's weights are the sum of its tiles'. A softness of 0 gives hard edges.
"""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral

import numpy as np

from tileviz.engine.errors import UserError
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import RASTER, Mask

#: The kinds of edge, with their titles in the window. The width of soft ones is chosen from the data.
EDGES = {"soft": "Soft", "hard": "Hard, as in the paper"}
HARD = 0.0
MAX_SOFTNESS = 0.5
#: Soft weights are kept on a grid with this many cells a side. It divides `RASTER`.
GRID = 120
#: Many networks end in a feature map of these rows and columns.
USUAL_MAP = (7, 7)
LARGEST_MAP = 1024
#: The blur ends this many standard deviations out, so that histograms stay sparse.
_REACH = 2.5


def check_softness(softness: float) -> None:
    if not 0 <= softness <= MAX_SOFTNESS:
        raise UserError(f"Softness runs from 0 to {MAX_SOFTNESS} of the frame's side, not {softness}.")


def edges_text(softness: float) -> str:
    return f"soft edges (σ = {softness:g} of the frame)" if softness else "hard edges"


@lru_cache(maxsize=16)
def tile_weights(mask: Mask, softness: float) -> np.ndarray:
    """Return each tile's weight in each cell of the grid, as (cells, tiles) float32, row after row."""
    pixels_a_cell = RASTER // GRID
    line = np.arange(RASTER) // pixels_a_cell
    bins = mask.raster.astype(np.intp) * GRID**2 + line[:, None] * GRID + line
    covered = np.bincount(bins.ravel(), minlength=len(mask) * GRID**2) / pixels_a_cell**2
    blur = _blur(softness)
    blurred = blur @ covered.reshape(-1, GRID, GRID).astype(np.float32) @ blur.T
    return np.ascontiguousarray(blurred.reshape(len(mask), -1).T)


def _blur(softness: float) -> np.ndarray:
    """Return the matrix that blurs a line of the grid."""
    reach = int(_REACH * softness * GRID)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (softness * GRID)) ** 2)
    reflected = np.pad(np.eye(GRID), ((reach, reach), (0, 0)), "symmetric")
    windows = np.lib.stride_tricks.sliding_window_view(reflected, len(bell), axis=0)
    return (windows @ (bell / bell.sum())).astype(np.float32)


def pooling_weights(
    mask: Mask, membership: Sequence[int], softness: float, rows: int, columns: int
) -> np.ndarray:
    """Return each region's share of each cell of a feature map, as (regions, rows, columns) float32.

    The shares of a cell add up to 1. A cell that a hard edge cuts is shared by area.
    """
    regions = regions_of(membership)
    if not all(isinstance(side, Integral) and 1 <= side <= LARGEST_MAP for side in (rows, columns)):
        raise UserError(
            f"A feature map has from 1 to {LARGEST_MAP:,} rows and columns, not {rows} by {columns}."
        )
    if softness:
        shapes = list((regions @ tile_weights(mask, softness).T).reshape(-1, GRID, GRID))
    else:
        shapes = [tiles[mask.raster] for tiles in regions]
    side = len(shapes[0])
    down, across = _averaging(side, rows), _averaging(side, columns)
    return np.array([down @ shape @ across.T for shape in shapes], np.float32)


def weights_at(mask: Mask, membership: Sequence[int], softness: float, positions: np.ndarray) -> np.ndarray:
    """Return each region's share of each point, as (regions, points). `positions` are x and y from 0 to 1."""
    side = GRID if softness else RASTER
    column, row = np.minimum(positions * side, side - 1).astype(np.intp).T
    regions = regions_of(membership)
    if softness:
        return regions @ tile_weights(mask, softness)[row * side + column].T
    return regions[:, mask.raster[row, column]].astype(np.float32)


def _averaging(cells: int, parts: int) -> np.ndarray:
    """Return the (parts, cells) matrix that averages a line of cells over each of its equal parts."""
    cuts = np.linspace(0, cells, parts + 1)
    before_cut = (cuts[:, None] - np.arange(cells)).clip(0, 1)
    return (np.diff(before_cut, axis=0) * parts / cells).astype(np.float32)
