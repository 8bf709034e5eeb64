"""Draw an audit over a picture: the accuracy of each place, or where a finding is."""

from collections.abc import Sequence

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath

from tileviz.engine.analysis.audit.accuracy_map import Reading
from tileviz.engine.dataset.model import Area
from tileviz.engine.tiling.families import parse_mask
from tileviz.render.scale import scale_colours
from tileviz.render.shapes import INK, faded, onto, stroke
from tileviz.render.style import font
from tileviz.render.tiling import paint_regions

_POINTER = "#ff5fd2"
#: The map covers the whole picture, so it is lighter than a heatmap at the same opacity.
_TINT = 0.75
#: The width and height of a place's number, which is left out where places have less room than this.
_NUMBER = QRectF(0, 0, 34, 18)


def paint_places(reading: Reading, opacity: float, painter: QPainter, rect: QRectF) -> None:
    """Colour each place by its accuracy, and write that on it."""
    fills = [faded(QColor(*rgb), _TINT * opacity) for rgb in scale_colours(reading.shares).tolist()]
    paint_regions(parse_mask(reading.tiling.mask), reading.tiling.membership, fills, painter, rect)
    if rect.width() * rect.height() < len(fills) * _NUMBER.width() ** 2:
        return
    painter.setFont(font(12, bold=True))
    for place, (x, y) in zip(reading.places, reading.centres.tolist(), strict=True):
        label = QRectF(_NUMBER)
        label.moveCenter(onto(rect).map(QPointF(x, y)))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(INK, 0.5))
        painter.drawRoundedRect(label, 4, 4)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, f"{place.value:.0%}")


def paint_areas(areas: Sequence[Area], painter: QPainter, rect: QRectF) -> None:
    """Point at some areas with one bold outline."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for x0, y0, x1, y1 in areas:
        path.addRect(onto(rect).mapRect(QRectF(x0, y0, x1 - x0, y1 - y0)))
    stroke(painter, path.simplified(), _POINTER, 2.5)
