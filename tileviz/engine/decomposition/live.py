"""A near-optimal answer in milliseconds, by Chambolle and Pock's primal-dual iteration.

Every few steps the weights are made feasible and compared with the dual bound, so an answer comes with
proof that it is within `TOLERANCE` of the optimum. If that takes too long, the exact solver takes over.
"""

import numba
import numpy as np

from tileviz.engine.decomposition.program import Program, WarmStart
from tileviz.engine.progress import QUIET, Progress

TOLERANCE = 0.004
#: Near an objective of zero, this share of the largest score is close enough.
FLOOR = 1e-4

_STEPS = 16  # Between checks.
_FORBIDDEN = -1e9


@numba.njit(nogil=True, cache=True, fastmath=True)
def _iterate(
    weights: np.ndarray,
    flows: np.ndarray,
    pull: np.ndarray,
    price: float,
    scores: np.ndarray,
    edges: np.ndarray,
    capacity: np.ndarray,
    areas: np.ndarray,
    steps: np.ndarray,
    dual_step: float,
    coverage: float,
) -> float:
    """Advance the weights, the edges' `flows` and the coverage's `price`. `pull` is scores less net flow."""
    cells, classes = weights.shape
    ahead = np.empty_like(weights)
    for _ in range(_STEPS):
        covered = 0.0
        for i in range(cells):
            for p in range(classes):
                ahead[i, p] = weights[i, p] + steps[i] * (pull[i, p] + np.float32(price) * areas[i])
            # Michelot's projection onto {b ≥ 0, Σb ≤ 1}.
            level, before = np.float32(0), -1
            while True:
                total, count = np.float32(0), 0
                for p in range(classes):
                    total += ahead[i, p] if ahead[i, p] > level else np.float32(0)
                    count += ahead[i, p] > level
                if total <= 1 or count == before:
                    break
                level, before = max((total - np.float32(1)) / np.float32(count), level), count
            total = np.float32(0)
            for p in range(classes):
                new = max(ahead[i, p] - level, np.float32(0))
                ahead[i, p] = new + new - weights[i, p]
                weights[i, p] = new
                pull[i, p] = scores[i, p]
                total += ahead[i, p]
            covered += total * areas[i]
        for e in range(len(edges)):
            i, j, limit = edges[e, 0], edges[e, 1], capacity[e]
            for p in range(classes):
                flows[e, p] = min(
                    max(flows[e, p] + np.float32(dual_step) * (ahead[i, p] - ahead[j, p]), -limit), limit
                )
            for p in range(classes):
                pull[i, p] -= flows[e, p]
            for p in range(classes):
                pull[j, p] += flows[e, p]
        price = max(price + 2 * dual_step * (coverage - covered) / (cells * classes**0.5), 0.0)
    return price


def solve_live(program: Program, progress: Progress = QUIET, start: WarmStart | None = None) -> np.ndarray:
    """Feasible weights, (classes, cells). `start` is read, and then updated."""
    cells, unit = program.cells, np.abs(program.scores).max() or 1.0
    capacity = program.gamma * cells.weights / unit
    fixed = program.required.any(axis=0)
    # No flow can outweigh this bonus, so hinted cells stay where they are put.
    bonus = 4 + 2 * np.bincount(cells.edges.ravel(), capacity.repeat(2), len(cells))
    scores = np.where(program.allowed, program.scores / unit + bonus * program.required, _FORBIDDEN)
    scores = np.ascontiguousarray(scores.T, np.float32)
    dual_step = float(np.clip(capacity.mean() if len(capacity) else 0, 0.02, 0.3))
    steps = (
        0.5 / dual_step / (np.bincount(cells.edges.ravel(), minlength=len(cells)) + cells.areas * len(cells))
    ).astype(np.float32)
    constants = (
        scores,
        cells.edges,
        capacity.astype(np.float32),
        (cells.areas * len(cells)).astype(np.float32),
        steps,
    )
    weights, flows = np.zeros_like(scores), np.zeros((len(cells.edges), scores.shape[1]), np.float32)
    pull, start = scores.copy(), start or WarmStart()
    if start.weights is not None and start.flows is not None and start.flows.shape == flows.shape:
        weights, flows = start.weights, start.flows.clip(-constants[2][:, None], constants[2][:, None])
        np.subtract.at(pull, cells.edges[:, 0], flows)
        np.add.at(pull, cells.edges[:, 1], flows)
    start.weights, start.flows = weights, flows
    best, value, bound = np.empty(0), -np.inf, np.inf
    for _ in range(40 + scores.size // 16):  # About as long as the exact solver would take.
        progress.check()
        start.price = _iterate(
            weights, flows, pull, start.price, *constants, dual_step, program.coverage * len(cells)
        )
        favourite, gains = pull.argmax(axis=1), (pull.max(axis=1) - bonus * fixed) * unit
        order = np.argsort(-gains / cells.areas)
        bound = min(bound, gains @ _topped_up(((gains > 0) | fixed).astype(float), order, program))
        # Rounding often lands on the optimum long before the iteration does.
        for guess in (weights.T > 0.5, weights.T):
            candidate = np.where(
                fixed, program.required, guess / np.maximum(guess.sum(axis=0, dtype=float), 1)
            )
            taken = candidate.sum(axis=0)
            candidate[favourite, np.arange(len(cells))] += _topped_up(taken, order, program) - taken
            if (reached := program.objective(candidate)) > value:
                best, value = candidate, reached
        if bound - value <= TOLERANCE * min(abs(bound), abs(value)) + FLOOR * unit:
            return best
    from tileviz.engine.decomposition.exact import solve_exact  # OR-Tools is slow to import.

    return solve_exact(program, progress)


def _topped_up(taken: np.ndarray, order: np.ndarray, program: Program) -> np.ndarray:
    """Each cell's total weight once cells have been filled, in this order, until the coverage is met."""
    areas = program.cells.areas
    lack = program.coverage - taken @ areas
    if lack <= 0:
        return taken
    room = ((1 - taken).clip(0) * areas * program.allowed.any(axis=0))[order]
    result = taken.copy()
    result[order] += (lack - (room.cumsum() - room)).clip(0, room) / areas[order]
    return result
