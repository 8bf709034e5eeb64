"""The linear program, apart from any way of solving it."""

import math
from dataclasses import dataclass

import numpy as np

from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.errors import UserError

DEFAULT_GAMMA = 0.15


@dataclass(frozen=True, eq=False)
class Program:
    """With `scores` s of shape (classes, cells):

    maximise    Σ s[p,i]·b[p,i] − γ · Σ_p Σ_(i,j) weight_ij · |b[p,i] − b[p,j]|
    subject to  b ≥ 0,  Σ_p b[p,i] ≤ 1 for each cell,  Σ area_i · b[p,i] ≥ coverage
    """

    scores: np.ndarray
    cells: Cells
    gamma: float
    coverage: float

    def __post_init__(self) -> None:
        check_controls(self.gamma, self.coverage)
        if not np.isfinite(self.scores).all():
            raise UserError("Scores must be finite numbers.")

    def objective(self, weights: np.ndarray) -> float:
        first, second = self.cells.edges.T
        jumps = np.abs(weights[:, first] - weights[:, second]).sum(axis=0)
        return float((self.scores * weights).sum() - self.gamma * jumps @ self.cells.weights)


def check_controls(gamma: float, coverage: float) -> None:
    if not 0 <= gamma < math.inf:
        raise UserError(f"Smoothness (gamma) must be zero or more, not {gamma:g}.")
    if not 0 <= coverage <= 1:
        raise UserError(f"Coverage is a share of the picture from 0 to 1, not {coverage:g}.")
