"""The key to a colour scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from tileviz.render.shapes import Overlay, paint_each
from tileviz.render.style import font

#: The room that a legend takes under a figure or a movie.
LEGEND_HEIGHT = 26
_STEPS = 18
_BAR_HEIGHT = 10
_LONE_BAR_WIDTH = 90
_BAR_WIDTH = 36
_KEY_SIDE = 16
_LONGEST_NAME = 130
#: The room before a ramp's name, and before each ramp.
_NAME_GAP = 5
_GAP = 14
#: The room that is kept for saying how many ramps did not fit.
_MORE_WIDTH = 60


def _paint_ramp(painter: QPainter, bar: QRectF, colours: Sequence[QColor]) -> None:
    """Fill a bar from colour to colour, in flat steps, since a gradient loses its transparency in a PDF."""
    stops = np.array([colour.getRgb() for colour in colours])
    places = np.linspace(0, len(stops) - 1, _STEPS)
    steps = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    width = bar.width() / _STEPS
    for number, rgba in enumerate(steps.round().astype(int).tolist()):
        left = round(bar.left()) + number * width
        painter.fillRect(QRectF(left, bar.top(), width, bar.height()), QColor(*rgba))


class Legend(NamedTuple):
    """A title, a named ramp of evenly spaced colours for each thing shown, and `keys` to its lines."""

    title: str
    ramps: Sequence[tuple[str, Sequence[QColor]]]
    keys: Sequence[tuple[str, Overlay]] = ()

    def width(self) -> float:
        """Return the room that all of it needs on one line."""
        metrics = QFontMetricsF(font(12))
        bar_width = _BAR_WIDTH if len(self.ramps) > 1 else _LONE_BAR_WIDTH
        names = [min(metrics.horizontalAdvance(name), _LONGEST_NAME) for name, _ in self.ramps]
        keys = [_KEY_SIDE + _NAME_GAP + metrics.horizontalAdvance(name) + _GAP for name, _ in self.keys]
        ramps = [bar_width + _NAME_GAP + name + _GAP for name in names]
        return metrics.horizontalAdvance(self.title) + sum(ramps) + sum(keys)

    def paint(self, painter: QPainter, rect: QRectF, ink: QColor) -> None:
        """Paint the title and as many ramps as fit on the line, and count those that do not."""

        def write(left: float, text: str) -> None:
            painter.drawText(rect.adjusted(left - rect.left(), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

        painter.setFont(font(12))
        painter.setPen(ink)
        metrics = QFontMetricsF(painter.font())
        write(rect.left(), self.title)
        left = rect.left() + metrics.horizontalAdvance(self.title) + (_GAP if self.title else 0)
        bar_width = _BAR_WIDTH if len(self.ramps) > 1 else _LONE_BAR_WIDTH
        for number, (name, colours) in enumerate(self.ramps):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
            bar = QRectF(left, rect.center().y() - _BAR_HEIGHT / 2, bar_width, _BAR_HEIGHT)
            text_left = bar.right() + _NAME_GAP
            text_right = text_left + metrics.horizontalAdvance(text)
            remaining = len(self.ramps) - number
            limit = rect.right() if remaining == 1 else rect.right() - _MORE_WIDTH
            if number > 0 and text_right > limit:
                write(left, f"{remaining} more")
                return
            _paint_ramp(painter, bar, colours)
            write(text_left, text)
            left = text_right + _GAP
        for name, key in self.keys:
            paint_each([key], painter, QRectF(left, rect.center().y() - _KEY_SIDE / 2, _KEY_SIDE, _KEY_SIDE))
            write(left + _KEY_SIDE + _NAME_GAP, name)
            left += _KEY_SIDE + _NAME_GAP + metrics.horizontalAdvance(name) + _GAP
