"""Several pictures with their overlays, laid out in rows, on the canvas or in a figure."""

import math
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from tileviz.render.picture import Picture, fitted
from tileviz.render.shapes import Overlay, paint_each
from tileviz.render.style import Role, colour, font

#: The room on each side of a picture, as a share of a panel's width.
_MARGIN = 0.02
#: In multiples of the text's size: the gap above a title, a line's pitch and height, and both lines' room.
_TITLE_GAP = 0.15
_LINE_PITCH = 1.25
_LINE_HEIGHT = 1.4
_CAPTION_HEIGHT = 2.9


class Panel(NamedTuple):
    """A picture with its overlay, above a bold title and a note."""

    picture: Picture
    overlay: Overlay
    title: str = ""
    note: str = ""


class Panels:
    """A grid of panels, which can stand in for a picture.

    `text` is the size of text, as a share of one panel's width. `ink` is by default the theme's.
    """

    def __init__(
        self, panels: Sequence[Panel], columns: int, text: float = 0.045, ink: QColor | None = None
    ) -> None:
        self._panels = panels
        self._columns = columns
        self._text = text
        self._ink = ink
        # Heights are in panel widths.
        usual_aspect = median_high(panel.picture.aspect for panel in panels)
        self._picture_height = (1 - 2 * _MARGIN) / usual_aspect
        self._row_height = self._picture_height + 2 * _MARGIN
        if any(panel.title for panel in panels):
            self._row_height += _CAPTION_HEIGHT * text
        rows = math.ceil(len(panels) / columns)
        self.aspect = columns / (rows * self._row_height)

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        panel_width = rect.width() / self._columns
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number, panel in enumerate(self._panels):
            row, column = divmod(number, self._columns)
            room = QRectF(
                rect.left() + (column + _MARGIN) * panel_width,
                rect.top() + (row * self._row_height + _MARGIN) * panel_width,
                (1 - 2 * _MARGIN) * panel_width,
                self._picture_height * panel_width,
            )
            paint_each([panel.picture.paint, panel.overlay], painter, fitted(panel.picture.aspect, room))
            self._paint_caption(painter, panel, room, self._text * panel_width)

    def _paint_caption(self, painter: QPainter, panel: Panel, above: QRectF, size: float) -> None:
        painter.setPen(self._ink or colour(Role.Text))
        line = QRectF(above.left(), above.bottom() + _TITLE_GAP * size, above.width(), _LINE_HEIGHT * size)
        for text, bold in ((panel.title, True), (panel.note, False)):
            painter.setFont(font(max(round(size), 1), bold))
            shown = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, shown)
            line.translate(0, _LINE_PITCH * size)
