"""Paint the timeline's lanes. Each takes the frames in view, and the rectangle that they fill."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPolygonF

from tileviz.engine.analysis.video.activity import Activity
from tileviz.engine.dataset.model import Event
from tileviz.engine.io.video.timing import Timing, timecode
from tileviz.render.shapes import faded, ink_on, pen
from tileviz.render.style import Role, colour, font

_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


class ShareStrip(NamedTuple):
    """Each class's share of the picture at some frames, and the classes' colours."""

    colours: Mapping[str, str]
    shares: Mapping[int, np.ndarray]


def x_of(frame: float, span: range, rect: QRectF) -> float:
    return rect.left() + (frame - span.start) / len(span) * rect.width()


def _fill_under(painter: QPainter, rect: QRectF, xs: np.ndarray, heights: np.ndarray, fill: QColor) -> None:
    top = [
        QPointF(x, rect.bottom() - h * rect.height())
        for x, h in zip(xs.tolist(), heights.tolist(), strict=True)
    ]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawPolygon(QPolygonF([QPointF(xs[0], rect.bottom()), *top, QPointF(xs[-1], rect.bottom())]))


def paint_activity(painter: QPainter, rect: QRectF, span: range, activity: Activity) -> None:
    """A column shows its busiest step, so a brief movement in a long recording is not lost."""
    edges = np.linspace(span.start, span.stop, int(rect.width()) + 1) // activity.step
    steps = edges.astype(int).clip(0, len(activity.levels) - 1)
    levels = np.maximum.reduceat(activity.levels, steps)[:-1] / max(activity.levels.max(), 0.01)
    _fill_under(
        painter,
        rect,
        rect.left() + np.arange(len(levels)),
        np.sqrt(levels),
        faded(colour(Role.Highlight), 0.55),
    )


def paint_times(painter: QPainter, rect: QRectF, span: range, timing: Timing) -> None:
    start, end = timing.time(span.start), timing.time(span.stop)
    tick = next((tick for tick in _TICKS if tick / (end - start) * rect.width() > 80), _TICKS[-1])
    painter.setFont(font(10))
    for seconds in (np.arange(np.ceil(start / tick), end / tick) * tick).tolist():
        x = x_of(timing.frame_at(seconds), span, rect)
        painter.setPen(faded(colour(Role.PlaceholderText), 0.4))
        painter.drawLine(QPointF(x, rect.top()), QPointF(x, rect.bottom()))
        painter.setPen(colour(Role.Text))
        painter.drawText(QPointF(x + 3, rect.top() + 10), timecode(seconds, int(tick < 1)))


def event_rect(event: Event, span: range, rect: QRectF) -> QRectF:
    """Never too thin to see or click."""
    left, right = (x_of(frame, span, rect) for frame in event[1:])
    return QRectF(left, rect.top() + 1, max(right - left, 4), rect.height() - 2)


def paint_events(
    painter: QPainter,
    rect: QRectF,
    span: range,
    events: Sequence[Event],
    colours: Mapping[str, str],
    proposed: bool = False,
) -> None:
    painter.setFont(font(10, bold=True))
    for event in events:
        if event.end > span.start and event.first < span.stop:
            bar, code = event_rect(event, span, rect), colours.get(event.label, "grey")
            painter.setPen(pen(code, 1, Qt.PenStyle.DashLine if proposed else Qt.PenStyle.SolidLine))
            painter.setBrush(faded(code, 0.25 if proposed else 1))
            painter.drawRoundedRect(bar, 2, 2)
            room = bar.intersected(rect).adjusted(3, 0, -2, 0)
            text = painter.fontMetrics().elidedText(
                event.label + "?" * proposed, Qt.TextElideMode.ElideRight, int(room.width())
            )
            painter.setPen(colour(Role.Text) if proposed else ink_on(code))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text * (room.width() > 20))


def paint_shares(painter: QPainter, rect: QRectF, span: range, strip: ShareStrip) -> None:
    """Stacked, and scaled to the greatest sum, which is written at the end."""
    frames = sorted(strip.shares)
    if len(frames) < 2 or not strip.colours:
        return
    tops = np.array([strip.shares[frame] for frame in frames]).cumsum(axis=1)
    highest, xs = max(tops.max(), 0.01), np.arange(rect.left(), rect.right())
    places = np.linspace(span.start, span.stop, len(xs)) - 0.5
    for code, top in reversed(list(zip(strip.colours.values(), tops.T, strict=True))):
        _fill_under(painter, rect, xs, np.interp(places, frames, top / highest), QColor(code))
    painter.setFont(font(10))
    painter.setPen(colour(Role.Text))
    note = f" Share of the picture, 0 to {highest:.0%} "
    place = painter.boundingRect(rect, Qt.AlignmentFlag.AlignRight, note)
    painter.fillRect(place, faded(colour(Role.Base), 0.7))
    painter.drawText(place, note)
