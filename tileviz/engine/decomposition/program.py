"""The linear program, apart from any way of solving it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tileviz.engine.decomposition.cells import Cells, grid
from tileviz.engine.errors import UserError

#: This suits scores with a standard deviation of 1. `benchmarks/heatmaps.py` chose it by cross-validation.
DEFAULT_GAMMA = 0.05


class SolverError(UserError):
    """A program has no answer that its solver can find, or that a number can hold."""


@dataclass(frozen=True, eq=False)
class Program:
    """The problem of sharing cells among classes.

    With `scores` s of shape (classes, cells), it is to find the weights b of the same shape that

        maximise    Σ s[p,i]·b[p,i] − γ · Σ_p Σ_(i,j) weight_ij · |b[p,i] − b[p,j]|
        subject to  b ≥ 0,  Σ_p b[p,i] ≤ 1 for each cell,  Σ area_i · b[p,i] ≥ coverage

    `ranges`, (classes, 2), are the least and the greatest share Σ_i area_i · b[p,i] of each class.
    """

    scores: np.ndarray
    cells: Cells
    gamma: float
    coverage: float
    ranges: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_controls(self.gamma, self.coverage)
        if not np.isfinite(self.scores).all():
            raise UserError("Scores must be finite numbers.")
        most = 1 if self.ranges is None else self.ranges[:, 1].sum()
        if most < self.coverage - 1e-9:
            raise UserError(
                f"Coverage asks for {self.coverage:.0%} of the picture, but the classes' ranges allow only "
                f"{most:.0%}. Lower the coverage, or widen the ranges."
            )

    def objective(self, weights: np.ndarray) -> float:
        """Return the value that these weights reach, whether or not they are feasible."""
        first, second = self.cells.edges.T
        jumps = np.abs(weights[:, first] - weights[:, second]).sum(axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            value = (self.scores * weights).sum() - self.gamma * jumps @ self.cells.weights
        return finite_objective(float(value))

    def is_rigid(self, stakes: np.ndarray) -> bool:
        """Return whether γ is so great that no difference between neighbours can pay for itself.

        `stakes`, (classes, cells), are the most that each weight can earn or lose by, as in `conditioned`.
        """
        unit = unit_of(stakes)
        return float(self.gamma) / unit > self._rigid_gamma(stakes / unit)

    def conditioned(self, stakes: np.ndarray) -> "Program":
        """Return a program with the same optimal weights, whose numbers no solver loses to rounding.

        `stakes`, (classes, cells), are the most that each weight can earn or lose by: the size of its score,
        unless the solver adds terms of its own. Scores and γ are divided by `unit_of` them, and γ is
        lowered to where the program becomes rigid, since more would only drown the scores.
        """
        unit = unit_of(stakes)
        gamma = min(float(self.gamma) / unit, self._rigid_gamma(stakes / unit))
        return replace(self, scores=self.scores / unit, gamma=gamma)

    def _rigid_gamma(self, stakes: np.ndarray) -> float:
        """Return a γ at which the weakest edge costs more than any class has at stake in all the cells."""
        most_at_stake = max(float(stakes.sum(axis=1).max()), 1)
        return 2 * most_at_stake / float(self.cells.weights.min(initial=np.inf))

    def as_one_cell(self) -> "Program":
        """Return the program with its cells merged, which is what a rigid one without hints comes to."""
        return Program(
            self.scores.sum(axis=1, keepdims=True), grid(1, 1), 0, self.coverage, ranges=self.ranges
        )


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


def unit_of(stakes: np.ndarray) -> float:
    """Return a power of two near the greatest of these. Dividing by it brings them near 1, exactly."""
    _, exponent = math.frexp(stakes.max())
    return math.ldexp(0.5, exponent)


def finite_objective(value: float) -> float:
    """Return an objective's value, or raise `SolverError` if it has overflowed."""
    if not math.isfinite(value):
        raise SolverError(
            "The objective is too large to compute. Lower the smoothness (gamma) or the scores."
        )
    return value
