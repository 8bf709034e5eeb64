"""Small drawings that are made once and then copied, which is many times quicker than drawing each."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from tileviz.engine.io.demo.brush import Brush


class Stamp:
    """What `draw` paints within 1 unit of its origin, at `scale` pixels to the unit."""

    def __init__(self, draw: Callable[[Brush], None], scale: float) -> None:
        reach = math.ceil(scale) + 2
        on_black = np.zeros((2 * reach, 2 * reach, 3), np.uint8)
        on_white = np.full_like(on_black, 255)
        for ground in (on_black, on_white):
            draw(Brush(ground, scale, origin=(reach, reach)))
        clear = cv2.subtract(on_white, on_black)
        left, top, width, height = cv2.boundingRect(255 - clear[..., 0])
        self._ink = on_black[top : top + height, left : left + width]
        #: How much of the ground shows through each pixel, out of 255.
        self._clear = clear[top : top + height, left : left + width]
        self._corner = (left - reach, top - reach)

    def outline(self, brush: Brush, x: float, y: float) -> np.ndarray:
        """Return the corners, in pixels, of a polygon around what `press` would paint."""
        covered = (self._clear[..., 0] < 128).astype(np.uint8)
        joined = cv2.morphologyEx(covered, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        contours, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1, closed=True).reshape(-1, 2)
        return corners + np.add(self._top_left(brush, x, y), 0.5)

    def _top_left(self, brush: Brush, x: float, y: float) -> tuple[int, int]:
        return round(x * brush.scale) + self._corner[0], round(y * brush.scale) + self._corner[1]

    def press(self, brush: Brush, x: float, y: float) -> None:
        """Copy it with its origin at (x, y), in the units of a brush that starts at its picture's corner."""
        left, top = self._top_left(brush, x, y)
        height, width, _ = self._ink.shape
        area = brush.pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        if not area.size:
            return
        rows, columns, _ = area.shape
        row = max(-top, 0)
        column = max(-left, 0)
        inside = np.s_[row : row + rows, column : column + columns]
        area[:] = cv2.add(cv2.multiply(area, self._clear[inside], scale=1 / 255), self._ink[inside])
