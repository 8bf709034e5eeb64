"""The key to a colour scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from tileviz.render.shapes import faded
from tileviz.render.style import font

_STEPS = 18


def _paint_ramp(painter: QPainter, bar: QRectF, colours: Sequence[QColor]) -> None:
    """In flat steps, because a gradient loses its transparency in a PDF."""
    stops, width = np.array([stop.getRgb() for stop in colours]), bar.width() / _STEPS
    places = np.linspace(0, len(stops) - 1, _STEPS)
    steps = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    for step, rgba in enumerate(steps.round().astype(int).tolist()):
        painter.fillRect(
            QRectF(round(bar.left()) + step * width, bar.top(), width, bar.height()), QColor(*rgba)
        )


class Legend(NamedTuple):
    """A title, and a named ramp of evenly spaced colours for each thing shown."""

    title: str
    ramps: Sequence[tuple[str, Sequence[QColor]]]

    @classmethod
    def fading(cls, title: str, colours: dict[str, str], faintest: float) -> "Legend":
        return cls(title, [(name, [faded(code, faintest), QColor(code)]) for name, code in colours.items()])

    def paint(self, painter: QPainter, rect: QRectF, ink: QColor) -> None:
        painter.setFont(font(12))
        painter.setPen(ink)
        metrics, middle = QFontMetricsF(painter.font()), Qt.AlignmentFlag.AlignVCenter
        painter.drawText(rect, middle, self.title)
        left = rect.left() + metrics.horizontalAdvance(self.title) + 12
        for place, (name, colours) in enumerate(self.ramps):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 130)
            bar = QRectF(left, rect.center().y() - 5, 36 if len(self.ramps) > 1 else 90, 10)
            end = bar.right() + 5 + metrics.horizontalAdvance(text)
            if place and end > rect.right() - 60 * (place < len(self.ramps) - 1):
                painter.drawText(
                    rect.adjusted(left - rect.left(), 0, 0, 0), middle, f"{len(self.ramps) - place} more"
                )
                return
            _paint_ramp(painter, bar, colours)
            painter.drawText(rect.adjusted(bar.right() + 5 - rect.left(), 0, 0, 0), middle, text)
            left = end + 14
