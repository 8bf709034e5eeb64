"""The colour scale of every map of values. Nothing here imports Qt."""

import cv2
import numpy as np


def _viridis() -> np.ndarray:
    """Return the scale's 256 colours as rows of red, green and blue."""
    levels = np.arange(256, dtype=np.uint8).reshape(-1, 1)
    return cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGB).reshape(-1, 3)


_VIRIDIS = _viridis()


def scale_colours(shares: np.ndarray) -> np.ndarray:
    """Return the scale's red, green and blue for values from 0 to 1."""
    return _VIRIDIS[np.rint(255 * np.clip(shares, 0, 1)).astype(int)]
