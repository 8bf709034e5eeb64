"""The program without coverage as a Markov random field, solved by Kolmogorov's TRW-S.

Each cell takes one label: `_NO_CLASS`, or a class's number plus 1. Neighbours pay γ between a class and
none, and 2γ between two classes.
"""

from typing import NamedTuple

import numpy as np

from tileviz.engine.compiling import kernel
from tileviz.engine.decomposition.program import Program
from tileviz.engine.progress import QUIET, Progress

_NO_CLASS = 0
_MAX_SWEEPS = 300
#: The search ends after this many sweeps that find nothing better.
_PATIENCE = 25


class _Links(NamedTuple):
    """The edges as links in both directions, sorted by the cell that they leave.

    Cell i's links are ``starts[i]:starts[i + 1]``. Link k leads to the cell ``neighbours[k]``, the link
    back is ``twins[k]``, and ``prices[k]`` is what they pay between a class and none.
    """

    starts: np.ndarray
    neighbours: np.ndarray
    twins: np.ndarray
    prices: np.ndarray


def solve_mrf(program: Program, progress: Progress = QUIET) -> np.ndarray:
    """Return weights of 0 or 1, (classes, cells), for the best labelling met. The coverage is ignored."""
    links = _links(program)
    costs = np.ascontiguousarray(np.vstack([np.zeros(len(program.cells)), -program.scores]).T)
    class_labels = 1 + np.arange(len(program.scores))
    inbox = np.zeros((len(links.neighbours), len(class_labels) + 1))
    best = np.empty(0)
    best_value = -np.inf
    best_sweep = 0
    for sweep in range(_MAX_SWEEPS):
        progress.check()
        labels = _sweep(costs, links.starts, links.neighbours, links.twins, links.prices, inbox)
        weights = (labels == class_labels[:, None]).astype(float)
        value = program.objective(weights)
        if value > best_value:
            best = weights
            best_value = value
            best_sweep = sweep
        if sweep - best_sweep >= _PATIENCE:
            break
    return best


def _links(program: Program) -> _Links:
    cells = program.cells
    sources, targets, weights = cells.both_ways()
    order = np.argsort(sources, kind="stable")
    # Before sorting, a link and its twin are half of the list apart.
    unsorted_twins = np.roll(np.arange(len(order)), len(cells.edges))
    place_after_sorting = np.argsort(order)
    return _Links(
        starts=np.searchsorted(sources[order], np.arange(len(cells) + 1)),
        neighbours=targets[order],
        twins=place_after_sorting[unsorted_twins[order]],
        prices=program.gamma * weights[order],
    )


@kernel()
def _sweep(
    costs: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    twins: np.ndarray,
    prices: np.ndarray,
    inbox: np.ndarray,
) -> np.ndarray:
    """Pass messages through the cells forward and then back, and return the labels read on the way forward.

    ``inbox[k]`` is the last message, a cost for each label, that came to a cell from the far end of its
    link k. It is updated in place.
    """
    cells, labels = costs.shape
    chosen = np.zeros(cells, np.int64)
    for forward in (True, False):
        for place in range(cells):
            i = place if forward else cells - 1 - place

            # The belief counts every message. The choice counts those from the later neighbours, and the
            # labels that the earlier ones have just been given.
            belief = costs[i].copy()
            choice_costs = costs[i].copy()
            later = 0
            for k in range(starts[i], starts[i + 1]):
                neighbour = neighbours[k]
                if neighbour > i:
                    later += 1
                for label in range(labels):
                    belief[label] += inbox[k, label]
                    if neighbour > i:
                        choice_costs[label] += inbox[k, label]
                    elif label != chosen[neighbour]:
                        two_classes = label != _NO_CLASS and chosen[neighbour] != _NO_CLASS
                        choice_costs[label] += 2 * prices[k] if two_classes else prices[k]
            if forward:
                chosen[i] = choice_costs.argmin()

            # The belief is shared among the chains that pass through the cell, and sent to the cells ahead.
            earlier = starts[i + 1] - starts[i] - later
            share = 1 / max(later, earlier, 1)
            for k in range(starts[i], starts[i + 1]):
                if (neighbours[k] > i) != forward:
                    continue
                message = inbox[twins[k]]
                for label in range(labels):
                    message[label] = share * belief[label] - inbox[k, label]
                # A change of class costs as much as going by way of no class, so the cheapest way to
                # each label takes one pass to find, not one for each label.
                lowest = message.min()
                to_no_class = min(message[_NO_CLASS], lowest + prices[k])
                for label in range(labels):
                    message[label] = min(message[label], to_no_class + prices[k]) - lowest
                message[_NO_CLASS] = to_no_class - lowest
    return chosen
