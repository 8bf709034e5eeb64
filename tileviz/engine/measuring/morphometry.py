"""The size and shape of one object, in pixels: its area, centre, perimeter, length and width."""

from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.measuring.objects import Cutout

#: An outline is straightened by this many pixels at most, so that the steps of a slanted edge add nothing.
_STRAIGHTENING = 1.3
#: A thing is thin if its skeleton is at least this many times as long as the thing is wide.
_THIN = 5.0
_AROUND = np.ones((3, 3), np.float32)


class Geometry(NamedTuple):
    """An object's measures. The picture's top left corner is at `x` and `y` of 0.

    A `thin` object's length is that of its skeleton, with all its branches, and its width is its area over
    that. Any other has the sides of the smallest rectangle round it.
    """

    area: int
    x: float
    y: float
    perimeter: float
    length: float
    width: float
    thin: bool


def geometry(cutout: Cutout) -> Geometry:
    mask = cv2.copyMakeBorder(cutout.mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    moments = cv2.moments(mask, binaryImage=True)
    area = round(moments["m00"])
    left, top, _, _ = cutout.xyxy
    x = left + moments["m10"] / area - 0.5
    y = top + moments["m01"] / area - 0.5
    perimeter = _perimeter(mask, min(_STRAIGHTENING, 0.4 * area**0.5))
    # Even a rectangle that is only just thin has this much outline for its area.
    if perimeter**2 >= 4 * _THIN * area:
        length = _skeleton_length(mask)
        if length**2 >= _THIN * area:
            return Geometry(area, x, y, perimeter, length, area / length, True)
    _, between_middles, _ = cv2.minAreaRect(cv2.findNonZero(mask))
    return Geometry(area, x, y, perimeter, max(between_middles) + 1, min(between_middles) + 1, False)


def _straightened_length(ring: np.ndarray, tolerance: float = _STRAIGHTENING) -> float:
    return cv2.arcLength(cv2.approxPolyDP(ring, tolerance, closed=True), closed=True)


def _perimeter(mask: np.ndarray, tolerance: float) -> float:
    """Return the length of the line along the outer edges of the pixels, with that round any holes."""
    # OpenCV goes through the middles of the outermost pixels. At twice the size, those tell the edges.
    doubled = cv2.resize(mask, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    rings, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return sum(_straightened_length((ring + 1) // 2, tolerance) for ring in rings)


def _skeleton_length(mask: np.ndarray) -> float:
    """Return the length of the middle line, carried on at each end to the object's edge."""
    from skimage.morphology import skeletonize

    # A pinhole would make a loop in the skeleton.
    mask = cv2.morphologyEx(np.pad(mask, 1), cv2.MORPH_CLOSE, _AROUND)
    distance = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    skeleton = skeletonize(_without_spurs(skeletonize(mask.view(bool)), distance))
    # The way round a line goes along it twice.
    rings, _ = cv2.findContours(skeleton.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    ends = _neighbours(skeleton) == 1
    return sum(map(_straightened_length, rings)) / 2 + float((distance[ends] - 0.5).sum())


def _neighbours(skeleton: np.ndarray) -> np.ndarray:
    """Return how many neighbours each pixel of a skeleton has in it, and 0 for all others."""
    return (cv2.filter2D(skeleton.view(np.uint8), -1, _AROUND) - 1) * skeleton


def _without_spurs(skeleton: np.ndarray, distance: np.ndarray) -> np.ndarray:
    """Take away the side branches that are no longer than the object is wide, which a ragged edge makes."""
    neighbours = _neighbours(skeleton)
    forks = neighbours > 2
    if not forks.any():
        return skeleton
    count, branches = cv2.connectedComponents((skeleton & ~forks).view(np.uint8))
    own = branches[skeleton]
    radii = np.zeros(count, np.float32)
    np.maximum.at(radii, own, cv2.dilate(distance, _AROUND)[skeleton])
    has_end = np.bincount(branches[neighbours == 1], minlength=count) > 0
    is_spur = has_end & (np.bincount(own, minlength=count) <= 2 * radii)
    return skeleton & ~is_spur[branches]
