"""The timeline: activity on top, where a drag scrubs; then events, where a drag marks; then shares."""

from collections.abc import Mapping
from typing import NamedTuple

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.video.activity import Activity
from tileviz.engine.dataset.model import Event
from tileviz.engine.io.video.timing import Timing
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render import timeline as lanes
from tileviz.render.shapes import pen
from tileviz.render.style import Role, colour, font

_ACTIVITY, _EVENTS, _SHARES = 26, 17, 22
_FEWEST, _REACH = 12, 4  # Frames in view; pixels within which an event's end is grabbed.


class Tracks(NamedTuple):
    timing: Timing
    activity: Activity | None
    events: tuple[Event, ...]
    proposals: tuple[Event, ...]
    colours: Mapping[str, str]
    shares: lanes.ShareStrip | None


class Timeline(QWidget):
    sought = Signal(int)
    #: An event, a proposal or None was clicked.
    picked = Signal(object)
    #: The event whose end was dragged, or None for a new one; then its first frame and its end.
    marked = Signal(object, int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.setToolTip(
            tooltip(
                "Top: activity; click or drag to seek.\nBelow: events; drag to mark one.\nScroll to zoom, "
                "Shift-scroll to move, double-click to see it all."
            )
        )
        self.setMouseTracking(True)
        self.tracks: Tracks | None = None
        self.span, self.frame = range(1), 0
        self.selected: Event | None = None
        #: The stretch that is being marked.
        self.draft: Event | None = None
        self._drag: tuple[Event | None, int, float] | None = None
        self._backdrop = Memo(self._draw)

    def show_tracks(self, tracks: Tracks, selected: Event | None) -> None:
        if not self.tracks or tracks.timing is not self.tracks.timing:
            self.span = range(len(tracks.timing))
        self.tracks, self.selected = tracks, selected
        self.setFixedHeight(_ACTIVITY + _EVENTS + _SHARES * (tracks.shares is not None))
        self.update()

    def show_frame(self, frame: int) -> None:
        """The view turns the page when the playhead leaves it."""
        if frame != self.frame and frame not in self.span:
            self._show(frame - len(self.span) // 10, len(self.span))
        self.frame = frame
        self.update()

    def zoom(self, factor: float, about: float | None = None) -> None:
        about = self.frame if about is None else about
        length = max(round(len(self.span) / factor), _FEWEST)
        self._show(round(about - (about - self.span.start) * length / len(self.span)), length)

    def _show(self, first: int, length: int) -> None:
        count = len(self.tracks.timing) if self.tracks else 1
        first = max(min(first, count - length), 0)
        self.span = range(first, min(first + length, count))
        self.update()

    @property
    def events_lane(self) -> QRectF:
        return QRectF(0, _ACTIVITY, self.width(), _EVENTS)

    def _frame_at(self, x: float) -> int:
        return self.span[min(max(int(x / self.width() * len(self.span)), 0), len(self.span) - 1)]

    def _event_at(self, point: QPointF) -> tuple[Event | None, int | None]:
        """The event under a point and, if the point is on one of its ends, the frame at the other."""
        events = (*self.tracks.events, *self.tracks.proposals) if self.tracks else ()
        for event in sorted(events, key=lambda event: (event != self.selected, event.end - event.first)):
            bar = lanes.event_rect(event, self.span, self.events_lane)
            if bar.adjusted(-_REACH / 2, -1, _REACH / 2, 1).contains(point):
                inner = bar.left() + _REACH < point.x() < bar.right() - _REACH
                return (
                    event,
                    None if inner else event.first if point.x() > bar.center().x() else event.end - 1,
                )
        return None, None

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if not event or event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        if self.events_lane.contains(point):
            self.draft = None  # One that was begun by its key.
            under, anchor = self._event_at(point)
            self._drag = (
                (None, self._frame_at(point.x()), point.x()) if anchor is None else (under, anchor, point.x())
            )
        else:
            self.sought.emit(self._frame_at(point.x()))

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        x, frame = event.position().x(), self._frame_at(event.position().x())
        if self._drag and (self.draft or abs(x - self._drag[2]) > _REACH):
            self.draft = Event("", min(self._drag[1], frame), max(self._drag[1], frame) + 1)
            self.update()
        elif not self._drag and event.buttons() & Qt.MouseButton.LeftButton:
            self.sought.emit(frame)
        on_end = self._event_at(event.position())[1] is not None
        self.setCursor(Qt.CursorShape.SizeHorCursor if on_end else Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event and self._drag:
            (old, _, _), draft, self._drag, self.draft = self._drag, self.draft, None, None
            if draft:
                self.marked.emit(old, draft.first, draft.end)
            else:
                self.picked.emit(self._event_at(event.position())[0])
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self._show(0, len(self.tracks.timing) if self.tracks else 1)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event
        across, down = event.angleDelta().x(), event.angleDelta().y()
        if abs(across) > abs(down) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._show(self.span.start - round((across + down) / 800 * len(self.span)), len(self.span))
        else:
            self.zoom(1.5 ** (down / 120), self._frame_at(event.position().x()))

    def _draw(self, span: range, *_: object) -> QPixmap:
        """All but the playhead, which is all that moves during playback."""
        assert self.tracks
        timing, activity, events, proposals, colours, shares = self.tracks
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(colour(Role.Base))
        with QPainter(pixmap) as painter:
            top, lane = QRectF(0, 0, self.width(), _ACTIVITY), self.events_lane
            painter.fillRect(lane, colour(Role.AlternateBase))
            if activity:
                lanes.paint_activity(painter, top, span, activity)
            lanes.paint_times(painter, top, span, timing)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not events:
                painter.setFont(font(10))
                painter.setPen(colour(Role.PlaceholderText))
                painter.drawText(lane, Qt.AlignmentFlag.AlignCenter, "Drag here to mark an event")
            lanes.paint_events(painter, lane, span, proposals, colours, proposed=True)
            lanes.paint_events(painter, lane, span, events, colours)
            if shares:
                lanes.paint_shares(painter, QRectF(0, lane.bottom(), self.width(), _SHARES), span, shares)
        return pixmap

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if not self.tracks:
            return
        shares = self.tracks.shares and (id(self.tracks.shares.shares), self.tracks.shares.colours)
        backdrop = self._backdrop(self.span, self.tracks[:-1], shares, self.size(), colour(Role.Base))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, backdrop)
            painter.setPen(pen(colour(Role.Text), 2))
            for marked in filter(None, (self.selected, self.draft)):
                painter.drawRect(lanes.event_rect(marked, self.span, self.events_lane))
            x = lanes.x_of(self.frame + 0.5, self.span, QRectF(self.rect()))
            painter.setPen(pen("#e5484d", 2))
            painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))
