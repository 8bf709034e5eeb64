"""Draw a scale bar in a picture's lower right corner."""

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QFontMetricsF, QPainter

from tileviz.engine.measuring.units import bar_length, length_text
from tileviz.render.shapes import INK, faded
from tileviz.render.style import font

_MARGIN = 8
_PADDING = 6
_THICKNESS = 4
#: A picture that is shown narrower than this has no room for a bar.
_LEAST_WIDTH = 120


def paint_scale_bar(width: float, painter: QPainter, rect: QRectF) -> None:
    """Paint the bar of a picture that is `width` micrometres wide, in the part of it that is in view."""
    visible = rect.intersected(painter.clipBoundingRect()) if painter.hasClipping() else rect
    if visible.width() < _LEAST_WIDTH:
        return
    length = bar_length(width * visible.width() / rect.width())
    text = length_text(length)
    painter.setFont(font(13, bold=True))
    metrics = QFontMetricsF(painter.font())
    bar = QRectF(0, 0, rect.width() * length / width, _THICKNESS)
    across = max(bar.width(), metrics.horizontalAdvance(text)) + 2 * _PADDING
    plate = QRectF(0, 0, across, metrics.height() + _THICKNESS + 2 * _PADDING)
    plate.moveBottomRight(visible.adjusted(0, 0, -_MARGIN, -_MARGIN).bottomRight())
    bar.moveCenter(plate.center())
    bar.moveBottom(plate.bottom() - _PADDING)
    painter.fillRect(plate, faded(INK, 0.6))
    painter.fillRect(bar, Qt.GlobalColor.white)
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(plate.adjusted(0, 0, 0, -_THICKNESS - _PADDING), Qt.AlignmentFlag.AlignCenter, text)
