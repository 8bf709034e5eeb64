"""The exact optimum, from OR-Tools' simplex solver GLOP."""

import numpy as np
from ortools.linear_solver.python import model_builder_helper as glop
from scipy import sparse

from tileviz.engine.decomposition.program import Program
from tileviz.engine.progress import QUIET, Progress


def solve_exact(program: Program, progress: Progress = QUIET) -> np.ndarray:
    """Optimal weights, (classes, cells).

    |d| is written as 2·max(d, 0) − d, which needs one slack for each edge and class instead of two.
    """
    classes, cells = program.scores.shape
    smoothed = np.flatnonzero(program.gamma * program.cells.weights)
    edges, penalties = program.cells.edges[smoothed], program.gamma * program.cells.weights[smoothed]
    difference = sparse.csr_array(
        (np.tile([1.0, -1.0], len(edges)), edges.ravel(), np.arange(0, edges.size + 1, 2)),
        shape=(len(edges), cells),
    )
    slacks = classes * len(edges)
    matrix = sparse.block_array(
        [
            [sparse.kron(sparse.eye_array(classes), difference), -sparse.eye_array(slacks)],
            [sparse.hstack([sparse.eye_array(cells)] * classes), None],
            [sparse.csr_array(-np.tile(program.cells.areas * cells, (1, classes))), None],
        ]
    )
    limits = np.concatenate([np.zeros(slacks), np.ones(cells), [-program.coverage * cells]])
    gains = np.concatenate(
        [(program.scores + penalties @ difference).ravel(), np.tile(-2 * penalties, classes)]
    )
    solution = maximise(gains, sparse.csr_matrix(matrix), limits, np.ones(len(gains)), progress)
    return solution[: classes * cells].reshape(classes, cells).clip(0, 1)


def maximise(
    gains: np.ndarray, matrix: sparse.csr_matrix, limits: np.ndarray, upper: np.ndarray, progress: Progress
) -> np.ndarray:
    """The x that maximises gains·x, with matrix·x ≤ limits and 0 ≤ x ≤ upper."""
    gains = gains / (np.abs(gains).max() or 1)  # GLOP's tolerances are absolute.
    model = glop.ModelBuilderHelper()
    model.fill_model_from_sparse_data(
        np.zeros(len(gains)), upper, gains, np.full(len(limits), -np.inf), limits, matrix
    )
    model.set_maximize(True)
    solver = glop.ModelSolverHelper("glop")
    solver.set_solver_specific_parameters("use_dual_simplex: true")
    with progress.interrupting(solver.interrupt_solve):
        solver.solve(model)
    if solver.status() != glop.SolveStatus.OPTIMAL:  # An interrupted solve reports FEASIBLE.
        raise RuntimeError(f"GLOP stopped without an optimum: {solver.status()}")
    return solver.variable_values()
