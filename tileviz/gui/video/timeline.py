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

#: The heights of the three lanes, in pixels.
_ACTIVITY_HEIGHT = 26
_EVENTS_HEIGHT = 17
_SHARES_HEIGHT = 32
_FEWEST_FRAMES = 12
#: Pixels within which an event's end is grabbed, and below which a drag is a click.
_REACH = 4
#: One notch of a mouse wheel, in Qt's units. It zooms by a factor, or moves by a share of the view.
_NOTCH = 120
_ZOOM_A_NOTCH = 1.5
_MOVE_A_NOTCH = 0.15
_PLAYHEAD = "#e5484d"
_TIP = (
    "Top: activity; click or drag to seek.\nBelow: events; drag to mark one.\nScroll to zoom, "
    "Shift-scroll to move, double-click to see it all."
)


class _Drag(NamedTuple):
    """A drag in the events' lane marks from the `anchor` frame to the pointer. It may change an `event`."""

    event: Event | None
    anchor: int
    start_x: float


class Tracks(NamedTuple):
    """The tracks are all that the timeline shows of a video."""

    timing: Timing
    activity: Activity | None
    events: tuple[Event, ...]
    proposals: tuple[Event, ...]
    colours: Mapping[str, str]
    shares: lanes.ShareStrip | None


class Timeline(QWidget):
    """The timeline shows the frames in `span` from left to right, with the playhead at `frame`."""

    sought = Signal(int)
    #: An event, a proposal or None was clicked.
    picked = Signal(object)
    #: The event whose end was dragged, or None for a new one; then its first frame and its end.
    marked = Signal(object, int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.setToolTip(tooltip(_TIP))
        self.setMouseTracking(True)
        self.tracks: Tracks | None = None
        self.span = range(1)
        self.frame = 0
        self.selected: Event | None = None
        #: The stretch that is being marked.
        self.draft: Event | None = None
        self._drag: _Drag | None = None
        self._backdrop = Memo(self._draw_backdrop)

    def show_tracks(self, tracks: Tracks, selected: Event | None) -> None:
        if not self.tracks or tracks.timing is not self.tracks.timing:
            self.span = range(len(tracks.timing))
        self.tracks = tracks
        self.selected = selected
        height = _ACTIVITY_HEIGHT + _EVENTS_HEIGHT
        if tracks.shares is not None:
            height += _SHARES_HEIGHT
        self.setFixedHeight(height)
        self.update()

    def show_frame(self, frame: int) -> None:
        """Move the playhead, and turn the page when it leaves the view."""
        if frame != self.frame and frame not in self.span:
            lead_in = len(self.span) // 10
            self._show(frame - lead_in, len(self.span))
        self.frame = frame
        self.update()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Zoom so that the frame `about`, by default the playhead's, stays where it is."""
        if about is None:
            about = self.frame
        length = max(round(len(self.span) / factor), _FEWEST_FRAMES)
        frames_before = (about - self.span.start) * length / len(self.span)
        self._show(round(about - frames_before), length)

    @property
    def _frame_count(self) -> int:
        return len(self.tracks.timing) if self.tracks else 1

    def _show(self, first: int, length: int) -> None:
        first = max(min(first, self._frame_count - length), 0)
        self.span = range(first, min(first + length, self._frame_count))
        self.update()

    @property
    def events_lane(self) -> QRectF:
        return QRectF(0, _ACTIVITY_HEIGHT, self.width(), _EVENTS_HEIGHT)

    def _frame_at(self, x: float) -> int:
        place = int(x / self.width() * len(self.span))
        return self.span[min(max(place, 0), len(self.span) - 1)]

    def _event_at(self, point: QPointF) -> tuple[Event | None, int | None]:
        """Return the event under a point and, if the point is on one of its ends, the frame at the other."""
        events = (*self.tracks.events, *self.tracks.proposals) if self.tracks else ()
        for event in sorted(events, key=lambda event: (event != self.selected, event.end - event.first)):
            bar = lanes.event_rect(event, self.span, self.events_lane)
            if not bar.adjusted(-_REACH / 2, -1, _REACH / 2, 1).contains(point):
                continue
            if bar.left() + _REACH < point.x() < bar.right() - _REACH:
                return event, None
            if point.x() > bar.center().x():
                return event, event.first
            return event, event.end - 1
        return None, None

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if not event or event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        frame = self._frame_at(point.x())
        if not self.events_lane.contains(point):
            self.sought.emit(frame)
            return
        self.draft = None  # This drops one that was begun by its key.
        under, other_end = self._event_at(point)
        if other_end is None:
            self._drag = _Drag(None, frame, point.x())
        else:
            self._drag = _Drag(under, other_end, point.x())

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        point = event.position()
        frame = self._frame_at(point.x())
        if self._drag and (self.draft or abs(point.x() - self._drag.start_x) > _REACH):
            first, last = sorted((self._drag.anchor, frame))
            self.draft = Event("", first, last + 1)
            self.update()
        elif not self._drag and event.buttons() & Qt.MouseButton.LeftButton:
            self.sought.emit(frame)
        _, other_end = self._event_at(point)
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if other_end is None else Qt.CursorShape.SizeHorCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if not event or not self._drag:
            return
        changed = self._drag.event
        draft = self.draft
        self._drag = None
        self.draft = None
        if draft:
            self.marked.emit(changed, draft.first, draft.end)
        else:
            clicked, _ = self._event_at(event.position())
            self.picked.emit(clicked)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self._show(0, self._frame_count)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event
        across = event.angleDelta().x() / _NOTCH
        down = event.angleDelta().y() / _NOTCH
        if abs(across) > abs(down) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            frames = round((across + down) * _MOVE_A_NOTCH * len(self.span))
            self._show(self.span.start - frames, len(self.span))
        else:
            self.zoom(_ZOOM_A_NOTCH**down, self._frame_at(event.position().x()))

    def _draw_backdrop(self, span: range, *_causes_to_redraw: object) -> QPixmap:
        """Draw all but the playhead, which is all that moves during playback."""
        tracks = self.tracks
        assert tracks
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(colour(Role.Base))
        activity_lane = QRectF(0, 0, self.width(), _ACTIVITY_HEIGHT)
        events_lane = self.events_lane
        shares_lane = QRectF(0, events_lane.bottom(), self.width(), _SHARES_HEIGHT)
        with QPainter(pixmap) as painter:
            painter.fillRect(events_lane, colour(Role.AlternateBase))
            if tracks.activity:
                lanes.paint_activity(painter, activity_lane, span, tracks.activity)
            lanes.paint_times(painter, activity_lane, span, tracks.timing)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not tracks.events:
                painter.setFont(font(10))
                painter.setPen(colour(Role.PlaceholderText))
                painter.drawText(events_lane, Qt.AlignmentFlag.AlignCenter, "Drag here to mark an event")
            lanes.paint_events(painter, events_lane, span, tracks.proposals, tracks.colours, proposed=True)
            lanes.paint_events(painter, events_lane, span, tracks.events, tracks.colours)
            if tracks.shares:
                lanes.paint_shares(painter, shares_lane, span, tracks.shares)
        return pixmap

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if not self.tracks:
            return
        # The shares are arrays, which cannot be compared, so their identity stands for them.
        strip = self.tracks.shares
        shares = (id(strip.shares), strip.colours) if strip else None
        other_tracks = self.tracks._replace(shares=None)
        backdrop = self._backdrop(self.span, other_tracks, shares, self.size(), colour(Role.Base))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, backdrop)
            painter.setPen(pen(colour(Role.Text), 2))
            for marked in filter(None, (self.selected, self.draft)):
                painter.drawRect(lanes.event_rect(marked, self.span, self.events_lane))
            x = lanes.x_of(self.frame + 0.5, self.span, QRectF(self.rect()))
            painter.setPen(pen(_PLAYHEAD, 2))
            painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))
