"""The exact optimum, from OR-Tools' simplex solver GLOP."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from ortools.linear_solver.python import model_builder_helper as glop
from scipy import sparse

from tileviz.engine.decomposition.program import Program, SolverError
from tileviz.engine.progress import QUIET, Progress

#: On these programs the dual simplex is the quicker, and GLOP's presolve takes longer than it saves.
_PARAMETERS = "use_dual_simplex: true dual_price_prioritize_norm: true use_preprocessing: false"


class LinearProgram(NamedTuple):
    """The problem of maximising gains·x, subject to matrix·x ≤ limits and lower ≤ x ≤ upper."""

    gains: np.ndarray
    matrix: sparse.sparray | np.ndarray
    limits: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def solve(self, progress: Progress = QUIET) -> np.ndarray:
        """Return the optimal x. Raises `SolverError` if GLOP finds none."""
        gains = self.gains / (np.abs(self.gains).max() or 1)  # GLOP's tolerances are absolute.
        no_lower_limits = np.full(len(self.limits), -np.inf)
        model = glop.ModelBuilderHelper()
        model.fill_model_from_sparse_data(
            self.lower, self.upper, gains, no_lower_limits, self.limits, sparse.csr_matrix(self.matrix)
        )
        model.set_maximize(True)
        solver = glop.ModelSolverHelper("glop")
        solver.set_solver_specific_parameters(_PARAMETERS)
        with progress.interrupting(solver.interrupt_solve):
            solver.solve(model)
        if solver.status() != glop.SolveStatus.OPTIMAL:  # An interrupted solve reports FEASIBLE.
            raise SolverError(
                f"The solver found no optimum (GLOP's status is {solver.status().name}). "
                "Try another smoothness or method."
            )
        return solver.variable_values()


def solve_exact(program: Program, progress: Progress = QUIET) -> np.ndarray:
    """Return the optimal weights, (classes, cells)."""
    kept = contenders(program)
    weights = np.zeros(program.scores.shape)
    if kept.any():
        solution = linearise(program, kept).solve(progress)
        weights[kept] = solution[: kept.sum()].clip(0, 1)
    return weights


def contenders(program: Program) -> np.ndarray:
    """Return which weights, (classes, cells), may be above 0 in an optimum. The rest need no variable.

    A class is out at a cell if its score, with all the help that its neighbours could give, is below what
    another class would earn there with none. Without coverage, leaving the cell empty earns 0. A class that
    is out at one cell counts against itself next door, so this is repeated.
    """
    scores = program.scores
    kept = np.ones(scores.shape, bool)
    if program.ranges is not None:  # A range can force a class in anywhere, or its rival out.
        return kept
    penalties = _penalties(program)
    all_edges = penalties.sum(axis=1)

    if_left_empty = -np.inf if program.coverage else 0
    rival = (scores - all_edges).max(axis=0, initial=if_left_empty)
    rival -= 1e-9 * (np.abs(scores).max() + all_edges)  # Rounding must not put the rival itself out.
    while True:
        # An edge to a neighbour where the class is still in may help by its penalty. The others cost theirs.
        at_best = scores + 2 * (kept @ penalties) - all_edges
        out = kept & (at_best < rival)
        if not out.any():
            return kept
        kept = kept & ~out


def linearise(program: Program, kept: np.ndarray) -> LinearProgram:
    """Return the program in standard form, with the weights that are not `kept`, (classes, cells), at 0.

    The variables are the kept weights, and then a slack s ≥ max(a − b, 0) for each pair of kept weights
    a and b that an edge joins. The pair pays for |a − b| = 2s − a + b, which needs one slack, not two.
    A weight beside one that is fixed at 0 just pays for itself, and needs none.

    The rows are the slacks' bounds, then each cell's limit of 1, the coverage, and last any ranges.
    """
    cells = program.cells
    class_of_weight, cell_of_weight = np.nonzero(kept)
    weight_count = len(cell_of_weight)
    variable_of = (kept.cumsum() - 1).reshape(kept.shape)

    edge_penalties = program.gamma * cells.weights
    both_ends_kept = kept[:, cells.edges].all(axis=2)
    pair_labels, pair_edges = np.nonzero(both_ends_kept & (edge_penalties > 0))
    first, second = variable_of[pair_labels, cells.edges[pair_edges].T]
    pair_penalties = edge_penalties[pair_edges]
    pair_count = len(pair_edges)

    # Every weight first pays for all its edges, as if its neighbours were 0, which charges a pair a + b.
    # Giving 2a back, and charging 2s, makes that 2s − a + b.
    weight_gains = program.scores[kept] - _penalties(program).sum(axis=1)[cell_of_weight]
    weight_gains += 2 * np.bincount(first, pair_penalties, weight_count)
    slack_gains = -2 * pair_penalties

    weights = np.arange(weight_count)
    slacks = weight_count + np.arange(pair_count)
    pair_rows = np.arange(pair_count)
    cell_rows = pair_count + cell_of_weight
    coverage_row = pair_count + len(cells)
    matrix = _sparse_matrix(
        [
            (pair_rows, first, 1.0),
            (pair_rows, second, -1.0),
            (pair_rows, slacks, -1.0),
            (cell_rows, weights, 1.0),
            # Areas are taken times the number of cells, so that these entries too are near 1.
            (coverage_row, weights, -len(cells) * cells.areas[cell_of_weight]),
        ],
        shape=(coverage_row + 1, weight_count + pair_count),
    )
    limits = [np.zeros(pair_count), np.ones(len(cells)), np.array([-program.coverage * len(cells)])]
    if program.ranges is not None:
        areas = len(cells) * cells.areas[cell_of_weight]
        shares = _sparse_matrix([(class_of_weight, weights, areas)], (len(kept), matrix.shape[1]))
        least, most = len(cells) * program.ranges.T
        matrix = sparse.vstack([matrix, -shares, shares], "csr")
        limits += [-least, most]
    return LinearProgram(
        gains=np.concatenate([weight_gains, slack_gains]),
        matrix=matrix,
        limits=np.concatenate(limits),
        lower=np.zeros(weight_count + pair_count),
        upper=np.ones(weight_count + pair_count),
    )


def _sparse_matrix(
    entries: list[tuple[ArrayLike, ArrayLike, ArrayLike]], shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a matrix from groups of (rows, columns, values). One number may stand for a whole group's."""
    groups = [np.broadcast_arrays(*group) for group in entries]
    rows, columns, values = (np.concatenate(parts) for parts in zip(*groups, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape=shape)


def _penalties(program: Program) -> sparse.csr_array:
    """Return what a difference of 1 between two cells costs, (cells, cells)."""
    sources, targets, weights = program.cells.both_ways()
    count = len(program.cells)
    return sparse.csr_array((program.gamma * weights, (sources, targets)), shape=(count, count))
