"""The shapes that an object can have within its box: polygons, run lengths, or a segment of a label image.

A shape keeps the coordinates that its file gave it. Its `frame` is the rectangle, in those coordinates, that
is stretched onto the object's box, after the turn that the EXIF code `orientation` names. So a shape follows
its box wherever that is moved, and reading a million shapes needs no arithmetic.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

#: A rectangle x0, y0, x1, y1.
Area = tuple[float, float, float, float]

UPRIGHT = 1
#: For each EXIF orientation, the affine map of the unit square that turns a stored picture upright.
_TURNS = {
    1: ((1, 0, 0), (0, 1, 0)),
    2: ((-1, 0, 1), (0, 1, 0)),
    3: ((-1, 0, 1), (0, -1, 1)),
    4: ((1, 0, 0), (0, -1, 1)),
    5: ((0, 1, 0), (1, 0, 0)),
    6: ((0, -1, 1), (1, 0, 0)),
    7: ((0, -1, 1), (-1, 0, 1)),
    8: ((0, 1, 0), (-1, 0, 1)),
}
_BETWEEN_PARTS = array("f", [np.nan, np.nan]).tobytes()
_TRIANGLE = 6


class Polygons(NamedTuple):
    """One or more filled polygons. `points` is from `pack_points`."""

    points: bytes
    frame: Area
    orientation: int = UPRIGHT

    @property
    def parts(self) -> list[np.ndarray]:
        """Each polygon's corners, (corners, 2)."""
        corners = np.frombuffer(self.points, np.float32).reshape(-1, 2)
        gaps = np.flatnonzero(~np.isfinite(corners).all(axis=1))
        starts = [0, *(gaps + 1)]
        ends = [*gaps, len(corners)]
        parts = [corners[start:end] for start, end in zip(starts, ends, strict=True)]
        return [part for part in parts if part.size >= _TRIANGLE]


class RunLengths(NamedTuple):
    """The pixels of an object in an image of this size, as COCO's compressed `counts`."""

    counts: str
    width: int
    height: int
    frame: Area
    orientation: int = UPRIGHT


class Segment(NamedTuple):
    """The pixels that have this `value` in the first of a sample's label images, as in panoptic COCO."""

    value: int
    frame: Area
    orientation: int = UPRIGHT


Shape = Polygons | RunLengths | Segment


def pack_points(parts: Iterable[Sequence[float]]) -> bytes:
    """Pack polygons, each a list x, y, x, y, …, into an eighth of the memory that the lists take.

    The result is float32 pairs, with a pair of NaN between polygons. Anything less than a triangle is left
    out, so the result may be empty.
    """
    whole = [array("f", part).tobytes() for part in parts if len(part) >= _TRIANGLE and len(part) % 2 == 0]
    return _BETWEEN_PARTS.join(whole)


def stretching(area: Area) -> np.ndarray:
    """Return the 3×3 matrix that takes the unit square onto a rectangle."""
    x0, y0, x1, y1 = area
    return np.array([[x1 - x0, 0, x0], [0, y1 - y0, y0], [0, 0, 1]], float)


def placement(shape: Shape, box: Area) -> np.ndarray:
    """Return the 3×3 matrix that takes a shape's own coordinates to those in which its `box` is given."""
    turn = np.vstack([_TURNS[shape.orientation], (0, 0, 1)])
    return stretching(box) @ turn @ np.linalg.inv(stretching(shape.frame))


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return points, (points, 2), after the affine map of a 3×3 matrix."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def cut_to(shape: Shape, box: Area, part: Area) -> Shape:
    """Return the shape for a box that is cut down to a `part` of itself, so that it is not squeezed."""
    if part == box:
        return shape
    corners = mapped(np.reshape(part, (2, 2)), np.linalg.inv(placement(shape, box)))
    x0, y0, x1, y1 = np.sort(corners, axis=0).ravel().tolist()
    return shape._replace(frame=(x0, y0, x1, y1))
