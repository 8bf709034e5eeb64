"""The paper's ways from scores to weights, and from weights to each class's histogram."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.program import Program, WarmStart
from tileviz.engine.progress import QUIET, Progress

#: Each method's name, for scripts and projects, and its title.
METHODS = {
    "lp": "LP-relax",
    "round": "LP-round",
    "spm": "LP-SPM",
    "mrf": "MRF by TRW-S",
    "voting": "Cell voting",
}
#: These methods have no way to enforce coverage, or a range for a share.
WITHOUT_COVERAGE = ("mrf", "voting")
#: The solvers of the linear program.
SOLVERS = ("exact", "live")


def solve(
    program: Program, solver: str, progress: Progress = QUIET, start: WarmStart | None = None
) -> np.ndarray:
    """Return the weights, (classes, cells), by the solver "exact", "live" or "mrf".

    Only the live solver uses `start`, and it leaves a program with ranges to the exact one.
    Raises `SolverError` if the solver fails.
    """
    if solver == "live" and program.ranges is not None:
        solver = "exact"
    stakes = np.abs(program.scores)
    conditioned = program.conditioned(stakes)
    if not program.is_rigid(stakes):
        return _run_solver(conditioned, solver, progress, start)
    # The true γ may be far above the conditioned one, where the least roughness would spoil the answer.
    if solver == "live":
        solver = "exact"
    return _run_solver(conditioned.as_one_cell(), solver, progress).repeat(len(program.cells), axis=1)


def _run_solver(
    program: Program, solver: str, progress: Progress, start: WarmStart | None = None
) -> np.ndarray:
    """Run a solver. Each is loaded on first use, since OR-Tools and numba are slow to import."""
    if solver == "live":
        from tileviz.engine.decomposition.live import solve_live

        return solve_live(program, progress, start)
    if solver == "mrf":
        from tileviz.engine.decomposition.mrf import solve_mrf

        return solve_mrf(program, progress)
    from tileviz.engine.decomposition.exact import solve_exact

    return solve_exact(program, progress)


def weigh(
    program: Program, method: str, solver: str, progress: Progress = QUIET, start: WarmStart | None = None
) -> np.ndarray:
    """Return the weights, (classes, cells), by any of the `METHODS` but LP-SPM."""
    if method == "voting":
        return vote(program)
    if method == "mrf":
        return solve(program, "mrf", progress)
    if start is not None or program.coverage or program.ranges is not None:
        weights = solve(program, solver, progress, start)
    else:  # Nothing forces a class in, so one with no score above zero gets no weight.
        in_play = (program.scores > 0).any(axis=1)
        weights = np.zeros(program.scores.shape)
        if in_play.any():
            weights[in_play] = solve(replace(program, scores=program.scores[in_play]), solver, progress)
    return rounded(weights, program.scores) if method == "round" else weights


def vote(program: Program) -> np.ndarray:
    """Return the weights when each cell on its own goes to its best class, if that scores above zero."""
    return _to_best_class(program.scores, taken=program.scores.max(axis=0) > 0)


def rounded(weights: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the weights rounded to 0 or 1.

    Of two halves in a cell only the one with the better score goes up, so that no cell counts twice.
    """
    rounds_up = weights >= 0.5 - 1e-9
    return _to_best_class(np.where(rounds_up, scores, -np.inf), taken=rounds_up.max(axis=0))


def _to_best_class(scores: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Return weights that give each `taken` cell wholly to the class that scores best there."""
    weights = np.zeros(scores.shape)
    weights[scores.argmax(axis=0), np.arange(len(taken))] = taken
    return weights


def cell_histograms(codes: Codes, cells: Cells, words: int) -> sparse.csr_array:
    """Return the count of each word in each cell, (cells, words)."""
    cell_of_point = cells.raster.ravel()[codes.pixels(*cells.raster.shape)]
    counts = codes.mass.astype(float)
    return sparse.csr_array((counts, (cell_of_point, codes.words)), shape=(len(cells), words))


def split_histogram(
    histograms: sparse.csr_array, weights: np.ndarray, context: int | None = None
) -> np.ndarray:
    """Return each class's histogram and then the residual, (classes + 1, words). They add up to the whole.

    The residual is pooled from what the classes leave of each cell, so it cannot be negative.
    If there is a `context` class, the residual is given to it.
    """
    left_over = (1 - weights.sum(axis=0)).clip(0)
    parts = np.vstack([weights, left_over]) @ histograms
    if context is not None:
        residual = len(weights)
        parts[context] += parts[residual]
        parts[residual] = 0
    return parts
