"""Split a clump of round things that touch, by a watershed on the distance to its edge.

A shape's *roundness* is its IoU with the ellipse that has the same moments. A split is kept only if the
parts are round, and rounder than the whole, which spares cracks, plants and animals.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.measuring.pieces import Window

#: Two summits are two objects if the pass between them is this share, and this many pixels, below the lesser.
_DIP = 0.08
_LEAST_DIP = 0.2
#: The distance is blurred by this many pixels, and the evidence by this share of the piece's radius.
_DISTANCE_BLUR = 0.5
_EVIDENCE_BLUR = 0.15
#: An object holds a disc of at least this radius, or it is not split off.
_LEAST_RADIUS = 2.5
#: A piece below this radius with the area of more discs than this is a thread, whose bits all look round.
_THREAD_RADIUS = 6
_THREAD_DISCS = 4
#: A piece is shrunk until its radius and its number of pixels are at most these.
_MOST_RADIUS = 24
_MOST_PIXELS = 2_000_000
#: An ellipse that is this many times as long as it is wide does not count as round.
_LONGEST = 3.0
#: A class is compact if it has so many pieces, and those or their parts are this round on the whole.
_SEVERAL = 4
_ROUND = 0.85
#: The parts of a clump must be as round as that in a compact class, and this round in any other.
_PLAINLY_ROUND = 0.9
#: A part that is less than this share of the largest is a limb, and no object.
_LIMB = 0.2


class _Trial(NamedTuple):
    """A piece's `area`, its `parts` numbered from 1 if they are rounder than it is, and the `roundness`."""

    area: int
    parts: np.ndarray | None
    roundness: float


def split_clumps(
    pieces: np.ndarray,
    windows: Sequence[Window],
    least_size: float = 0,
    scores: np.ndarray | None = None,
    always: bool = False,
) -> None:
    """Give new numbers to the parts of each clump among one class's numbered `pieces`, in place.

    No part is smaller than `least_size` pixels. The class's `scores` dip between objects, which helps.
    With `always`, a piece is split at every neck, however its parts look.
    """
    trials = [
        _tried(pieces[window] == number, None if scores is None else scores[window], least_size, always)
        for number, window in enumerate(windows, 1)
    ]
    on_the_whole = np.average([trial.roundness for trial in trials], weights=[trial.area for trial in trials])
    is_compact = len(trials) >= _SEVERAL and on_the_whole >= _ROUND
    needed = _ROUND if is_compact else _PLAINLY_ROUND
    last = len(windows)
    for window, (_, parts, roundness) in zip(windows, trials, strict=True):
        if parts is not None and (always or roundness >= needed):
            np.add(parts, last, out=pieces[window], where=parts > 0)
            last += int(parts.max())


def _tried(piece: np.ndarray, scores: np.ndarray | None, least_size: float, always: bool) -> _Trial:
    """Try to split a piece. Its holes are gaps between objects if that gives discs, and otherwise flaws."""
    mask = cv2.copyMakeBorder(piece.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    if scores is not None:
        scores = cv2.copyMakeBorder(scores.astype(np.float32), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    outline, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = cv2.drawContours(mask.copy(), outline, -1, 1, cv2.FILLED)
    area = cv2.countNonZero(mask)

    def trial(parts: np.ndarray) -> _Trial:
        return _Trial(area, parts[1:-1, 1:-1] * piece, _roundness(parts))

    if cv2.countNonZero(filled) > area and (parts := _basins(mask, mask, scores, least_size)) is not None:
        with_gaps = trial(parts)
        if with_gaps.roundness >= _PLAINLY_ROUND:
            return with_gaps
    whole = _Trial(area, None, _roundness(filled))
    if (parts := _basins(filled, mask, scores, least_size)) is None:
        return whole
    split = trial(parts)
    return split if always or split.roundness > whole.roundness else whole


def _basins(
    shape: np.ndarray, counted: np.ndarray, scores: np.ndarray | None, least_size: float
) -> np.ndarray | None:
    """Return a shape's watershed, or None if it has one basin. Each has `least_size` `counted` pixels."""
    from skimage.segmentation import watershed

    distance = cv2.distanceTransform(shape, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    radius = float(distance.max())
    is_thread = radius < _THREAD_RADIUS and cv2.countNonZero(shape) > _THREAD_DISCS * np.pi * radius**2
    if radius < _LEAST_RADIUS or is_thread:
        return None
    step = math.ceil(max(radius / _MOST_RADIUS, math.sqrt(shape.size / _MOST_PIXELS)))
    thinned = np.s_[::step, ::step]
    distance = np.ascontiguousarray(distance[thinned])
    height = _height(distance, None if scores is None else np.ascontiguousarray(scores[thinned]), step)
    markers = _summits(height, distance >= _LEAST_RADIUS)
    while markers is not None:
        parts = watershed(-height, markers, connectivity=2, mask=distance > 0)
        if step > 1:
            parts = _spread(parts, step, shape)
        areas = np.bincount(parts[counted > 0], minlength=markers.max() + 1)[1:]
        if (is_kept := areas >= max(least_size, _LIMB * areas.max(), 1)).all():
            return parts
        new_numbers = np.insert(is_kept.cumsum() * is_kept, 0, 0)
        markers = new_numbers[markers].astype(np.int32) if is_kept.sum() > 1 else None
    return None


def _height(distance: np.ndarray, scores: np.ndarray | None, step: int) -> np.ndarray:
    """Return the distance to the edge, lowered where the evidence is weaker than at its best."""
    is_inside = distance > 0
    height = cv2.GaussianBlur(distance, (0, 0), _DISTANCE_BLUR) * is_inside
    if scores is None:
        return height
    strength = cv2.GaussianBlur(scores, (0, 0), max(_EVIDENCE_BLUR * float(distance.max()) / step, 0.8))
    best = strength[is_inside].max(initial=0)
    return height * (strength / best).clip(0) if best else height


def _summits(height: np.ndarray, allowed: np.ndarray) -> np.ndarray | None:
    """Number the summits that stand apart, or return None if there are not several."""
    from skimage.morphology import local_maxima, reconstruction

    is_top = (height >= cv2.dilate(height, np.ones((3, 3), np.uint8))) & allowed
    if cv2.connectedComponents(is_top.view(np.uint8))[0] <= 2:  # This settles most pieces quickly.
        return None
    lowered = np.minimum(height * (1 - _DIP), height - _LEAST_DIP)
    summits = local_maxima(reconstruction(lowered, height)) & allowed
    with_the_rest, markers = cv2.connectedComponents(summits.view(np.uint8))
    return markers if with_the_rest > 2 else None


def _spread(parts: np.ndarray, step: int, shape: np.ndarray) -> np.ndarray:
    """Return the parts of a shape from those that were found at every `step`-th of its pixels."""
    from skimage.segmentation import expand_labels

    rows, columns = shape.shape
    everywhere = expand_labels(parts, distance=parts.size)
    return everywhere.repeat(step, axis=0).repeat(step, axis=1)[:rows, :columns] * shape


def _roundness(parts: np.ndarray) -> float:
    """Return the mean roundness of parts that are numbered from 1, weighted by their areas."""
    step = math.ceil(math.sqrt(parts.size / _MOST_PIXELS))
    parts = parts[::step, ::step]
    rows, columns = np.nonzero(parts)
    if not len(rows):
        return 0.0
    own = parts[rows, columns].astype(np.intp) - 1
    areas = np.bincount(own).clip(1)

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(own, values) / areas

    x, y = columns - means(columns)[own], rows - means(rows)[own]
    xx, yy, xy = means(x * x) + 1 / 12, means(y * y) + 1 / 12, means(x * y)  # A pixel's own variance is 1/12.
    determinant = xx * yy - xy**2
    is_in_ellipse = yy[own] * x * x - 2 * xy[own] * x * y + xx[own] * y * y <= 4 * determinant[own]
    shared = np.bincount(own, is_in_ellipse)
    ious = shared / (areas + 4 * np.pi * np.sqrt(determinant) - shared)
    elongations = ((xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)) / np.sqrt(determinant)
    return float((ious * (elongations < _LONGEST)) @ areas / areas.sum())
