"""Draw what a user has painted, and where a classifier is unsure. Paint is solid, unlike any prediction."""

from collections.abc import Iterable, Mapping

import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QPainter, QPainterPath, QPolygonF

from tileviz.engine.dataset.model import Paint, Sample
from tileviz.render.shapes import INK, faded, onto, pen, to_path

BACKGROUND_COLOUR = "#8a93a3"
#: A stroke's dark rim is this many pixels wide.
_RIM = 1.5
#: A stroke is drawn at least this many pixels wide, so that none is lost from sight.
_THINNEST = 2.0


def draw_paint(
    sample: Sample, strokes: Iterable[Paint], colours: Mapping[str, str], painter: QPainter, rect: QRectF
) -> None:
    """Draw strokes in their classes' colours, and those of the background in grey."""
    scale = rect.width() / sample.width
    for stroke in strokes:
        points = [rect.topLeft() + QPointF(x, y) * scale for x, y in stroke.points]
        width = max(2 * stroke.radius * scale, _THINNEST)
        colour = BACKGROUND_COLOUR if stroke.label is None else colours[stroke.label]
        for line in (pen(INK, width + 2 * _RIM), pen(colour, width)):
            painter.setPen(line)
            if len(points) == 1:
                painter.drawPoint(points[0])
            else:
                painter.drawPolyline(QPolygonF(points))


class UnsureLayer:
    """Hatches an area of the unit square."""

    def __init__(self, area: shapely.Geometry) -> None:
        self._path: QPainterPath = to_path(area)

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        path = onto(rect).map(self._path)
        painter.fillPath(path, QBrush(faded(INK, 0.8), Qt.BrushStyle.BDiagPattern))
        painter.fillPath(path, QBrush(faded("white", 0.9), Qt.BrushStyle.FDiagPattern))
