"""Which pixels change between two frames."""

import cv2
import numpy as np

#: Grey levels by which a pixel must differ to count as changed.
NOISE_LEVEL = 12


def changed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The pixels of two grey frames that differ by more than noise, or a change of exposure, would."""
    first, second = (cv2.GaussianBlur(frame, (3, 3), 0).astype(np.float32) for frame in (before, after))
    gain = np.median((first[::4, ::4] + 8) / (second[::4, ::4] + 8))
    return np.abs(first + 8 - (second + 8) * gain) > NOISE_LEVEL
