"""Histograms of optical flow and of gradients at the points that move, after Chen and Hauptmann's MoSIFT.

A *pair* is two RGB frames, the earlier one first.
"""

from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.features import sift
from tileviz.engine.features.change import changed

MAX_PIXELS = 240 * 180
#: A frame is compared with the one this many before it.
GAP = 2
#: One frame in this many is described.
EVERY = 4

#: The pixels between the points that may move, and the side of their descriptors' bins.
_STEP = 5
_BIN_SIZE = 6
#: A point moves if more than this share of the pixels around it change,
_LEAST_CHANGE = 0.15
#: and it travels more than this many pixels in `GAP` frames.
_LEAST_TRAVEL = 0.4
#: The gradients' share of a descriptor's energy. How things move matters more than how they look.
_LOOKS_SHARE = 0.25
#: The flow needs a few patches each way, so a shorter side is enlarged to this.
_SHORTEST_SIDE = 32

_DIMENSIONS = 2 * sift.DIMENSIONS
#: The pixels between the still points of `describe_both`, and the value that marks their descriptors.
_STILL_STEP = 16
_STILL_MARK = 2


class _Movement(NamedTuple):
    """The later frame in grey, how far each of its pixels has come, and the positions that move."""

    grey: np.ndarray
    flow: np.ndarray
    xy: np.ndarray


def _grey(frame: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    if min(height, width) >= _SHORTEST_SIDE:
        return grey
    return cv2.resize(grey, (max(width, _SHORTEST_SIDE), max(height, _SHORTEST_SIDE)))


def _movement(pair: np.ndarray) -> _Movement:
    before, after = map(_grey, pair)
    height, width = after.shape
    xy = sift.lattice(width // _STEP, height // _STEP)
    x, y = sift.pixels_at(xy, after)

    changed_share = cv2.blur(changed(before, after).astype(np.float32), (_STEP, _STEP))
    changes = changed_share[y, x] > _LEAST_CHANGE
    if not changes.any():
        return _Movement(after, np.zeros((height, width, 2), np.float32), np.empty((0, 2)))

    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(1)
    # The flow is found backwards, so that it lies on the pixels of the later frame.
    flow = -finder.calc(after, before, None)  # type: ignore[call-overload]
    travels = np.hypot(*flow[y, x].T) > _LEAST_TRAVEL
    return _Movement(after, flow, xy[changes & travels])


def moving_points(pair: np.ndarray) -> np.ndarray:
    """Return (points, 4): where each moving point is and how far it has come, in the unit square."""
    grey, flow, xy = _movement(pair)
    height, width = grey.shape
    x, y = sift.pixels_at(xy, grey)
    return np.hstack([xy, flow[y, x] / (width, height)])


def describe_motion(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions (points, 2) that move, if any, and descriptors (points, 256) of unit length."""
    grey, flow, xy = _movement(pair)
    if not len(xy):
        return xy, np.empty((0, _DIMENSIONS), np.float32)
    x, y = sift.pixels_at(xy, grey)
    pad = sift.margin(_BIN_SIZE)
    across, down = (np.pad(plane, pad, "reflect") for plane in cv2.split(flow))
    moves = sift.pool_directions(across, down, x, y, _BIN_SIZE, flat=0)
    looks = sift.describe(grey.astype(np.float32), x, y, _BIN_SIZE)
    return xy, np.hstack([(1 - _LOOKS_SHARE) ** 0.5 * moves, _LOOKS_SHARE**0.5 * looks])


def describe_both(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Describe the motion, and the later frame by SIFT on a lattice so coarse that it does not drown it.

    Each of the two has its own dimensions, and a last one marks SIFT, so that no word mixes them.
    """
    _, later = pair
    moving_xy, moves = describe_motion(pair)
    still_xy, looks = sift.dense_sift(later, _STILL_STEP)

    descriptors = np.zeros((len(moves) + len(looks), _DIMENSIONS + sift.DIMENSIONS + 1), np.float32)
    moving_rows, still_rows = np.split(descriptors, [len(moves)])
    moving_rows[:, :_DIMENSIONS] = moves
    still_rows[:, _DIMENSIONS:-1] = looks
    still_rows[:, -1] = _STILL_MARK
    return np.vstack([moving_xy, still_xy]), descriptors
