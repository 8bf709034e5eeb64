"""The program without coverage as a Markov random field, solved by Kolmogorov's TRW-S.

A cell takes one class or none. Neighbours pay γ between a class and none, and 2γ between two classes.
"""

import numba
import numpy as np

from tileviz.engine.decomposition.program import Program
from tileviz.engine.progress import QUIET, Progress

_SWEEPS, _PATIENCE = 300, 25


@numba.njit(nogil=True, cache=True)
def _sweep(
    costs: np.ndarray,
    starts: np.ndarray,
    others: np.ndarray,
    twins: np.ndarray,
    prices: np.ndarray,
    inbox: np.ndarray,
) -> np.ndarray:
    """Pass messages forward and back, and read off labels on the way forward. Label 0 is no class.

    Cell i's links are ``starts[i]:starts[i + 1]``, and link k's message arrives at ``inbox[twins[k]]``.
    """
    cells, labels = costs.shape
    chosen = np.zeros(cells, np.int64)
    for direction in (1, -1):
        for i in range(0 if direction > 0 else cells - 1, cells if direction > 0 else -1, direction):
            belief, conditional, later = costs[i].copy(), costs[i].copy(), 0
            for k in range(starts[i], starts[i + 1]):
                later += others[k] > i
                for label in range(labels):
                    belief[label] += inbox[k, label]
                    if others[k] > i:
                        conditional[label] += inbox[k, label]
                    elif label != chosen[others[k]]:
                        conditional[label] += prices[k] * (1 + (label > 0 and chosen[others[k]] > 0))
            if direction > 0:
                chosen[i] = conditional.argmin()
            share = 1 / max(later, starts[i + 1] - starts[i] - later, 1)
            for k in range(starts[i], starts[i + 1]):
                if (others[k] - i) * direction > 0:
                    message = inbox[twins[k]]
                    for label in range(labels):
                        message[label] = share * belief[label] - inbox[k, label]
                    # The labels form a star around "no class", so the minimum takes one pass.
                    lowest = message.min()
                    hub = min(message[0], lowest + prices[k])
                    for label in range(labels):
                        message[label] = (min(message[label], hub + prices[k]) if label else hub) - lowest
    return chosen


def solve_mrf(program: Program, progress: Progress = QUIET) -> np.ndarray:
    """Weights of 0 or 1, (classes, cells): the best labelling met. The program's coverage is ignored."""
    cells = program.cells
    sources, others = np.concatenate([cells.edges, cells.edges[:, ::-1]]).T
    order = np.argsort(sources, kind="stable")
    twins = np.argsort(order)[(order + len(cells.edges)) % max(len(order), 1)]
    links = np.searchsorted(sources[order], np.arange(len(cells) + 1)), others[order], twins
    prices = program.gamma * np.tile(cells.weights, 2)[order]
    never = 1e3 * (np.abs(program.scores).max() + prices.sum() + 1)
    costs = np.vstack(
        [never * program.required.any(axis=0), np.where(program.allowed, -program.scores, never)]
    ).T.copy()
    inbox = np.zeros((len(order), costs.shape[1]))
    best, value, found_at = np.empty(0), -np.inf, 0
    for sweep in range(_SWEEPS):
        progress.check()
        weights = np.eye(costs.shape[1])[1:, _sweep(costs, *links, prices, inbox)]
        if (reached := program.objective(weights)) > value:
            best, value, found_at = weights, reached, sweep
        if sweep - found_at >= _PATIENCE:
            break
    return best
