"""Draw a label image to the pixel, at any zoom, in a time that does not grow with its number of objects."""

from collections.abc import Sequence

import cv2
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QPainter

from tileviz.render.picture import to_image

#: Where nothing limits the size, as in a figure, the labels are drawn with at most this many pixels a side.
_LARGEST_SIDE = 4096


def _between_objects(numbers: np.ndarray, width: int) -> np.ndarray:
    """Return the pixels that lie within `width` before another object, across or down."""
    is_border = np.zeros(numbers.shape, bool)
    for own, border in ((numbers, is_border), (numbers.T, is_border.T)):
        before, after = own[:-width], own[width:]
        border[:-width] |= (before != after) & (before > 0) & (after > 0)
    return is_border


class LabelLayer:
    """Fills each label's pixels, and draws a line just outside them, so that a thin thing stays in sight.

    Given the `numbers` of the objects, it also draws a line between those that touch.
    """

    def __init__(self, labels: np.ndarray, numbers: np.ndarray | None = None) -> None:
        self._numbers = numbers
        #: The label image and its halvings so far. In those, any label wins over 0.
        self._halvings = [labels]

    def _at_least(self, width: float) -> np.ndarray:
        """Return the smallest halving that is at least this wide."""
        while self._halvings[-1].shape[1] >= 2 * width and min(self._halvings[-1].shape) > 1:
            larger = self._halvings[-1]
            self._halvings.append(cv2.dilate(larger, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2])
        return next((each for each in reversed(self._halvings) if each.shape[1] >= width), self._halvings[0])

    def paint(
        self,
        fills: Sequence[QColor],
        lines: Sequence[QColor],
        line_width: float,
        painter: QPainter,
        rect: QRectF,
    ) -> None:
        """Paint each label, from 0 on, in its colours. Those may be transparent."""
        visible = rect.intersected(painter.clipBoundingRect()) if painter.hasClipping() else rect
        if visible.isEmpty():
            return
        ratio = min(
            abs(painter.deviceTransform().m11()), _LARGEST_SIDE / max(visible.width(), visible.height())
        )
        labels = self._at_least(rect.width() * ratio)

        def under(start: float, length: float, origin: float, whole: float, count: int) -> np.ndarray:
            drawn = max(round(length * ratio), 1)
            places = (start - origin + (np.arange(drawn) + 0.5) * length / drawn) / whole
            return (places * count).astype(np.intp).clip(0, count - 1)

        def in_view(image: np.ndarray) -> np.ndarray:
            rows = under(visible.top(), visible.height(), rect.top(), rect.height(), image.shape[0])
            columns = under(visible.left(), visible.width(), rect.left(), rect.width(), image.shape[1])
            return image[rows].take(columns, axis=1)

        shown = in_view(labels)
        reach = 2 * max(round(line_width * ratio), 1) + 1
        grown = cv2.dilate(shown, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))
        is_line = grown != shown
        if self._numbers is not None:
            is_line |= _between_objects(in_view(self._numbers), reach // 2) & (shown > 0)
        entries = np.where(is_line, grown.astype(np.intp) + len(fills), shown)
        palette = np.array([colour.getRgb() for colour in (*fills, *lines)], np.uint8)
        painter.drawImage(visible, to_image(palette.view(np.uint32)[entries].view(np.uint8)))
