"""The exact optimum, from OR-Tools' simplex solver GLOP."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from ortools.linear_solver.python import model_builder_helper as glop
from scipy import sparse

from tileviz.engine.decomposition.program import Program
from tileviz.engine.progress import QUIET, Progress

#: On the plain program, GLOP's presolve takes longer than it saves. LP-SPM's badly scaled bounds need it.
_PLAIN = "dual_price_prioritize_norm: true use_preprocessing: false"


class Linear(NamedTuple):
    """Maximise gains·x, with matrix·x ≤ limits and lower ≤ x ≤ upper."""

    gains: np.ndarray
    matrix: sparse.sparray | np.ndarray
    limits: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def solve(self, progress: Progress = QUIET, parameters: str = "") -> np.ndarray:
        gains = self.gains / (np.abs(self.gains).max() or 1)  # GLOP's tolerances are absolute.
        model = glop.ModelBuilderHelper()
        unbounded = np.full(len(self.limits), -np.inf)
        model.fill_model_from_sparse_data(
            self.lower, self.upper, gains, unbounded, self.limits, sparse.csr_matrix(self.matrix)
        )
        model.set_maximize(True)
        solver = glop.ModelSolverHelper("glop")
        solver.set_solver_specific_parameters(f"use_dual_simplex: true {parameters}")
        with progress.interrupting(solver.interrupt_solve):
            solver.solve(model)
        if solver.status() != glop.SolveStatus.OPTIMAL:  # An interrupted solve reports FEASIBLE.
            raise RuntimeError(f"GLOP stopped without an optimum: {solver.status()}")
        return solver.variable_values()


def linearise(program: Program, kept: np.ndarray) -> Linear:
    """With the weights that are not `kept`, (classes, cells), fixed at 0. The others come first in x.

    |d| = 2·max(d, 0) − d needs one slack for an edge and class, not two. Beside a fixed weight it needs none.
    """
    cells, (_, place), weights = program.cells, np.nonzero(kept), int(kept.sum())
    number = (kept.cumsum() - 1).reshape(kept.shape)
    penalties = program.gamma * cells.weights
    label, edge = np.nonzero(kept[:, cells.edges].all(axis=2) & (penalties > 0))
    first, second = number[label, cells.edges[edge].T]
    slacks, price = len(edge), penalties[edge]
    # Every weight pays for all its edges, as if its neighbours were 0. With a slack s ≥ a − b,
    # a − b − 2s takes the place of −a − b.
    gains = program.scores[kept] - _penalties(program).sum(axis=1)[place]
    gains += 2 * np.bincount(first, price, weights)
    rows, own = np.arange(slacks), np.arange(weights)
    entries: list[tuple[ArrayLike, ArrayLike, ArrayLike]] = [
        (rows, first, 1.0),
        (rows, second, -1.0),
        (rows, weights + rows, -1.0),
        (slacks + place, own, 1.0),
        (slacks + len(cells), own, -len(cells) * cells.areas[place]),
    ]
    row, column, value = map(np.concatenate, zip(*(np.broadcast_arrays(*e) for e in entries), strict=True))
    return Linear(
        np.concatenate([gains, -2 * price]),
        sparse.csr_array((value, (row, column)), shape=(slacks + len(cells) + 1, weights + slacks)),
        np.concatenate([np.zeros(slacks), np.ones(len(cells)), [-program.coverage * len(cells)]]),
        np.concatenate([program.required[kept], np.zeros(slacks)]),
        np.concatenate([program.allowed[kept], np.ones(slacks)]),
    )


def _penalties(program: Program) -> sparse.csr_array:
    """(cells, cells): what a difference of 1 between two cells costs."""
    cells = program.cells
    ends = np.concatenate([cells.edges, cells.edges[:, ::-1]]).T
    return sparse.csr_array((program.gamma * np.tile(cells.weights, 2), ends), shape=(len(cells),) * 2)


def contenders(program: Program) -> np.ndarray:
    """(classes, cells): False where every optimum has a weight of 0.

    A class is out at a cell if its score, with all the help that its neighbours could give, is below what
    another class would earn there with none. Without coverage, leaving the cell empty earns 0. A class that
    is out at one cell counts against itself next door, so this is repeated.
    """
    scores, penalties, kept = program.scores, _penalties(program), program.allowed
    around = penalties.sum(axis=1)
    rival = np.where(kept, scores - around, -np.inf).max(axis=0, initial=-np.inf if program.coverage else 0)
    rival -= 1e-9 * (np.abs(scores).max() + around)  # Rounding must not put the rival itself out.
    while (out := kept & ~program.required & (scores + 2 * (kept @ penalties) - around < rival)).any():
        kept = kept & ~out
    return kept


def solve_exact(program: Program, progress: Progress = QUIET) -> np.ndarray:
    """Optimal weights, (classes, cells)."""
    kept, weights = contenders(program), np.zeros(program.scores.shape)
    if kept.any():
        weights[kept] = linearise(program, kept).solve(progress, _PLAIN)[: kept.sum()].clip(0, 1)
    return weights
