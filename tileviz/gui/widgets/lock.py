"""The padlock that marks an accepted picture."""

from PyQt6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QPainter

from tileviz.gui.widgets.theme import icon
from tileviz.render.shapes import INK, faded
from tileviz.render.style import font


def paint_lock(painter: QPainter, corner: QPointF, side: int, text: str = "") -> None:
    """Paint a white padlock in a dark square with this top left corner, and any text after it."""
    painter.save()
    painter.setFont(font(side // 2))
    square = QRectF(corner, QSizeF(side, side))
    badge = square.adjusted(0, 0, painter.fontMetrics().horizontalAdvance(f"{text}  ") if text else 0, 0)
    painter.fillRect(badge, faded(INK, 0.75))
    icon("lock", "white").paint(painter, (square - QMarginsF(2, 2, 2, 2)).toRect())
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(badge.adjusted(side, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
    painter.restore()
