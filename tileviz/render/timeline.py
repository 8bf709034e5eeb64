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

#: The seconds that may lie between two marks of time, which are more than `_TICK_ROOM` pixels apart.
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
_TICK_ROOM = 80
#: A lane's scale reaches at least this far, so that next to nothing does not fill it.
_LEAST_SCALE = 0.01
_THINNEST_EVENT = 4
_LEAST_LABEL_ROOM = 20
_NOTE_HEIGHT = 10


class ShareStrip(NamedTuple):
    """Each class's share of the frame at some frames, and the classes' colours."""

    colours: Mapping[str, str]
    shares: Mapping[int, np.ndarray]


def x_of(frame: float, span: range, rect: QRectF) -> float:
    """Return where a frame lies along the lane."""
    return rect.left() + (frame - span.start) / len(span) * rect.width()


def _fill_under(painter: QPainter, rect: QRectF, xs: np.ndarray, heights: np.ndarray, fill: QColor) -> None:
    """Fill the area under a curve, whose heights are shares of the lane's."""
    ys = rect.bottom() - heights * rect.height()
    top = [QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawPolygon(QPolygonF([QPointF(xs[0], rect.bottom()), *top, QPointF(xs[-1], rect.bottom())]))


def paint_activity(painter: QPainter, rect: QRectF, span: range, activity: Activity) -> None:
    """Paint how much moves. A column shows its busiest step, so that a brief movement is not lost."""
    column_edges = np.linspace(span.start, span.stop, int(rect.width()) + 1)
    first_steps = (column_edges // activity.step).astype(int).clip(0, len(activity.levels) - 1)
    busiest = np.maximum.reduceat(activity.levels, first_steps)[:-1]
    heights = np.sqrt(busiest / max(activity.levels.max(), _LEAST_SCALE))
    xs = rect.left() + np.arange(len(heights))
    _fill_under(painter, rect, xs, heights, faded(colour(Role.Highlight), 0.55))


def paint_times(painter: QPainter, rect: QRectF, span: range, timing: Timing) -> None:
    """Mark round times along the lane."""
    start = timing.time(span.start)
    end = timing.time(span.stop)
    roomy = [tick for tick in _TICKS if tick / (end - start) * rect.width() > _TICK_ROOM]
    tick = min(roomy, default=max(_TICKS))
    decimals = 1 if tick < 1 else 0
    times = np.arange(np.ceil(start / tick), end / tick) * tick
    painter.setFont(font(10))
    for seconds in times.tolist():
        x = x_of(timing.frame_at(seconds), span, rect)
        painter.setPen(faded(colour(Role.PlaceholderText), 0.4))
        painter.drawLine(QPointF(x, rect.top()), QPointF(x, rect.bottom()))
        painter.setPen(colour(Role.Text))
        painter.drawText(QPointF(x + 3, rect.top() + 10), timecode(seconds, decimals))


def event_rect(event: Event, span: range, rect: QRectF) -> QRectF:
    """Return an event's bar, which is never too thin to see or click."""
    left = x_of(event.first, span, rect)
    right = x_of(event.end, span, rect)
    return QRectF(left, rect.top() + 1, max(right - left, _THINNEST_EVENT), rect.height() - 2)


def paint_events(
    painter: QPainter,
    rect: QRectF,
    span: range,
    events: Sequence[Event],
    colours: Mapping[str, str],
    proposed: bool = False,
) -> None:
    """Paint a named bar for each event in view. Those that are only `proposed` are faint and dashed."""
    painter.setFont(font(10, bold=True))
    for event in events:
        if event.end <= span.start or event.first >= span.stop:
            continue
        bar = event_rect(event, span, rect)
        tint = colours.get(event.label, "grey")
        painter.setPen(pen(tint, 1, Qt.PenStyle.DashLine if proposed else Qt.PenStyle.SolidLine))
        painter.setBrush(faded(tint, 0.25 if proposed else 1))
        painter.drawRoundedRect(bar, 2, 2)
        room = bar.intersected(rect).adjusted(3, 0, -2, 0)
        if room.width() > _LEAST_LABEL_ROOM:
            label = f"{event.label}?" if proposed else event.label
            text = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, int(room.width()))
            painter.setPen(colour(Role.Text) if proposed else ink_on(tint))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


def paint_shares(painter: QPainter, rect: QRectF, span: range, strip: ShareStrip) -> None:
    """Stack the classes' shares, scaled to their greatest sum, under a line that states it."""
    frames = sorted(strip.shares)
    if len(frames) < 2 or not strip.colours:
        return
    tops = np.array([strip.shares[frame] for frame in frames]).cumsum(axis=1)
    highest = max(tops.max(), _LEAST_SCALE)
    xs = np.arange(rect.left(), rect.right())
    frames_at_xs = np.linspace(span.start, span.stop, len(xs)) - 0.5  # A share lies mid-frame.
    layers = list(zip(strip.colours.values(), tops.T, strict=True))
    plot = rect.adjusted(0, _NOTE_HEIGHT, 0, 0)
    for tint, top in reversed(layers):
        _fill_under(painter, plot, xs, np.interp(frames_at_xs, frames, top / highest), QColor(tint))
    painter.setFont(font(10))
    painter.setPen(colour(Role.Text))
    baseline = plot.topLeft() + QPointF(3, -2)
    painter.drawText(baseline, f"Share of the frame, 0 to {highest:.0%}")
