"""Principal axes, found quickly."""

import numpy as np

#: The random space in which the axes are sought is drawn towards them in so many steps.
_POWER_STEPS = 2


def leading_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """Return about the leading principal axes of centred rows, as orthonormal columns."""
    from sklearn.utils.extmath import randomized_svd  # Slow to import.

    _, _, axes = randomized_svd(
        rows, count, n_iter=_POWER_STEPS, power_iteration_normalizer="LU", random_state=0
    )
    return axes.T
