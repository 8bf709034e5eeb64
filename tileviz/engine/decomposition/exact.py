"""The exact optimum, from OR-Tools' simplex solver GLOP."""

from typing import NamedTuple

import numpy as np
from ortools.linear_solver.python import model_builder_helper as glop
from scipy import sparse

from tileviz.engine.decomposition.program import Program
from tileviz.engine.progress import QUIET, Progress


class Linear(NamedTuple):
    """Maximise gains·x, with matrix·x ≤ limits and lower ≤ x ≤ upper."""

    gains: np.ndarray
    matrix: sparse.sparray | np.ndarray
    limits: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def solve(self, progress: Progress = QUIET) -> np.ndarray:
        gains = self.gains / (np.abs(self.gains).max() or 1)  # GLOP's tolerances are absolute.
        model = glop.ModelBuilderHelper()
        unbounded = np.full(len(self.limits), -np.inf)
        model.fill_model_from_sparse_data(
            self.lower, self.upper, gains, unbounded, self.limits, sparse.csr_matrix(self.matrix)
        )
        model.set_maximize(True)
        solver = glop.ModelSolverHelper("glop")
        solver.set_solver_specific_parameters("use_dual_simplex: true")
        with progress.interrupting(solver.interrupt_solve):
            solver.solve(model)
        if solver.status() != glop.SolveStatus.OPTIMAL:  # An interrupted solve reports FEASIBLE.
            raise RuntimeError(f"GLOP stopped without an optimum: {solver.status()}")
        return solver.variable_values()


def linearise(program: Program) -> Linear:
    """The weights come first in x. |d| = 2·max(d, 0) − d needs one slack for an edge and class, not two."""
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
            [sparse.kron(sparse.eye_array(classes), difference, "csr"), -sparse.eye_array(slacks)],
            [sparse.hstack([sparse.eye_array(cells)] * classes), None],
            [sparse.csr_array(-np.tile(program.cells.areas * cells, (1, classes))), None],
        ]
    )
    return Linear(
        np.concatenate([(program.scores + penalties @ difference).ravel(), np.tile(-2 * penalties, classes)]),
        matrix,
        np.concatenate([np.zeros(slacks), np.ones(cells), [-program.coverage * cells]]),
        np.concatenate([program.required.ravel(), np.zeros(slacks)]),
        np.concatenate([program.allowed.ravel(), np.ones(slacks)]),
    )


def solve_exact(program: Program, progress: Progress = QUIET) -> np.ndarray:
    """Optimal weights, (classes, cells)."""
    return linearise(program).solve(progress)[: program.scores.size].reshape(program.scores.shape).clip(0, 1)
