"""LP-SPM (Section 3 of the paper): each class's words are also shared among its sub-regions.

Three horizontal bands, and four quarters, each take an equal count of the class's words, none negative.
Written out, that is a variable for every word and sub-region, and takes GLOP many seconds. Here it is
solved by Benders' decomposition instead. At any prices on the sub-regions each word goes where it is
worth most, which bounds the sharing's value by a linear function of the cell weights. The plain program
gathers such bounds until they are tight.
"""

import numpy as np
from scipy import sparse

from tileviz.engine.decomposition.exact import LinearProgram, linearise
from tileviz.engine.decomposition.program import Program
from tileviz.engine.progress import QUIET, Progress

#: Where the bands and the quarters are among a class's seven sub-regions.
GROUPS = (slice(0, 3), slice(3, 7))
_TOLERANCE = 1e-5
_ROUNDS = 200


def solve_spm(
    program: Program, histograms: sparse.csr_array, parts: np.ndarray, progress: Progress = QUIET
) -> tuple[np.ndarray, float]:
    """Weights and objective. `program` scores the whole histogram, and `parts` the sub-regions.

    `histograms` is (cells, words), and `parts` is (classes, 7, words).
    """
    classes, cells = program.scores.shape
    sharings = [(label, parts[label, group]) for label in range(classes) for group in GROUPS]
    plain = linearise(program, np.ones((classes, cells), bool))
    size, extra = len(plain.gains), len(sharings)
    reach = np.full(extra, 2 * np.abs(parts).max() * histograms.sum() + 1)
    base = sparse.hstack([plain.matrix, sparse.csr_array((len(plain.limits), extra))])
    weights, bounds = np.ones((classes, cells)), []
    best, value, ceiling = weights, -np.inf, np.inf
    for attempt in range(_ROUNDS):
        progress.update("Solving LP-SPM")
        reached = program.objective(weights)
        for place, (label, worth) in enumerate(sharings):
            counts = weights[label] @ histograms
            prices = _prices(counts if counts.any() else histograms.sum(axis=0), worth)
            by_cell = histograms @ ((worth - prices[:, None]).max(axis=0) + prices.mean())
            reached += weights[label] @ by_cell
            columns = np.append(label * cells + np.arange(cells), size + place)
            bounds.append(
                sparse.csr_array((np.append(-by_cell, 1), columns, [0, cells + 1]), shape=(1, size + extra))
            )
        if attempt and reached > value:  # The first weights only seed the bounds, and are not feasible.
            best, value = weights, reached
        if ceiling - value <= _TOLERANCE * (abs(ceiling) + 1e-3) < np.inf:
            break
        master = LinearProgram(
            np.append(plain.gains, np.ones(extra)),
            sparse.vstack([base, *bounds]),
            np.append(plain.limits, np.zeros(len(bounds))),
            np.append(plain.lower, -reach),
            np.append(plain.upper, reach),
        )
        solution = master.solve(progress)
        weights = solution[: classes * cells].reshape(classes, cells).clip(0, 1)
        ceiling = master.gains @ solution
    return best, float(value)


def _prices(counts: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """The sub-regions' prices at which words, each going where it is worth most, fill them equally.

    They minimise a convex function of at most three free numbers, so cutting planes find them quickly.
    """
    present = counts > 1e-12
    unit = np.ptp(worth) or 1.0
    shares, worth, regions = counts[present] / counts.sum(), worth[:, present] / unit, len(worth)
    prices = best = np.zeros(regions)
    upper = np.array([0, *[1.0] * (regions - 1), np.inf])  # Only differences matter, so the first is 0.
    planes, offsets, lowest = [], [], np.inf
    for _ in range(_ROUNDS if present.any() else 0):
        net = worth - prices[:, None]
        height = shares @ net.max(axis=0) + prices.mean()
        if height < lowest:
            best, lowest = prices, height
        # GLOP fails on coefficients that are only rounding noise.
        slope = (1 / regions - np.bincount(net.argmax(axis=0), shares, regions)).round(9)
        planes.append([*slope, -1])
        offsets.append(slope @ prices - height)
        solution = LinearProgram(
            -np.eye(regions + 1)[-1], np.array(planes), np.array(offsets), -upper, upper
        ).solve()
        if lowest - solution[-1] < 2e-7:
            break
        prices = solution[:-1]
    return best * unit
