"""The public call that turns scores on a grid into weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.methods import SOLVERS, solve
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, Program
from tileviz.engine.errors import UserError, check_choice


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Each class's share of each cell.

    `weights` is shaped like the scores, and runs from 0 to 1. `objective` is the value that they reach.
    """

    weights: np.ndarray
    objective: float


def decompose(
    scores: ArrayLike, gamma: float = DEFAULT_GAMMA, coverage: float = 0.0, solver: str = "exact"
) -> Decomposition:
    """Share each cell of a grid among classes, by the linear program

        maximise    Σ s[p,i]·b[p,i] − gamma · Σ_p Σ_(i,j) |b[p,i] − b[p,j]|
        subject to  b ≥ 0,  Σ_p b[p,i] ≤ 1 for each cell,  Σ b ≥ coverage · cells

    where (i, j) runs once over each pair of 8-neighbours. `scores` has shape (classes, rows, columns)
    and is used as given. `solver` is "exact", or "live" for a feasible answer within 0.5% of the optimum
    in a fraction of the time. Raises `ValueError` for bad input, such as numbers so large that the
    objective overflows.
    """
    values = np.asarray(scores, float)
    if values.ndim != 3 or not values.size:
        raise UserError(
            f"Scores must have shape (classes, rows, columns), none of them 0, not {values.shape}."
        )
    check_choice("solver", solver, SOLVERS)
    classes, rows, columns = values.shape
    program = Program(values.reshape(classes, rows * columns), grid(rows, columns), gamma, coverage)
    weights = solve(program, solver)
    return Decomposition(weights.reshape(values.shape), program.objective(weights))
