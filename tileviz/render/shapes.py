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
_TAG_HEIGHT = 21
_TAG_PADDING = 7
_LONGEST_TAG = 220
#: A name that would cover another moves down by the first of these distances that frees it.
_TAG_DROPS = range(0, 5 * _TAG_HEIGHT, 6)
#: With more boxes than this, each is a thin line, and only the first of each class is named.
_CROWD = 60
_HANDLE = QRectF(-4, -4, 8, 8)


def to_path(geometry: shapely.Geometry | np.ndarray) -> QPainterPath:
    """Return the path of some polygons or lines."""
    path = QPainterPath()
    for part in shapely.get_parts(geometry):
        lines = shapely.get_rings(part) if isinstance(part, shapely.Polygon) else [part]
        for line in lines:
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in shapely.get_coordinates(line).tolist()]))
    return path


def onto(rect: QRectF) -> QTransform:
    """Return the transform that takes the unit square onto this rectangle."""
    return QTransform(rect.width(), 0, 0, rect.height(), rect.left(), rect.top())


def rgb(colour: QColor | str) -> tuple[int, int, int]:
    """Return a colour's red, green and blue, from 0 to 255."""
    parsed = QColor(colour)
    return parsed.red(), parsed.green(), parsed.blue()


def faded(colour: QColor | str, opacity: float) -> QColor:
    """Return the colour with this opacity, which is held between 0 and 1."""
    result = QColor(colour)
    result.setAlphaF(min(max(opacity, 0), 1))
    return result


def ink_on(colour: QColor | str) -> QColor:
    """Return a colour for text that is readable on this colour."""
    red, green, blue = rgb(colour)
    luma = 0.3 * red + 0.59 * green + 0.11 * blue
    return INK if luma > 125 else QColor("white")


def paint_each(overlays: Iterable[Overlay], painter: QPainter, rect: QRectF) -> None:
    """Paint overlays in turn. What one changes in the painter does not reach the next."""
    for overlay in overlays:
        painter.save()
        overlay(painter, rect)
        painter.restore()


def pen(colour: QColor | str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """Return a pen with round ends and corners."""
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def stroke(painter: QPainter, path: QPainterPath, colour: QColor | str, width: float) -> None:
    """Draw a line with a dark edge, which shows on any picture."""
    painter.strokePath(path, pen(faded(INK, 0.45), width + 2))
    painter.strokePath(path, pen(colour, width))


def paint_tags(
    painter: QPainter, frame: QRectF, tags: Iterable[tuple[str, str, QPointF]], centred: bool = False
) -> None:
    """Paint each name on its colour, standing on its point, but within the frame and off the others.

    A name starts at its point, unless it is `centred`. One that finds no room near there is left out.
    """
    painter.setFont(font(13, bold=True))
    metrics = QFontMetricsF(painter.font())
    placed: list[QRectF] = []
    for name, colour, foot in tags:
        text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_TAG)
        width = metrics.horizontalAdvance(text) + 2 * _TAG_PADDING
        start = foot.x() - width / 2 if centred else foot.x()
        left = max(min(start, frame.right() - width), frame.left())
        top = max(foot.y() - _TAG_HEIGHT - 1, frame.top())
        places = (QRectF(left, top + drop, width, _TAG_HEIGHT) for drop in _TAG_DROPS)
        tag = next((place for place in places if not any(map(place.intersects, placed))), None)
        if tag is None:
            continue
        placed.append(tag)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(ink_on(colour))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_handles(painter: QPainter, rect: QRectF, points: Iterable[Sequence[float]]) -> None:
    """Paint a small square, to drag by, on each point."""
    painter.setPen(pen(INK, 1))
    painter.setBrush(Qt.GlobalColor.white)
    for x, y in points:
        painter.drawRect(_HANDLE.translated(onto(rect).map(QPointF(x, y))))


def paint_boxes(
    sample: Sample, colours: Mapping[str, str], named: bool, painter: QPainter, rect: QRectF
) -> None:
    """Paint a sample's boxes: solid and `named` as the subject, or dotted if only there to compare with."""
    x_scale = rect.width() / sample.width
    y_scale = rect.height() / sample.height
    by_class: dict[str, list[QRectF]] = {}
    for box in sample.boxes:
        x0, y0, x1, y1 = box.xyxy
        place = QRectF(x0 * x_scale, y0 * y_scale, (x1 - x0) * x_scale, (y1 - y0) * y_scale)
        by_class.setdefault(box.label, []).append(place.translated(rect.topLeft()))

    crowded = len(sample.boxes) > _CROWD
    tags = []
    for label, places in by_class.items():
        if crowded:
            _paint_crowd(painter, places, faded(colours[label], _crowd_opacity(places, rect)))
        else:
            _paint_few(painter, places, colours[label], dotted=not named)
        tags += [(label, colours[label], place.topLeft()) for place in (places[:1] if crowded else places)]
    if named:
        paint_tags(painter, rect, tags[:_CROWD])


def _paint_few(painter: QPainter, boxes: list[QRectF], colour: str, *, dotted: bool) -> None:
    for box in boxes:
        path = QPainterPath()
        path.addRect(box)
        stroke(painter, path, colour, 2)
        if dotted:
            painter.strokePath(path, pen("white", 2, Qt.PenStyle.DotLine))


def _crowd_opacity(boxes: list[QRectF], frame: QRectF) -> float:
    """Return an opacity at which the boxes' lines together hide no more than about half of the picture."""
    line_pixels = sum(2 * (box.width() + box.height()) for box in boxes)
    return 0.5 * frame.width() * frame.height() / max(line_pixels, 1)


def _paint_crowd(painter: QPainter, boxes: list[QRectF], colour: QColor) -> None:
    """Paint boxes with a plain line one pixel wide, which Qt draws many times faster than any other."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(colour, 0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRects(boxes)
    painter.restore()
