"""Slow, plain versions of the methods, written from the papers and sharing no code with the engine."""

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import jensenshannon


def algorithm_1(neighbours):
    """The tiling paper's Algorithm 1, with the first κ that it skips as printed."""
    n = len(neighbours)
    kappa, m = [0] * n, [0] * n
    while True:
        if all(connected({t for t in range(n) if kappa[t] == region}, neighbours) for region in set(kappa)):
            yield tuple(kappa)
        i = next((i for i in range(n - 1, 0, -1) if kappa[i] <= m[i - 1]), None)
        if i is None:
            return
        kappa[i] += 1
        m[i] = max(kappa[i], m[i])
        for j in range(i + 1, n):
            kappa[j], m[j] = kappa[0], m[i]


def connected(tiles, neighbours):
    reached, frontier = set(), [min(tiles)]
    while frontier:
        tile = frontier.pop()
        reached.add(tile)
        frontier += (neighbours[tile] & tiles) - reached
    return reached == tiles


def _joint(histograms, member, areas, kappa):
    """One divergence over every (region, word), as docs/methods-tilings.md defines it."""
    means, sides = [histograms[member].mean(axis=0), histograms[~member].mean(axis=0)], []
    for mean in means:
        raised = mean + np.sum(means) * areas[:, None] / mean.shape[1]
        pooled = np.array([raised[kappa == region].sum(axis=0) for region in range(kappa.max() + 1)])
        sides.append([*pooled.ravel() / 4, *pooled.sum(axis=1)])
    return jensenshannon(*sides) ** 2


def direct_fitness(histograms, labels, areas, kappa, name, lam):
    """From each sample's (tiles, words) counts and a (samples, classes) truth table."""
    kappa, scores, shares = np.array(kappa), [], []
    if name == "joint":
        return np.mean([_joint(histograms, member, areas, kappa) for member in labels.T]) - lam * (
            kappa.max() + 1
        )
    for region in range(kappa.max() + 1):
        pooled = histograms[:, kappa == region].sum(axis=1)
        each = []
        for member in labels.T:
            if name == "paper":
                p, q = pooled[member].mean(axis=0), pooled[~member].mean(axis=0)
            else:
                p, q = pooled[member].sum(axis=0), pooled[~member].mean(axis=0) * labels.sum(axis=0).mean()
            each.append(jensenshannon(p + 1, q + 1) ** 2)
        scores.append(np.mean(each))
        shares.append(areas[kappa == region].sum())
    return np.average(scores, weights=shares if name == "weighted" else None) - lam * len(scores)


def grid_pairs(rows, columns):
    cells = [(r, c) for r in range(rows) for c in range(columns)]
    return [
        (i, j, 1.0)
        for i, a in enumerate(cells)
        for j, b in enumerate(cells)
        if i < j and max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1
    ]


def textbook_optimum(scores, pairs, areas, gamma, coverage):
    """The LP with t ≥ |difference| as two inequalities, by SciPy's HiGHS. `scores` is (classes, cells)."""
    classes, cells = scores.shape
    size = classes * (cells + len(pairs))
    rows, limits, cost = [], [], np.zeros(size)
    cost[: scores.size] = -scores.ravel()

    def constrain(terms, limit):
        rows.append(np.zeros(size))
        rows[-1][list(terms)] = list(terms.values())
        limits.append(limit)

    for p in range(classes):
        for e, (i, j, weight) in enumerate(pairs):
            slack = scores.size + p * len(pairs) + e
            cost[slack] = gamma * weight
            for sign in (1, -1):
                constrain({p * cells + i: sign, p * cells + j: -sign, slack: -1}, 0)
    for i in range(cells):
        constrain({p * cells + i: 1 for p in range(classes)}, 1)
    constrain({p * cells + i: -areas[i] for p in range(classes) for i in range(cells)}, -coverage)
    result = linprog(cost, np.array(rows), limits)
    assert result.success
    return -result.fun
