"""The outlines of the pieces of a label image, along the edges of their pixels.

A *piece* is a set of pixels of one value that touch at their sides or corners, as in Fiji and scikit-image.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

#: The rows and the columns round something.
Window = tuple[slice, slice]

_PARENT = 3  # The place of a contour's parent in OpenCV's hierarchy.


class Blocks(NamedTuple):
    """A label image in which each run of equal rows, and of equal columns, is kept once.

    That changes no piece, and makes an enlarged image small again. `xs` and `ys` are the edges, in pixels,
    of the columns and rows of `values`.
    """

    values: np.ndarray
    xs: np.ndarray
    ys: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray) -> "Blocks":
        ys = _edges((image[1:] != image[:-1]).any(axis=1))
        rows = image[ys[:-1]]
        xs = _edges((rows[:, 1:] != rows[:, :-1]).any(axis=0))
        return cls(rows.take(xs[:-1], axis=1), xs, ys)

    def outlines(self, value: int) -> list[np.ndarray]:
        """Return a polygon, (corners, 2), for each piece. It runs along the edges of exactly its pixels."""
        return [joined(own) for own in self.rings(value)]

    def rings(self, value: int) -> list[list[np.ndarray]]:
        """Return the corners round each piece, and then those round each of its holes."""
        # OpenCV goes through the middles of the outermost pixels. At twice the size, those tell the edges.
        doubled = self._having(value).repeat(2, axis=0).repeat(2, axis=1)
        contours, hierarchy = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        rings: dict[int, list[np.ndarray]] = {}
        for number, contour in enumerate(contours):
            parent = hierarchy[0, number, _PARENT]
            own = rings.setdefault(number if parent < 0 else parent, [])
            own.insert(0 if parent < 0 else len(own), self._in_pixels(contour))
        return list(rings.values())

    def _having(self, value: int) -> np.ndarray:
        return (self.values == value).view(np.uint8)

    def _in_pixels(self, doubled_contour: np.ndarray) -> np.ndarray:
        edges = (doubled_contour.reshape(-1, 2) + 1) // 2
        columns, rows = edges[(edges != np.roll(edges, 1, axis=0)).any(axis=1)].T
        return np.column_stack([self.xs[columns], self.ys[rows]])


def _edges(differs_from_next: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.flatnonzero(differs_from_next) + 1, [len(differs_from_next) + 1]])


def joined(rings: Sequence[np.ndarray]) -> np.ndarray:
    """Return one polygon that goes round the first ring, and on its way out to each other ring and back.

    The ways out and back enclose nothing. This is how a format that knows no holes is given them.
    """
    first, *others = rings
    leaving_at: dict[int, list[np.ndarray]] = {}
    for ring in others:
        nearest = int(np.square(first - ring[0]).sum(axis=1).argmin())
        leaving_at.setdefault(nearest, []).extend([ring, ring[:1], first[nearest : nearest + 1]])
    stretches = []
    start = 0
    for corner, detours in sorted(leaving_at.items()):
        stretches += [first[start : corner + 1], *detours]
        start = corner + 1
    return np.concatenate([*stretches, first[start:]])


def enclosed_area(polygon: np.ndarray) -> float:
    """Return a polygon's area, by the shoelace formula."""
    x, y = polygon.T.astype(float)
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2
