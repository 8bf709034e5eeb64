"""Share words equally among a few sub-regions, so that they are worth the most in all.

This is a transportation problem, solved by successive shortest paths. Each word starts where it is worth
most. Words then move from a sub-region with too many to one with too few, along the chain of moves that
loses least, and the crowded sub-regions' prices rise by just enough to justify that. It only adds and
compares, so it needs no tolerances on the words' worth, however near two of them are.
"""

import numpy as np

from tileviz.engine.compiling import kernel
from tileviz.engine.decomposition.program import SolverError

#: Shares of all the words, and losses beside the range of worth, that are this small are rounding noise.
_NOISE = 1e-12
#: Most words move once or never, so this many moves for each word and sub-region is ample.
_MAX_MOVES = 20


def equalising_prices(counts: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Return the prices at which words, each going where its worth less the price is most, share out equally.

    `counts` is (words,), and `worth` is (sub-regions, words).
    """
    present = counts > 0
    if not present.any():
        return np.zeros(len(worth))
    shares = counts[present] / counts.sum()
    present_worth = np.ascontiguousarray(worth[:, present].T, float)
    unit = np.ptp(present_worth) or 1.0
    prices, balanced = _balance(shares, present_worth / unit)
    if not balanced:
        raise SolverError("LP-SPM could not share this picture's words out equally. Choose another method.")
    return prices * unit


@kernel()
def _balance(shares: np.ndarray, worth: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return the prices, and whether they were reached. `worth` is (words, sub-regions)."""
    words, regions = worth.shape
    prices = np.zeros(regions)
    placed = np.zeros((words, regions))
    surplus = np.full(regions, -1 / regions)
    for word in range(words):
        best = worth[word].argmax()
        placed[word, best] = shares[word]
        surplus[best] += shares[word]

    for _ in range(_MAX_MOVES * words * regions):
        source = surplus.argmax()
        if surplus[source] <= _NOISE or surplus.min() >= 0:
            return prices, True
        losses, movers = _cheapest_moves(placed, worth, prices)
        target, distances, previous = _nearest_shortage(losses, surplus, source)
        for region in range(regions):
            prices[region] += max(distances[target] - distances[region], 0.0)

        # The chain carries as much as its narrowest move allows.
        amount = min(surplus[source], -surplus[target])
        end = target
        while end != source:
            start = previous[end]
            amount = min(amount, placed[movers[start, end], start])
            end = start
        end = target
        while end != source:
            start = previous[end]
            placed[movers[start, end], start] -= amount
            placed[movers[start, end], end] += amount
            end = start
        surplus[source] -= amount
        surplus[target] += amount
    return prices, False


@kernel()
def _cheapest_moves(
    placed: np.ndarray, worth: np.ndarray, prices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return, from each sub-region to each other, the least loss of moving a word, and which word that is."""
    words, regions = worth.shape
    losses = np.full((regions, regions), np.inf)
    movers = np.zeros((regions, regions), np.int64)
    for word in range(words):
        for start in range(regions):
            if placed[word, start] > 0:
                for end in range(regions):
                    loss = (worth[word, start] - prices[start]) - (worth[word, end] - prices[end])
                    if loss < losses[start, end]:
                        losses[start, end] = loss
                        movers[start, end] = word
    return losses, movers


@kernel()
def _nearest_shortage(
    losses: np.ndarray, surplus: np.ndarray, source: int
) -> tuple[int, np.ndarray, np.ndarray]:
    """Return the sub-region with too few words that is cheapest to reach from `source`, by Dijkstra's method.

    Also returns the loss on the way to each sub-region, and the one before it on that way.
    """
    regions = len(surplus)
    distances = np.full(regions, np.inf)
    distances[source] = 0
    previous = np.zeros(regions, np.int64)
    settled = np.zeros(regions, np.bool_)
    nearest = source
    while surplus[nearest] >= 0:
        settled[nearest] = True
        start = nearest
        for end in range(regions):
            if settled[end]:
                continue
            # A longer chain must be really cheaper, or one word could go by way of a sliver of itself.
            if distances[start] + losses[start, end] < distances[end] - _NOISE:
                distances[end] = distances[start] + losses[start, end]
                previous[end] = start
            if settled[nearest] or distances[end] < distances[nearest]:
                nearest = end
    return nearest, distances, previous
