"""Panes: one picture shown several times side by side, each time under another overlay."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from tileviz.render.picture import Subject, fitted, greyed
from tileviz.render.shapes import INK, Overlay, paint_each, paint_tags
from tileviz.render.style import Role, colour, font

#: Pixels above each of several panes for its title, and between them.
_TITLE_HEIGHT = 24
_GAP = 8
_DOT_RADIUS = 5


def _nothing(painter: QPainter, rect: QRectF) -> None:
    pass


class Pane(NamedTuple):
    """An overlay with its title, a note such as a share, and the colour of the class that it is about."""

    overlay: Overlay = _nothing
    title: str = ""
    note: str = ""
    colour: str | None = None


class Drawing(NamedTuple):
    """All that is laid over a picture: each pane's own overlay, and then the `overlays` that all share."""

    panes: Sequence[Pane] = ()
    overlays: Sequence[Overlay] = ()
    greyed: bool = False

    def rooms(self, aspect: float, area: QRectF) -> list[QRectF]:
        """Return each pane's place, in the grid that makes them largest. A lone pane has the whole area."""
        count = len(self.panes)
        if count <= 1:
            return [area]

        def picture_width(columns: int) -> float:
            by_width = (area.width() + _GAP) / columns - _GAP
            by_height = ((area.height() + _GAP) / math.ceil(count / columns) - _GAP - _TITLE_HEIGHT) * aspect
            return max(min(by_width, by_height), 1)

        columns = max(range(1, count + 1), key=picture_width)
        width = picture_width(columns)
        height = width / aspect
        across, down = width + _GAP, height + _TITLE_HEIGHT + _GAP
        grid = QRectF(0, 0, columns * across - _GAP, math.ceil(count / columns) * down - _GAP)
        grid.moveCenter(area.center())
        first = QRectF(grid.left(), grid.top() + _TITLE_HEIGHT, width, height)
        return [first.translated(place % columns * across, place // columns * down) for place in range(count)]

    def height_in(self, aspect: float, width: float, most: float) -> float:
        """Return the height that the drawing needs in a figure of this width, which is at `most` so high."""
        rooms = self.rooms(aspect, QRectF(0, 0, width, most))
        if len(rooms) == 1:
            return fitted(aspect, rooms[0]).height()
        return rooms[-1].bottom() - rooms[0].top() + _TITLE_HEIGHT

    def paint(
        self,
        subject: Subject,
        painter: QPainter,
        area: QRectF,
        frame_in: Callable[[QRectF], QRectF] | None = None,
    ) -> None:
        """Paint every pane. `frame_in` says where a zoomed picture lies, given the pane's room."""
        shown = greyed(subject) if self.greyed else subject
        panes = self.panes or [Pane()]
        for pane, room in zip(panes, self.rooms(subject.aspect, area), strict=True):
            frame = frame_in(room) if frame_in else fitted(subject.aspect, room)
            painter.save()
            if frame_in:
                painter.setClipRect(room)
            paint_each([shown.paint], painter, frame)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_each([pane.overlay, *self.overlays], painter, frame)
            painter.restore()
            if len(panes) > 1:
                paint_each([pane_title(pane)], painter, room)
            elif pane.title:
                _paint_tag(pane, painter, frame.intersected(room))


def _paint_tag(pane: Pane, painter: QPainter, visible: QRectF) -> None:
    """Name a lone pane within its corner, so that the picture stays where it is without one."""
    inside = visible.adjusted(6, 6, -6, -6)
    text = f"{pane.title}  {pane.note}".strip()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    paint_tags(painter, inside, [(text, pane.colour or INK.name(), inside.topLeft())])
    painter.restore()


def pane_title(pane: Pane, size: int = 15) -> Overlay:
    """Return what writes a pane's title above a rectangle. A long one is cut, and its note stays."""

    def paint(painter: QPainter, below: QRectF) -> None:
        line = QRectF(below.left(), below.top() - _TITLE_HEIGHT, below.width(), _TITLE_HEIGHT)
        if pane.colour:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(pane.colour))
            painter.drawEllipse(
                QPointF(line.left() + _DOT_RADIUS, line.center().y()), _DOT_RADIUS, _DOT_RADIUS
            )
            line.setLeft(line.left() + 3 * _DOT_RADIUS)
        note_width = QFontMetricsF(font(size)).horizontalAdvance(f"  {pane.note}") if pane.note else 0
        metrics = QFontMetricsF(font(size, bold=True))
        title = metrics.elidedText(pane.title, Qt.TextElideMode.ElideRight, line.width() - note_width)
        painter.setPen(colour(Role.Text))
        painter.setFont(font(size, bold=True))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, title)
        painter.setFont(font(size))
        line.setLeft(line.left() + metrics.horizontalAdvance(title))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, f"  {pane.note}")

    return paint
