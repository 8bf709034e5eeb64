"""Painting helpers for things that live in the unit square."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from tileviz.engine.dataset.model import Sample
from tileviz.render.style import font

#: Paints something over a picture that fills the rectangle.
Overlay = Callable[[QPainter, QRectF], None]

INK = QColor("#10141c")


def to_path(geometry: shapely.Geometry | np.ndarray) -> QPainterPath:
    path = QPainterPath()
    for part in shapely.get_parts(geometry):
        for line in shapely.get_rings(part) if isinstance(part, shapely.Polygon) else [part]:
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in shapely.get_coordinates(line).tolist()]))
    return path


def onto(rect: QRectF) -> QTransform:
    return QTransform(rect.width(), 0, 0, rect.height(), rect.left(), rect.top())


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(min(max(opacity, 0), 1))
    return result


def ink_on(colour: QColor | str) -> QColor:
    """For text that is readable on this colour."""
    ground = QColor(colour)
    return INK if 0.3 * ground.red() + 0.59 * ground.green() + 0.11 * ground.blue() > 125 else QColor("white")


def paint_each(overlays: Iterable[Overlay], painter: QPainter, rect: QRectF) -> None:
    for overlay in overlays:
        painter.save()
        overlay(painter, rect)
        painter.restore()


def pen(colour: QColor | str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def stroke(painter: QPainter, path: QPainterPath, colour: QColor | str, width: float) -> None:
    """A line with a dark edge, which shows on any picture."""
    painter.strokePath(path, pen(faded(INK, 0.45), width + 2))
    painter.strokePath(path, pen(colour, width))


def paint_tags(painter: QPainter, frame: QRectF, tags: Iterable[tuple[str, str, QPointF]]) -> None:
    """Names on their colours, each standing on its point, moved to stay in the frame and off the others."""
    painter.setFont(font(13, bold=True))
    metrics = QFontMetricsF(painter.font())
    placed: list[QRectF] = []
    for name, colour, foot in tags:
        text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 220)
        tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 14, 21)
        tag.moveTo(
            max(min(foot.x(), frame.right() - tag.width()), frame.left()), max(foot.y() - 22, frame.top())
        )
        while any(tag.intersects(other) for other in placed):
            tag.translate(0, 6)
        placed.append(tag)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(ink_on(colour))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_handles(painter: QPainter, rect: QRectF, points: Iterable[Sequence[float]]) -> None:
    painter.setPen(pen(INK, 1))
    painter.setBrush(Qt.GlobalColor.white)
    for x, y in points:
        painter.drawRect(QRectF(-4, -4, 8, 8).translated(onto(rect).map(QPointF(x, y))))


def paint_boxes(
    sample: Sample, colours: Mapping[str, str], named: bool, painter: QPainter, rect: QRectF
) -> None:
    """Solid and named when they are the subject; dashed when they are only there to compare with."""
    tags = []
    for box in sample.boxes:
        x0, y0, x1, y1 = box.xyxy
        unit = QRectF(
            QPointF(x0 / sample.width, y0 / sample.height), QPointF(x1 / sample.width, y1 / sample.height)
        )
        path = QPainterPath()
        path.addRect(onto(rect).mapRect(unit))
        stroke(painter, path, colours[box.label], 2)
        if named:
            tags.append((box.label, colours[box.label], path.boundingRect().topLeft()))
        else:
            painter.strokePath(path, pen("white", 2, Qt.PenStyle.DotLine))
    paint_tags(painter, rect, tags)
