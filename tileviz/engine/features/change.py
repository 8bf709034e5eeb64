"""Which pixels change between two frames."""

import cv2
import numpy as np

#: A pixel must differ by more than this many grey levels to count as changed.
NOISE_LEVEL = 12
#: These grey levels are added to both frames, so that the ratio of two dark pixels is steady.
_PEDESTAL = 8
#: The change of exposure is judged from every fourth row and column.
_SPARSE = np.s_[::4, ::4]


def changed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return which pixels of two grey frames differ by more than noise or a change of exposure explains."""
    earlier = _steadied(before)
    later = _steadied(after)
    gain = np.median(earlier[_SPARSE] / later[_SPARSE])
    return np.abs(earlier - later * gain) > NOISE_LEVEL


def _steadied(frame: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(frame, (3, 3), 0).astype(np.float32) + _PEDESTAL
