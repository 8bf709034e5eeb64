"""The linear program, apart from any way of solving it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.errors import UserError

#: This suits scores with a standard deviation of 1. `benchmarks/heatmaps.py` chose it by cross-validation.
DEFAULT_GAMMA = 0.05

# The values in `Program.hints` which say that a cell is a class, or is not.
IS = 1
IS_NOT = -1


@dataclass(frozen=True, eq=False)
class Program:
    """The problem of sharing cells among classes.

    With `scores` s of shape (classes, cells), it is to find the weights b of the same shape that

        maximise    Σ s[p,i]·b[p,i] − γ · Σ_p Σ_(i,j) weight_ij · |b[p,i] − b[p,j]|
        subject to  b ≥ 0,  Σ_p b[p,i] ≤ 1 for each cell,  Σ area_i · b[p,i] ≥ coverage

    `hints`, shaped like the scores, fixes b at 1 where it is `IS` (once in a cell) and 0 where `IS_NOT`.
    """

    scores: np.ndarray
    cells: Cells
    gamma: float
    coverage: float
    hints: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_controls(self.gamma, self.coverage)
        if not np.isfinite(self.scores).all():
            raise UserError("Scores must be finite numbers.")
        room = self.cells.areas @ self.allowed.any(axis=0)
        if self.coverage > room + 1e-9:
            raise UserError(
                f"Coverage asks for {self.coverage:.0%} of the picture, but the “not this class” strokes "
                f"leave only {math.floor(100 * room)}% that any class may take. "
                "Lower the coverage, or clear the strokes."
            )

    @cached_property
    def required(self) -> np.ndarray:
        """Which weights, (classes, cells), the hints fix at 1."""
        if self.hints is None:
            return np.zeros(self.scores.shape, bool)
        return self.hints == IS

    @cached_property
    def allowed(self) -> np.ndarray:
        """Which weights, (classes, cells), the hints allow to be above 0."""
        if self.hints is None:
            return np.ones(self.scores.shape, bool)
        cell_is_taken = self.required.any(axis=0)
        return np.where(cell_is_taken, self.required, self.hints != IS_NOT)

    def objective(self, weights: np.ndarray) -> float:
        """Return the value that these weights reach, whether or not they are feasible."""
        first, second = self.cells.edges.T
        jumps = np.abs(weights[:, first] - weights[:, second]).sum(axis=0)
        return float((self.scores * weights).sum() - self.gamma * jumps @ self.cells.weights)


@dataclass
class WarmStart:
    """Where the live solver stopped. Given again with a similar program, it saves most of the steps."""

    weights: np.ndarray | None = None
    flows: np.ndarray | None = None
    price: float = 0.0


def check_controls(gamma: float, coverage: float) -> None:
    """Raise `UserError` if the smoothness or the coverage is out of range."""
    if not 0 <= gamma < math.inf:
        raise UserError(f"Smoothness (gamma) must be zero or more, not {gamma:g}.")
    if not 0 <= coverage <= 1:
        raise UserError(f"Coverage is a share of the picture from 0 to 1, not {coverage:g}.")
