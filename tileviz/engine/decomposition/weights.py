"""A decomposition: the weights that the linear program gives each class on each cell."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.methods import SOLVERS, solve
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, Program
from tileviz.engine.errors import UserError, check_choice


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Each class's share of each cell, as `decompose` returns it.

    Attributes
    ----------
    weights : ndarray of shape (n_classes, rows, columns)
        How much of each cell goes to each class, from 0 to 1.
    objective : float
        The value that the weights reach.
    scores : ndarray
        The scores that they were found for, shaped like the weights.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> import tileviz
    >>> tileviz.decompose([[[2, -1]]], gamma=0).objective
    2.0
    """

    weights: np.ndarray
    objective: float
    scores: np.ndarray


def decompose(
    scores: ArrayLike, gamma: float = DEFAULT_GAMMA, coverage: float = 0.0, solver: str = "exact"
) -> Decomposition:
    """Share each cell of a grid among classes, by the linear program

        maximise    Σ s[p,i]·b[p,i] − gamma · Σ_p Σ_(i,j) |b[p,i] − b[p,j]|
        subject to  b ≥ 0,  Σ_p b[p,i] ≤ 1 for each cell,  Σ b ≥ coverage · cells

    where (i, j) runs once over each pair of 8-neighbours.

    Parameters
    ----------
    scores : array-like of shape (n_classes, rows, columns)
        The scores s, which are used as given.
    gamma : float, default=0.05
        The smoothness. The default suits scores with a standard deviation of 1.
    coverage : float, default=0.0
        The least share of the grid that must go to some class.
    solver : {"exact", "live"}, default="exact"
        "live" gives a feasible answer within 0.5% of the optimum, in a fraction of the time.

    Returns
    -------
    Decomposition
        The `weights` b, shaped like the scores, and their `objective`.

    Raises
    ------
    ValueError
        For bad input, such as numbers so large that the objective overflows.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    Smoothness fills the gap between two cells of one class.

    >>> import tileviz
    >>> tileviz.decompose([[[1, -0.1, 1, -1]]], gamma=0.2).weights.tolist()
    [[[1.0, 1.0, 1.0, 0.0]]]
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
    return Decomposition(weights.reshape(values.shape), program.objective(weights), values)
