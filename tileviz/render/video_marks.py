"""What is drawn over a video's frame."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QPainter

from tileviz.engine.dataset.model import Area
from tileviz.render.shapes import INK, Overlay, faded, onto, pen
from tileviz.render.style import font

_POINT_COLOUR = "#35e0ff"
#: A point's trail is this many times its last move.
_TRAIL = 3
#: An ignored area is named if it is wider than this.
_LEAST_LABEL_ROOM = 50
#: An overlay that is more than this many seconds of video behind is faded.
_LATE = 0.25


def paint_points(points: np.ndarray, painter: QPainter, rect: QRectF) -> None:
    """Paint each moving point, with a trail that shows where it came from. A row is x, y, dx, dy."""
    positions, moves = np.hsplit(points, 2)
    size = (rect.width(), rect.height())
    heads = positions * size + (rect.left(), rect.top())
    tails = heads - _TRAIL * moves * size
    painter.setPen(pen(faded(_POINT_COLOUR, 0.6), 1))
    painter.drawLines([QLineF(*ends) for ends in np.hstack([tails, heads]).tolist()])
    for dot in (pen(INK, 5), pen(_POINT_COLOUR, 3)):
        painter.setPen(dot)
        for x, y in heads.tolist():
            painter.drawPoint(QPointF(x, y))


def paint_ignored(areas: Sequence[Area], painter: QPainter, rect: QRectF) -> None:
    """Hatch the areas that are ignored."""
    painter.setFont(font(11))
    for x0, y0, x1, y1 in areas:
        place = onto(rect).mapRect(QRectF(x0, y0, x1 - x0, y1 - y0))
        painter.fillRect(place, faded(INK, 0.6))
        painter.setPen(pen("white", 1))
        painter.setBrush(QBrush(faded("white", 0.35), Qt.BrushStyle.BDiagPattern))
        painter.drawRect(place)
        if place.width() > _LEAST_LABEL_ROOM:
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, "Ignored")


def paint_badge(text: str, painter: QPainter, rect: QRectF) -> None:
    """Write a note in the frame's bottom right corner, or in the canvas's when that is out of sight."""
    painter.setFont(font(12))
    badge = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 14, 20)
    badge.moveBottomRight(rect.intersected(QRectF(painter.window())).bottomRight())
    painter.fillRect(badge, faded(INK, 0.75))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)


def paint_analysed(overlay: Overlay, frame: int, behind: float, painter: QPainter, rect: QRectF) -> None:
    """Paint a heatmap during playback, and say which frame it is of. That is `behind` seconds ago."""
    late = behind > _LATE
    painter.save()
    painter.setOpacity(0.5 if late else 1)
    overlay(painter, rect)
    painter.restore()
    text = f"Heatmap of frame {frame + 1:,}"
    if late:
        text += f", {behind:.1f} s behind"
    paint_badge(text, painter, rect)
