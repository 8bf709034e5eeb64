"""LP-SPM (Section 3 of the paper): each class's words are also shared among its sub-regions.

Three horizontal bands, and four quarters, each take an equal count of the class's words, none negative.
Written out, that is a variable for every word and sub-region, and takes GLOP many seconds. Here it is
solved by Benders' decomposition instead. At any prices on the sub-regions each word goes where it is
worth most, which bounds the sharing's value by a linear function of the cell weights. The plain program
gathers such bounds, or *cuts*, until they are tight.

GLOP's tolerances are absolute, so all that it is given is kept near 1. What a word is worth when spread
evenly goes into the cells' scores, which leaves each sharing a *bonus* from 0 up to a known limit.
Where a cut's terms cancel they leave coefficients such as 1e-19, on which GLOP fails, so those become 0.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tileviz.engine.decomposition.exact import LinearProgram, linearise
from tileviz.engine.decomposition.program import Program, finite_objective, unit_of
from tileviz.engine.decomposition.pyramid import BANDS, QUARTERS
from tileviz.engine.decomposition.transport import equalising_prices
from tileviz.engine.progress import QUIET, Progress

#: The search ends this near the optimum, as a share of it.
_TOLERANCE = 1e-5
#: Near an objective of zero, this share of the most that a cell can earn is close enough.
_FLOOR = 1e-7
#: After this many rounds of cuts, the best weights so far are the answer.
_MAX_ROUNDS = 200
#: A cut's coefficients below this share of the most that a cell can earn are rounding noise.
_NOISE = 1e-9


class _Sharing(NamedTuple):
    """One class's sharing of its words among its bands, or among its quarters.

    `worth`, (sub-regions, words), is what a word earns in each, beyond its mean over them.
    """

    label: int
    worth: np.ndarray

    def most(self, histograms: sparse.csr_array) -> np.ndarray:
        """Return the bonus that each cell's words would earn if the sub-regions need not be equal."""
        return histograms @ self.worth.max(axis=0)

    def cut(self, histograms: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
        """Return a bound on the bonus, as a coefficient for each cell, that is tight at these weights."""
        counts = weights[self.label] @ histograms
        if not counts.any():  # Any cut is tight here, and the whole picture's is a useful one.
            counts = histograms.sum(axis=0)
        prices = equalising_prices(counts, self.worth)
        word_values = (self.worth - prices[:, None]).max(axis=0) + prices.mean()
        coefficients = histograms @ word_values
        return np.where(coefficients > _NOISE, coefficients, 0)


def solve_spm(
    program: Program, histograms: sparse.csr_array, parts: np.ndarray, progress: Progress = QUIET
) -> tuple[np.ndarray, float]:
    """Return the optimal weights, (classes, cells), and the objective that they reach.

    The program's scores are those of the whole object's classifier. `histograms` is (cells, words), and
    `parts` are the sub-regions' classifiers, (classes, sub-regions, words).
    """
    scores = program.scores.astype(float)
    sharings = []
    for label, own_parts in enumerate(parts.astype(float)):
        for group in (BANDS, QUARTERS):
            mean_worth = own_parts[group].mean(axis=0)
            scores[label] += histograms @ mean_worth
            sharings.append(_Sharing(label, own_parts[group] - mean_worth))
    program = replace(program, scores=scores)

    stakes = np.abs(scores)
    for sharing in sharings:
        stakes[sharing.label] += sharing.most(histograms)
    unit = unit_of(stakes)
    sharings = [_Sharing(label, worth / unit) for label, worth in sharings]
    conditioned = program.conditioned(stakes)

    if program.is_rigid(stakes):
        whole_histogram = sparse.csr_array(histograms.sum(axis=0).reshape(1, -1))
        one_cell = _search(conditioned.as_one_cell(), whole_histogram, sharings, progress)
        weights = one_cell.repeat(len(program.cells), axis=1)
    else:
        weights = _search(conditioned, histograms, sharings, progress)
    bonus = sum(weights[sharing.label] @ sharing.cut(histograms, weights) for sharing in sharings)
    return weights, finite_objective(program.objective(weights) + float(bonus) * unit)


def _search(
    program: Program, histograms: sparse.csr_array, sharings: list[_Sharing], progress: Progress
) -> np.ndarray:
    """Solve the master program and add the cuts at its weights, in turn, until they promise no more."""
    master = _Master(program, histograms, sharings)
    everything = np.ones(program.scores.shape)
    master.add_cuts(everything)
    best = np.empty(0)
    best_value = -np.inf
    for _ in range(_MAX_ROUNDS):
        progress.update("Solving LP-SPM")
        weights, ceiling = master.solve(progress)
        value = program.objective(weights) + master.add_cuts(weights)
        if value > best_value:
            best = weights
            best_value = value
        if ceiling - best_value <= _TOLERANCE * abs(ceiling) + _FLOOR:
            break
    return best


class _Master:
    """The plain program with one more variable for each sharing's bonus, which the cuts so far bound."""

    def __init__(self, program: Program, histograms: sparse.csr_array, sharings: list[_Sharing]) -> None:
        self._shape = program.scores.shape
        self._histograms = histograms
        self._sharings = sharings
        plain = linearise(program, kept=np.ones(self._shape, bool))
        self._first_bonus = len(plain.gains)
        bonus_columns = sparse.csr_array((len(plain.limits), len(sharings)))
        self._linear = LinearProgram(
            gains=np.append(plain.gains, np.ones(len(sharings))),
            matrix=sparse.hstack([plain.matrix, bonus_columns], "csr"),
            limits=plain.limits,
            lower=np.append(plain.lower, np.zeros(len(sharings))),
            upper=np.append(plain.upper, [sharing.most(histograms).sum() for sharing in sharings]),
        )

    def add_cuts(self, weights: np.ndarray) -> float:
        """Add each sharing's cut at these weights, and return the sum of their true bonuses."""
        _, cells = self._shape
        linear = self._linear
        rows = np.zeros((len(self._sharings), len(linear.gains)))
        bonus = 0.0
        for number, sharing in enumerate(self._sharings):
            cut = sharing.cut(self._histograms, weights)
            bonus += weights[sharing.label] @ cut
            # The row says that the bonus, less the cut times the class's weights, is at most 0.
            first_weight = sharing.label * cells
            rows[number, first_weight : first_weight + cells] = -cut
            rows[number, self._first_bonus + number] = 1
        self._linear = linear._replace(
            matrix=sparse.vstack([linear.matrix, sparse.csr_array(rows)], "csr"),
            limits=np.append(linear.limits, np.zeros(len(rows))),
        )
        return bonus

    def solve(self, progress: Progress) -> tuple[np.ndarray, float]:
        """Return the best weights by the cuts so far, and their objective, which bounds the true optimum."""
        solution = self._linear.solve(progress)
        classes, cells = self._shape
        weights = solution[: classes * cells].reshape(classes, cells).clip(0, 1)
        return weights, float(self._linear.gains @ solution)
