"""Principal axes, found quickly."""

import numpy as np

#: The axes are found within a random space that has this many more, and is drawn to them in so many steps.
_SPARE_AXES = 10
_POWER_STEPS = 2


def leading_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """Return about the leading principal axes of centred rows, as orthonormal columns, by a randomised SVD.

    scikit-learn's goes through SciPy's LAPACK, which holds the interpreter lock and so stalls the window.
    """
    rows = rows / (np.abs(rows).max() or 1)  # Their powers must fit in float32.
    spanning = np.random.default_rng(0).standard_normal((len(rows), count + _SPARE_AXES), np.float32)
    for _ in range(_POWER_STEPS):
        spanning = rows @ (rows.T @ spanning)
    space, _ = np.linalg.qr(rows.T @ spanning)
    projected = (rows @ space).astype(float)
    _, by_rising_variance = np.linalg.eigh(projected.T @ projected)
    return space @ by_rising_variance[:, ::-1][:, :count].astype(np.float32)
