"""Mark one object of a result, as when its row is selected."""

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter
from shapely import MultiLineString

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.measuring.pieces import Blocks
from tileviz.render.shapes import INK, Overlay, faded, onto, paint_tags, pen, stroke, to_path

_COLOUR = "#ffe14d"
#: An object that is shown smaller than this gets a ring of this size, so that the eye finds it.
_RING = 28


def selection_overlay(result: SegmentedPicture, number: int) -> Overlay:
    """Return what draws a bright line along the edges of an object's pixels, with its number above."""
    cutout = result.objects.cutout(number)
    grid = result.objects.numbers.shape[::-1]
    rings = [ring for piece in Blocks.of(cutout.mask).rings(True) for ring in piece]
    outline = to_path(
        MultiLineString([(np.vstack([ring, ring[:1]]) + cutout.xyxy[:2]) / grid for ring in rings])
    )

    def paint(painter: QPainter, rect: QRectF) -> None:
        path = onto(rect).map(outline)
        bounds = path.boundingRect()
        if max(bounds.width(), bounds.height()) < _RING / 2:
            middle = bounds.center()
            bounds = QRectF(0, 0, _RING, _RING)
            bounds.moveCenter(middle)
            painter.setPen(pen(_COLOUR, 1.5))
            painter.drawEllipse(bounds)
        painter.fillPath(path, faded(_COLOUR, 0.2))
        stroke(painter, path, _COLOUR, 2)
        top = bounds.center()
        top.setY(bounds.top() - 2)
        paint_tags(painter, rect, [(str(number), INK.name(), top)], centred=True)

    return paint
