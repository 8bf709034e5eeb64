"""What is drawn over a video's frame."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QPainter

from tileviz.engine.dataset.model import Area
from tileviz.render.shapes import INK, Overlay, faded, onto, pen
from tileviz.render.style import font

_TRAIL = 3  # A point's trail is this many times its last move.
#: An overlay that is more than this many seconds of video behind is faded.
_LATE = 0.25


def paint_points(points: np.ndarray, painter: QPainter, rect: QRectF) -> None:
    """Each moving point, with a trail that shows where it came from."""
    heads = points[:, :2] * (rect.width(), rect.height()) + (rect.left(), rect.top())
    tails = heads - _TRAIL * points[:, 2:] * (rect.width(), rect.height())
    painter.setPen(pen(faded("#35e0ff", 0.6), 1))
    painter.drawLines([QLineF(*ends) for ends in np.hstack([tails, heads]).tolist()])
    for dot in (pen(INK, 5), pen("#35e0ff", 3)):
        painter.setPen(dot)
        for x, y in heads.tolist():
            painter.drawPoint(QPointF(x, y))


def paint_ignored(areas: Sequence[Area], painter: QPainter, rect: QRectF) -> None:
    painter.setFont(font(11))
    for x0, y0, x1, y1 in areas:
        place = onto(rect).mapRect(QRectF(x0, y0, x1 - x0, y1 - y0))
        painter.fillRect(place, faded(INK, 0.6))
        painter.setPen(pen("white", 1))
        painter.setBrush(QBrush(faded("white", 0.35), Qt.BrushStyle.BDiagPattern))
        painter.drawRect(place)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, "Ignored" * (place.width() > 50))


def paint_badge(text: str, painter: QPainter, rect: QRectF) -> None:
    """In the frame's bottom right corner, or in the canvas's when that is out of sight."""
    painter.setFont(font(12))
    badge = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 14, 20)
    badge.moveBottomRight(rect.intersected(QRectF(painter.window())).bottomRight())
    painter.fillRect(badge, faded(INK, 0.75))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)


def paint_analysed(overlay: Overlay, frame: int, behind: float, painter: QPainter, rect: QRectF) -> None:
    """It always says which frame it is of."""
    painter.save()
    painter.setOpacity(0.5 if behind > _LATE else 1)
    overlay(painter, rect)
    painter.restore()
    paint_badge(
        f"Heatmap of frame {frame + 1:,}" + f", {behind:.1f} s behind" * (behind > _LATE), painter, rect
    )
