"""The 95% interval of a mean, by Student's t, and that of a difference of two means, by Welch's.

Welch's interval does not take the two groups to vary alike. One value alone has no interval.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Interval = tuple[float, float]


class Difference(NamedTuple):
    """How far one mean lies above another. `p_value` is two-sided, and None where nothing varies."""

    value: float
    interval: Interval | None = None
    p_value: float | None = None


def mean_interval(values: Sequence[float]) -> Interval | None:
    if len(values) < 2:
        return None
    return _around(float(np.mean(values)), _variance_of_mean(values), len(values) - 1)


def difference(values: Sequence[float], reference: Sequence[float]) -> Difference:
    """Return the mean of `values` less that of `reference`."""
    from scipy.special import stdtr

    gap = float(np.mean(values) - np.mean(reference))
    if min(len(values), len(reference)) < 2:
        return Difference(gap)
    own, other = _variance_of_mean(values), _variance_of_mean(reference)
    variance = own + other
    if not variance:
        return Difference(gap, (gap, gap))
    # The degrees of freedom are Welch and Satterthwaite's.
    freedom = 1 / ((own / variance) ** 2 / (len(values) - 1) + (other / variance) ** 2 / (len(reference) - 1))
    p_value = 2 * float(stdtr(freedom, -abs(gap) / math.sqrt(variance)))
    return Difference(gap, _around(gap, variance, freedom), p_value)


def _variance_of_mean(values: Sequence[float]) -> float:
    return float(np.var(values, ddof=1)) / len(values) if np.ptp(values) else 0.0


def _around(middle: float, variance: float, freedom: float) -> Interval:
    from scipy.special import stdtrit

    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return middle - reach, middle + reach
