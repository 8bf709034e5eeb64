"""Several pictures with their overlays, laid out in rows, on the canvas or in a figure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from tileviz.render.picture import Picture, fitted
from tileviz.render.shapes import INK, Overlay, paint_each
from tileviz.render.style import Role, colour, font


class Panel(NamedTuple):
    picture: Picture
    overlay: Overlay
    title: str = ""
    note: str = ""


class Panels:
    """Can stand in for a picture. Text has `text` times the width of one panel for its size."""

    def __init__(
        self, panels: Sequence[Panel], columns: int, text: float = 0.045, ink: QColor | None = None
    ) -> None:
        self._panels, self._columns, self._text, self._ink = panels, columns, text, ink
        self._rows = math.ceil(len(panels) / columns)
        self._caption = 2.9 * text if any(panel.title for panel in panels) else 0
        self._height = (
            0.96 / sorted(panel.picture.aspect for panel in panels)[len(panels) // 2] + 0.04 + self._caption
        )
        self.aspect = columns / (self._rows * self._height)

    def on_white(self) -> "Panels":
        return Panels(self._panels, self._columns, self._text, INK)

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        unit = rect.width() / self._columns
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for place, (picture, overlay, *lines) in enumerate(self._panels):
            row, column = divmod(place, self._columns)
            room = QRectF(
                rect.left() + (column + 0.02) * unit,
                rect.top() + (row * self._height + 0.02) * unit,
                0.96 * unit,
                (self._height - 0.04 - self._caption) * unit,
            )
            frame = fitted(picture.aspect, room)
            paint_each([picture.paint, overlay], painter, frame)
            painter.setPen(self._ink or colour(Role.Text))
            for number, line in enumerate(lines):
                painter.setFont(font(max(round(self._text * unit), 1), bold=not number))
                area = QRectF(
                    room.left(),
                    room.bottom() + (0.15 + 1.25 * number) * self._text * unit,
                    room.width(),
                    1.4 * self._text * unit,
                )
                painter.drawText(
                    area,
                    Qt.AlignmentFlag.AlignCenter,
                    QFontMetricsF(painter.font()).elidedText(line, Qt.TextElideMode.ElideRight, area.width()),
                )
