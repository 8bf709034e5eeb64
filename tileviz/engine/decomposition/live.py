"""A near-optimal answer in milliseconds, by Chambolle and Pock's primal-dual iteration.

The dual has a *flow* along each edge for each class, no greater than the edge's penalty, and a *price* for
the coverage. A class's *pull* on a cell is its score there less its net flow out. For any flows, the most
that the cells could earn from the pulls, each on its own, is an upper bound on the optimum.

Every few steps the weights are made feasible and compared with that bound, so an answer comes with
proof that it is within `TOLERANCE` of the optimum. If that takes too long, the exact solver takes over.
"""

import numpy as np

from tileviz.engine.compiling import kernel
from tileviz.engine.decomposition.program import Program, WarmStart
from tileviz.engine.progress import QUIET, Progress

TOLERANCE = 0.004
#: Near an objective of zero, this share of the largest score is close enough.
FLOOR = 1e-4

_STEPS_A_CHECK = 16
# The iteration gets this many checks, and one more for each so many weights. That takes about as long as
# the exact solver would.
_MIN_CHECKS = 40
_WEIGHTS_A_CHECK = 16
#: The flows' step is the edges' mean capacity, but within this range.
_DUAL_STEP_RANGE = (0.02, 0.3)


def solve_live(program: Program, progress: Progress = QUIET, start: WarmStart | None = None) -> np.ndarray:
    """Return feasible weights, (classes, cells), that are near the optimum. `start` is read, then updated."""
    iteration = _Iteration(program, start or WarmStart())
    best = np.empty(0)
    best_value = -np.inf
    bound = np.inf
    for _ in range(_MIN_CHECKS + program.scores.size // _WEIGHTS_A_CHECK):
        progress.check()
        iteration.advance()
        favourites, gains = iteration.strongest_pulls()
        best_cells_first = np.argsort(-gains / program.cells.areas)

        bound = min(bound, gains @ _topped_up((gains > 0).astype(float), best_cells_first, program))

        # Rounding often lands on the optimum long before the iteration does.
        for guess in (iteration.weights > 0.5, iteration.weights):
            candidate = _at_most_one_a_cell(guess)
            taken = candidate.sum(axis=0)
            added = _topped_up(taken, best_cells_first, program) - taken
            candidate[favourites, np.arange(len(favourites))] += added
            value = program.objective(candidate)
            if value > best_value:
                best = candidate
                best_value = value

        if bound - best_value <= TOLERANCE * min(abs(bound), abs(best_value)) + FLOOR * iteration.unit:
            return best

    from tileviz.engine.decomposition.exact import solve_exact  # OR-Tools is slow to import.

    return solve_exact(program, progress)


def _at_most_one_a_cell(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=0, dtype=float), 1)


def _topped_up(taken: np.ndarray, order: np.ndarray, program: Program) -> np.ndarray:
    """Return each cell's total weight once cells have been filled, in this order, to meet the coverage."""
    areas = program.cells.areas
    missing_area = program.coverage - taken @ areas
    if missing_area <= 0:
        return taken
    free_areas = (1 - taken).clip(0) * areas
    room = free_areas[order]
    room_in_earlier_cells = room.cumsum() - room
    filled = taken.copy()
    filled[order] += (missing_area - room_in_earlier_cells).clip(0, room) / areas[order]
    return filled


class _Iteration:
    """The state of the primal-dual iteration on one program.

    Its arrays are float32, with classes along the last axis, and scores are in units of the largest one.
    """

    def __init__(self, program: Program, start: WarmStart) -> None:
        cells = program.cells
        self.unit = np.abs(program.scores).max() or 1.0
        self._edges = cells.edges
        self._start = start

        capacities = program.gamma * cells.weights / self.unit
        self._capacities = capacities.astype(np.float32)
        self._scores = np.ascontiguousarray(program.scores.T / self.unit, np.float32)

        # Areas and the coverage are counted in cells of average size.
        areas = cells.areas * len(cells)
        self._areas = areas.astype(np.float32)
        self._coverage = program.coverage * len(cells)

        # Each cell's step shrinks with the size of its column of constraints, as in Pock and Chambolle's
        # diagonal preconditioning.
        mean_capacity = capacities.mean() if len(capacities) else 0
        self._dual_step = float(np.clip(mean_capacity, *_DUAL_STEP_RANGE))
        neighbours = np.bincount(cells.edges.ravel(), minlength=len(cells))
        self._steps = (0.5 / self._dual_step / (neighbours + areas)).astype(np.float32)

        self._weights = np.zeros_like(self._scores)
        self._flows = np.zeros((len(cells.edges), len(program.scores)), np.float32)
        self._pulls = self._scores.copy()
        self._resume(start)

    def _resume(self, start: WarmStart) -> None:
        """Go on from `start` if it fits this program, and have it follow the iteration from now on."""
        if start.weights is not None and start.flows is not None and start.flows.shape == self._flows.shape:
            limits = self._capacities[:, None]
            self._weights = start.weights
            self._flows = start.flows.clip(-limits, limits)
            sources, targets = self._edges.T
            np.subtract.at(self._pulls, sources, self._flows)
            np.add.at(self._pulls, targets, self._flows)
        start.weights = self._weights
        start.flows = self._flows

    @property
    def weights(self) -> np.ndarray:
        """The weights so far, (classes, cells), which may fall short of the coverage."""
        return self._weights.T

    def advance(self) -> None:
        self._start.price = _take_steps(
            self._weights,
            self._flows,
            self._pulls,
            self._start.price,
            self._scores,
            self._edges,
            self._capacities,
            self._areas,
            self._steps,
            self._dual_step,
            self._coverage,
        )

    def strongest_pulls(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the class that pulls hardest on each cell, and its pull in the program's own units."""
        return self._pulls.argmax(axis=1), self._pulls.max(axis=1) * self.unit


@kernel(fastmath=True)
def _take_steps(
    weights: np.ndarray,
    flows: np.ndarray,
    pulls: np.ndarray,
    price: float,
    scores: np.ndarray,
    edges: np.ndarray,
    capacities: np.ndarray,
    areas: np.ndarray,
    steps: np.ndarray,
    dual_step: float,
    coverage: float,
) -> float:
    """Advance `weights`, `flows` and `pulls` in place by `_STEPS_A_CHECK` steps, and return the new price.

    Cells are i and j, classes p and edges e. The casts keep the arithmetic in float32, and each loop over
    the classes writes to one row only, so that it is vectorised.
    """
    cells, classes = weights.shape
    ahead = np.empty_like(weights)
    for _ in range(_STEPS_A_CHECK):
        covered = 0.0
        for i in range(cells):
            # The weights move along their pulls, and the price draws them all up.
            for p in range(classes):
                ahead[i, p] = weights[i, p] + steps[i] * (pulls[i, p] + np.float32(price) * areas[i])

            # Michelot's projection onto {b ≥ 0, Σb ≤ 1} finds the level to take off every weight.
            level = np.float32(0)
            count_before = -1
            while True:
                total = np.float32(0)
                count = 0
                for p in range(classes):
                    total += ahead[i, p] if ahead[i, p] > level else np.float32(0)
                    count += ahead[i, p] > level
                if total <= 1 or count == count_before:
                    break
                level = max((total - np.float32(1)) / np.float32(count), level)
                count_before = count

            # The dual step sees the weights as they would be after the same move again.
            total = np.float32(0)
            for p in range(classes):
                new = max(ahead[i, p] - level, np.float32(0))
                ahead[i, p] = new + new - weights[i, p]
                weights[i, p] = new
                pulls[i, p] = scores[i, p]
                total += ahead[i, p]
            covered += total * areas[i]

        # Flow grows from the greater weight to the lesser, up to the edge's capacity.
        for e in range(len(edges)):
            i, j = edges[e, 0], edges[e, 1]
            capacity = capacities[e]
            for p in range(classes):
                flow = flows[e, p] + np.float32(dual_step) * (ahead[i, p] - ahead[j, p])
                flows[e, p] = min(max(flow, -capacity), capacity)
            for p in range(classes):
                pulls[i, p] -= flows[e, p]
            for p in range(classes):
                pulls[j, p] += flows[e, p]

        # The price rises while too little is covered.
        price = max(price + 2 * dual_step * (coverage - covered) / (cells * classes**0.5), 0.0)
    return price
