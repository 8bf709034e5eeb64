"""The paper's ways from scores to weights, and from weights to each class's histogram."""

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.program import Program, WarmStart
from tileviz.engine.progress import QUIET, Progress

METHODS = {
    "lp": "LP-relax",
    "round": "LP-round",
    "spm": "LP-SPM",
    "mrf": "MRF by TRW-S",
    "voting": "Cell voting",
}
#: These methods have no way to enforce coverage.
WITHOUT_COVERAGE = ("mrf", "voting")
SOLVERS = ("exact", "live")


def solve(
    program: Program, solver: str, progress: Progress = QUIET, start: WarmStart | None = None
) -> np.ndarray:
    """By "exact", "live" or "mrf". Each loads on first use, since OR-Tools and numba are slow to import."""
    if solver == "live":
        from tileviz.engine.decomposition.live import solve_live

        return solve_live(program, progress, start)
    if solver == "mrf":
        from tileviz.engine.decomposition.mrf import solve_mrf as chosen
    else:
        from tileviz.engine.decomposition.exact import solve_exact as chosen
    return chosen(program, progress)


def vote(program: Program) -> np.ndarray:
    """Each cell on its own goes to its best class, if that scores above zero."""
    scores = np.where(program.required, np.inf, np.where(program.allowed, program.scores, -np.inf))
    return _one_each(scores, scores.max(axis=0) > 0)


def rounded(weights: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """To the nearest whole number. Of two halves only the better scoring goes up, so no cell counts twice."""
    up = weights >= 0.5 - 1e-9
    return _one_each(np.where(up, scores, -np.inf), up.max(axis=0))


def _one_each(preference: np.ndarray, taken: np.ndarray) -> np.ndarray:
    return np.eye(len(preference))[:, preference.argmax(axis=0)] * taken


def cell_histograms(codes: Codes, cells: Cells, words: int) -> sparse.csr_array:
    """(cells, words)"""
    cell = cells.raster.ravel()[codes.pixels(*cells.raster.shape)]
    return sparse.csr_array((codes.mass.astype(float), (cell, codes.words)), shape=(len(cells), words))


def split_histogram(
    histograms: sparse.csr_array, weights: np.ndarray, context: int | None = None
) -> np.ndarray:
    """(classes + 1, words): each class's words, then the residual. They add up to the picture's histogram.

    The residual is pooled from what the classes leave of each cell, so it cannot be negative.
    With `context`, it is given to that class.
    """
    parts = np.vstack([weights, (1 - weights.sum(axis=0)).clip(0)]) @ histograms
    if context is not None:
        parts[context] += parts[-1]
        parts[-1] = 0
    return parts
