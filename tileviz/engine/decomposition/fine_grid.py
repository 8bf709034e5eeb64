"""The iteration of `live.py` for a grid of many cells and few classes.

There, the loops run along the classes. Here they run along the cells, which is several times as fast for an
outline. The grid is one long row, in which a cell's neighbour in each direction lies a fixed `offset` ahead.
"""

import numpy as np

from tileviz.engine.compiling import kernel
from tileviz.engine.progress import QUIET, Progress

_STEPS = 160
_STEPS_A_CHECK = 40
#: The steps of the weights and of the flows multiply to one over this, which bounds the grid's Laplacian.
_LAPLACIAN_NORM = 12
#: The flows' step is this share of the edges' mean capacity, but at least `_LEAST_STEP`.
_STEP_SHARE = 0.5
_LEAST_STEP = 0.05


def neighbour_offsets(columns: int) -> np.ndarray:
    """Return how far ahead a cell's neighbours are: right, below, below right and below left."""
    return np.array([1, columns, columns + 1, columns - 1])


def solve_fine(
    scores: np.ndarray,
    capacities: np.ndarray,
    start: np.ndarray,
    progress: Progress = QUIET,
    steps: int = _STEPS,
) -> np.ndarray:
    """Return weights near the optimum of a program without coverage, going on from the weights `start`.

    Scores and weights are (classes, rows, columns). `capacities`, (4, rows, columns), are what a difference
    of 1 costs between a cell and its neighbour in each direction, and 0 where it has none.
    """
    classes, _, columns = scores.shape
    flat_scores = np.ascontiguousarray(scores.reshape(classes, -1), np.float32)
    flat_capacities = np.ascontiguousarray(capacities.reshape(4, -1), np.float32)
    weights = start.reshape(classes, -1).astype(np.float32)
    flows = np.zeros((classes, *flat_capacities.shape), np.float32)
    pulls = flat_scores.copy()
    flow_step = np.float32(max(_STEP_SHARE * flat_capacities.mean(), _LEAST_STEP))
    offsets = neighbour_offsets(columns)
    for done in range(0, steps, _STEPS_A_CHECK):
        progress.check()
        _take_steps(
            weights,
            flows,
            pulls,
            flat_scores,
            flat_capacities,
            offsets,
            flow_step,
            min(steps - done, _STEPS_A_CHECK),
        )
    return weights.reshape(scores.shape)


@kernel(fastmath=True, error_model="numpy")
def _levels(moved: np.ndarray) -> np.ndarray:
    """Return what to take off each cell's weights so that those above 0 add up to at most 1 (Michelot)."""
    classes, cells = moved.shape
    levels = np.zeros(cells, np.float32)
    above_before = -1
    for _ in range(classes):
        excess = np.full(cells, -1, np.float32)
        counts = np.zeros(cells, np.float32)
        for p in range(classes):
            row = moved[p]
            for i in range(cells):
                is_above = np.float32(row[i] > levels[i])
                excess[i] += is_above * row[i]
                counts[i] += is_above
        above = int(counts.sum())
        if above == above_before:
            break
        above_before = above
        for i in range(cells):
            levels[i] = max(levels[i], excess[i] / max(counts[i], np.float32(1)))
    return levels


@kernel(fastmath=True, error_model="numpy")
def _take_steps(
    weights: np.ndarray,
    flows: np.ndarray,
    pulls: np.ndarray,
    scores: np.ndarray,
    capacities: np.ndarray,
    offsets: np.ndarray,
    flow_step: np.float32,
    steps: int,
) -> None:
    """Advance `weights`, `flows` and `pulls` in place by some steps."""
    classes, cells = weights.shape
    weight_step = np.float32(1 / (_LAPLACIAN_NORM * flow_step))
    ahead = np.empty(cells, np.float32)
    for _ in range(steps):
        moved = weights + weight_step * pulls
        levels = _levels(moved)
        for p in range(classes):
            # The flows see the weights as they would be after the same move again.
            own, own_moved, own_pulls, own_scores = weights[p], moved[p], pulls[p], scores[p]
            for i in range(cells):
                new = max(own_moved[i] - levels[i], np.float32(0))
                ahead[i] = new + new - own[i]
                own[i] = new
                own_pulls[i] = own_scores[i]

            for direction in range(4):
                offset = offsets[direction]
                flow, capacity = flows[p, direction], capacities[direction]
                neighbours, neighbours_pulls = ahead[offset:], own_pulls[offset:]
                for i in range(len(neighbours)):
                    grown = flow[i] + flow_step * (ahead[i] - neighbours[i])
                    flow[i] = min(max(grown, -capacity[i]), capacity[i])
                    own_pulls[i] -= flow[i]
                for i in range(len(neighbours)):
                    neighbours_pulls[i] += flow[i]
