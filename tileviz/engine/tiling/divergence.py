"""The compiled heart of the ranking: Jensen-Shannon divergences between rows of two arrays."""

import numpy as np

from tileviz.engine.compiling import kernel, subroutine

# A float32 keeps its exponent above the mantissa, so subtracting these bits counts doublings from √½.
_MANTISSA_BITS = 23
_BITS_OF_ROOT_HALF = int(np.float32(np.sqrt(0.5)).view(np.int32))

_FAST = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}


@kernel(**_FAST)
def add_divergences(first: np.ndarray, second: np.ndarray, totals: np.ndarray) -> None:
    """Add JS(p ‖ q) to `totals`, for each row p of `first` and q of `second`. All values must be positive.

    JS(p ‖ q) = (Σ p·log(p / m) + Σ q·log(q / m)) / 2, with m = (p + q) / 2.
    """
    for row in range(len(totals)):
        total = np.float32(0)
        for column in range(first.shape[1]):
            p = first[row, column]
            q = second[row, column]
            over_middle = np.float32(2) / (p + q)
            total += p * _log(p * over_middle) + q * _log(q * over_middle)
        totals[row] += total / 2


@subroutine(forceinline=True, **_FAST)
def _log(value: np.float32) -> np.float32:
    """Return the natural logarithm to float32's precision. Unlike the C library's, it can be vectorised.

    The value is 2ⁿ·r, with r between √½ and √2. With s = (r − 1) / (r + 1), log r = 2·(s + s³/3 + s⁵/5 + …).
    """
    bits = np.float32(value).view(np.int32)
    doublings = np.int32(np.int32(bits - _BITS_OF_ROOT_HALF) >> _MANTISSA_BITS)
    rest = np.int32(bits - (doublings << _MANTISSA_BITS)).view(np.float32)
    s = (rest - np.float32(1)) / (rest + np.float32(1))
    square = s * s
    series = np.float32(2 / 7) + square * np.float32(2 / 9)
    series = np.float32(2 / 5) + square * series
    series = np.float32(2 / 3) + square * series
    series = np.float32(2) + square * series
    return s * series + np.float32(doublings) * np.float32(np.log(2))
