"""The board that a diagram is laid out on, and the text and bars that the diagrams share."""

from collections.abc import Callable, Sequence

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter, QTextDocument

from tileviz.render.picture import Picture, fitted
from tileviz.render.shapes import Overlay, paint_each, pen
from tileviz.render.style import Role, colour, font

WIDTH = 1200
HEIGHT = 540
#: The colour of whatever is not being pointed out.
GREY = "#8c93a0"
LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
_MIDDLE = Qt.AlignmentFlag.AlignHCenter
#: A bar takes this share of its place, and the rest is a gap.
_BAR_WIDTH = 0.8


class Diagram:
    """What `draw` paints on a board of `WIDTH` by `HEIGHT` units, scaled to any size."""

    aspect = WIDTH / HEIGHT

    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        self._draw = draw

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        painter.save()
        painter.translate(rect.topLeft())
        painter.scale(rect.width() / WIDTH, rect.width() / WIDTH)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(painter)
        painter.restore()


def write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    side: Qt.AlignmentFlag = _MIDDLE,
    *,
    size: int = 21,
    bold: bool = False,
) -> None:
    """Write one line, cut short if it must be. Text that is not `bold` is quiet."""
    painter.setFont(font(size, bold))
    painter.setPen(colour(Role.Text if bold else Role.PlaceholderText))
    shown = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, shown)


def write_formula(painter: QPainter, rect: QRectF, html: str, size: int) -> None:
    """Write a formula in the middle of a line. It is HTML, so it must hold no text of the user's."""
    formula = QTextDocument()
    formula.setDefaultFont(font(size))
    formula.setHtml(f'<span style="color: {colour(Role.Text).name()}">{html}</span>')
    extent = formula.size()
    painter.save()
    painter.translate(rect.center() - QPointF(extent.width(), extent.height()) / 2)
    formula.drawContents(painter)
    painter.restore()


def paint_picture(painter: QPainter, room: QRectF, picture: Picture, *overlays: Overlay) -> QRectF:
    """Paint a picture under its overlays, as large as the room allows, and return its place."""
    frame = fitted(picture.aspect, room)
    paint_each([picture.paint, *overlays], painter, frame)
    return frame


def magnified(overlay: Overlay, times: float) -> Overlay:
    """Return an overlay with its lines and letters so many times as large, for a projector."""

    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.scale(times, times)
        overlay(painter, QRectF(rect.topLeft() / times, rect.size() / times))

    return paint


def line_below(rect: QRectF, gap: float = 4) -> QRectF:
    return QRectF(rect.left(), rect.bottom() + gap, rect.width(), 28)


def paint_bars(
    painter: QPainter, rect: QRectF, heights: np.ndarray, colours: Sequence[str], *, axis: bool = True
) -> list[QRectF]:
    """Paint bars that stand on the rectangle's bottom, with heights from 0 to 1, and return their places."""
    pitch = rect.width() / len(heights)
    bars = []
    for place, (height, code) in enumerate(zip(heights.tolist(), colours, strict=True)):
        left = rect.left() + (place + (1 - _BAR_WIDTH) / 2) * pitch
        bar = QRectF(left, rect.bottom() - height * rect.height(), _BAR_WIDTH * pitch, height * rect.height())
        if height > 0:
            painter.fillRect(bar, QColor(code))
        bars.append(bar)
    if axis:
        painter.setPen(pen(GREY, 1))
        painter.drawLine(rect.bottomLeft() + QPointF(0, 0.5), rect.bottomRight() + QPointF(0, 0.5))
    return bars
