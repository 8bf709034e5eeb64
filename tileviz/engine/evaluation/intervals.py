"""The score interval of a mean of proportions, such as the accuracy over classes of unequal size.

A mean is ruled out if even the likeliest proportions that have it fail Pearson's χ² test against those that
were seen. For one proportion this is Wilson's interval with a continuity correction. It stays between 0
and 1, and is not centred on the estimate: five right answers of five leave room below, and none above.
"""

import numpy as np

#: The normal deviate that leaves 2.5% on each side.
_Z = 1.959964
#: The Lagrange multipliers that are tried. The greater one is, the further it pulls the proportions down.
_PULLS = np.geomspace(1e-3, 1e6, 800)[:, None]


def score_interval(proportions: np.ndarray, draws: np.ndarray) -> tuple[float, float]:
    """Return the 95% interval of the mean of `proportions`, each seen in so many independent `draws`."""
    return _lower_limit(proportions, draws), 1 - _lower_limit(1 - proportions, draws)


def _lower_limit(seen: np.ndarray, draws: np.ndarray) -> float:
    # The continuity correction is half of the coarsest step that the mean can take.
    coarsest = np.argmin(np.where(seen > 0, draws, np.inf))
    seen = (seen - (np.arange(len(seen)) == coarsest) / (2 * draws)).clip(0)
    # The likeliest p under a pull solves draws · (seen − p) = pull · p · (1 − p).
    root = np.sqrt((_PULLS - draws) ** 2 + 4 * _PULLS * draws * (1 - seen))
    likeliest = 2 * draws * seen / (_PULLS + draws + root)
    chi_squared = (_PULLS * (seen - likeliest)).sum(axis=1).clip(0)
    return float(np.interp(_Z**2, chi_squared, likeliest.mean(axis=1)))
