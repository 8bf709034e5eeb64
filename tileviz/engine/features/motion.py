"""Histograms of optical flow and of gradients at the points that move, after Chen and Hauptmann's MoSIFT."""

import cv2
import numpy as np

from tileviz.engine.features import sift
from tileviz.engine.features.change import changed

MAX_PIXELS = 240 * 180
#: A frame is compared with the one `GAP` before it, and every `EVERY`th frame is described.
GAP, EVERY = 2, 4
_STEP, _BIN = 5, 6
_SLOWEST = 0.4  # Pixels in `GAP` frames.
#: The gradients' share of a descriptor's energy. How things move matters more than how they look.
_LOOKS = 0.25
_STILL_STEP = 16
_SMALLEST = 32  # The flow needs a few patches each way.


def _moving(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The later grey frame, its flow, and the lattice points that both move and change."""
    before, after = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in pair)
    height, width = size = np.maximum(after.shape, _SMALLEST).tolist()
    if list(after.shape) != size:
        before, after = (cv2.resize(frame, (width, height)) for frame in (before, after))
    xy = sift.lattice(width // _STEP, height // _STEP)
    x, y = (xy * (width, height)).astype(np.intp).T
    differs = cv2.blur(changed(before, after).astype(np.float32), (_STEP, _STEP))[y, x] > 0.15
    if not differs.any():
        return after, np.zeros((height, width, 2), np.float32), xy[:0]
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(1)
    flow = -finder.calc(after, before, None)  # type: ignore[call-overload]
    return after, flow, xy[differs & (np.hypot(*flow[y, x].T) > _SLOWEST)]


def moving_points(pair: np.ndarray) -> np.ndarray:
    """(points, 4): where each is and how far it has come, in the unit square. `pair` is two RGB frames."""
    grey, flow, xy = _moving(pair)
    x, y = (xy * grey.shape[::-1]).astype(np.intp).T
    return np.hstack([xy, flow[y, x] / grey.shape[::-1]])


def describe_motion(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions (points, 2) and descriptors (points, 256) of unit length. There may be none."""
    grey, flow, xy = _moving(pair)
    if not len(xy):
        return xy, np.empty((0, 256), np.float32)
    x, y = (xy * grey.shape[::-1]).astype(np.intp).T
    pad = sift.margin(_BIN)
    across, down = (np.pad(flow[..., axis], pad, "reflect") for axis in (0, 1))
    moves = sift.pool_directions(across, down, x, y, _BIN, flat=0)
    looks = sift.describe(grey.astype(np.float32), x, y, _BIN)
    return xy, np.hstack([(1 - _LOOKS) ** 0.5 * moves, _LOOKS**0.5 * looks])


def describe_both(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Motion, and SIFT on a lattice so coarse that it does not drown it.

    Each has its own dimensions, and one more that marks it, so that no word mixes the two.
    """
    xy, moves = describe_motion(pair)
    places, looks = sift.dense_sift(pair[1], _STILL_STEP)
    joined = np.zeros((len(xy) + len(places), 385), np.float32)
    joined[: len(xy), :256], joined[len(xy) :, 256:-1], joined[len(xy) :, -1] = moves, looks, 2
    return np.vstack([xy, places]), joined
