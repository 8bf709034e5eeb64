"""The canvas: a picture with overlays, which zooms and pans."""

import math
from collections.abc import Callable

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from tileviz.gui.widgets.signals import Signal
from tileviz.render.panes import Drawing
from tileviz.render.picture import Picture, Subject, fitted
from tileviz.render.shapes import onto, stroke
from tileviz.render.style import Role, colour

#: How any tool is used without a mouse, once the canvas has the focus.
POINTER_KEYS = {"Move the pointer": "Shift+arrows", "Hold, then let go": "Enter"}
_DIRECTIONS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
#: How far an arrow key moves the pointer, which starts half a step off the middle, where cuts often lie.
_NUDGE = 1 / 32
_POINTER_START = QPointF(0.5 + _NUDGE / 2, 0.5 + _NUDGE / 2)
_UNIT_SQUARE = QRectF(0, 0, 1, 1)
_MIDDLE = QPointF(0.5, 0.5)
_MARGIN = 8
#: The pointer may move by this many pixels during a click.
_CLICK_SLACK = 4
#: The zoom is 1 where the picture fits. It stops where one of the picture's pixels is `_LARGEST_PIXEL` wide.
_LEAST_ZOOM = 0.5
_ALWAYS_ALLOWED_ZOOM = 8
_LARGEST_PIXEL = 48
#: One notch of a wheel, which is 120 units, zooms by this factor.
_WHEEL_STEP = 1.25


def to_array(position: QPointF) -> np.ndarray:
    """Return a position as the array (x, y)."""
    return np.array([position.x(), position.y()])


class Tool:
    """Something that the left button does on the canvas, instead of panning.

    Positions are in the picture's unit square, and may lie outside it.
    """

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def press(self, position: QPointF) -> None: ...

    def drag(self, position: QPointF) -> None: ...

    def release(self, position: QPointF) -> None: ...

    def draw_pointer(self, position: QPointF, painter: QPainter, rect: QRectF) -> None:
        """Draw whatever follows the pointer, such as the rim of a brush."""


class Canvas(QAbstractScrollArea):
    """Shows a picture under a drawing, and passes the mouse and the keys to the tool in use.

    All of the drawing's panes share one zoom, and show the same part of the picture.
    """

    #: The pointer's position in the unit square, or None when it leaves the picture.
    hovered = Signal(object)
    zoomed = Signal()
    #: The position that was clicked, or entered by the keys, while no tool is in use.
    clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Picture")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._surface = QWidget()
        self._surface.setMouseTracking(True)
        self.setViewport(self._surface)
        self.picture: Subject | None = None
        self.drawing = Drawing()
        self.tool: Tool | None = None
        #: Paints what lies over all the panes, such as the readout, given the frame of the one in use.
        self.paint_on_top: Callable[[QPainter, QRectF], None] | None = None
        self._aspect = 1.5
        self._zoom = 1.0
        #: The point of the unit square that lies in the middle of each pane.
        self._centre = _MIDDLE
        #: The number of the pane that the pointer was last in.
        self._pane = 0
        self._held: Tool | None = None
        self._dragged_from: QPointF | None = None
        self._pressed_at = QPointF()
        self._key_pointer: QPointF | None = None

    def show_picture(self, picture: Subject | None, drawing: Drawing, tool: Tool | None = None) -> None:
        """Show a picture. The zoom is kept unless its shape differs from the last one's."""
        self.picture = picture
        self.drawing = drawing
        self.tool = tool
        if picture and not math.isclose(picture.aspect, self._aspect, rel_tol=0.002):
            self._zoom, self._centre = 1.0, _MIDDLE
        if picture:
            self._aspect = picture.aspect
        self._surface.update()

    def show_frame(self, picture: Picture) -> None:
        """Change the picture under the same drawing, as a video plays."""
        self.show_picture(picture, self.drawing, self.tool)

    def fit(self) -> None:
        """Show the whole picture."""
        self._move(1.0, _MIDDLE)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom as far as the limits allow. The point `about`, by default the middle, stays where it is."""
        fitting_width = self.frame().width() / self._zoom
        pixels = self.picture.width if isinstance(self.picture, Picture) else 0
        most = max(_LARGEST_PIXEL * pixels / fitting_width, _ALWAYS_ALLOWED_ZOOM)
        zoom = min(max(self._zoom * factor, _LEAST_ZOOM), most)
        about = self._centre if about is None else about
        self._move(zoom, about + (self._centre - about) * (self._zoom / zoom))

    def _move(self, zoom: float, centre: QPointF) -> None:
        """The middle of a pane stays on the picture, so that the picture is never lost from sight."""
        self._centre = QPointF(*to_array(centre).clip(0, 1))
        changed = zoom != self._zoom
        self._zoom = zoom
        self._surface.update()
        if changed:
            self.zoomed.emit()

    @property
    def is_close_up(self) -> bool:
        return self._zoom > 1

    def in_view(self) -> tuple[float, float, float, float] | None:
        """Return the left, top, right and bottom of what shows of the unit square, unless all of it does."""
        to_unit_square, _ = onto(self.frame(0)).inverted()
        seen = to_unit_square.mapRect(self.rooms()[0])
        return None if seen.contains(_UNIT_SQUARE) else (seen.left(), seen.top(), seen.right(), seen.bottom())

    def _area(self) -> QRectF:
        margin = _MARGIN if len(self.drawing.panes) > 1 else 0
        return QRectF(self._surface.rect()).adjusted(margin, 0, -margin, -margin)

    def rooms(self) -> list[QRectF]:
        """Return where each pane is, in the widget's pixels."""
        return self.drawing.rooms(self._aspect, self._area())

    def frame(self, pane: int | None = None) -> QRectF:
        """Return where the picture is in a pane, by default the one that the pointer was last in."""
        rooms = self.rooms()
        return self._frame_in(rooms[min(self._pane if pane is None else pane, len(rooms) - 1)])

    def _frame_in(self, room: QRectF) -> QRectF:
        margin = 0 if len(self.drawing.panes) > 1 else min(_MARGIN, room.height() / 4)
        size = fitted(self._aspect, room.adjusted(margin, margin, -margin, -margin)).size() * self._zoom
        offset = QPointF(self._centre.x() * size.width(), self._centre.y() * size.height())
        return QRectF(QRectF(room.center() - offset, size).toRect())  # On whole pixels, for sharp edges.

    def _position_of(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        """Return where the mouse is, in the picture's unit square. A drag stays in its first pane."""
        if not self._held and self._dragged_from is None:
            under = [room.contains(event.position()) for room in self.rooms()]
            self._pane = under.index(True) if any(under) else self._pane
        frame = self.frame()
        offset = event.position() - frame.topLeft()
        return QPointF(offset.x() / max(frame.width(), 1), offset.y() / max(frame.height(), 1))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self._surface) as painter:
            painter.fillRect(self._surface.rect(), colour(Role.AlternateBase))
            if not self.picture:
                return
            self.drawing.paint(self.picture, painter, self._area(), self._frame_in)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._key_pointer is not None:
                ring = QPainterPath()
                ring.addEllipse(onto(self.frame()).map(self._key_pointer), 7, 7)
                stroke(painter, ring, "#ffd54a" if self._held else "white", 2)
            if self.paint_on_top:
                self.paint_on_top(painter, self.frame())

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            self.zoom(_WHEEL_STEP ** (event.angleDelta().y() / 120), self._position_of(event))

    def _use(self, step: Callable[[QPointF], None], event: QMouseEvent) -> None:
        step(self._position_of(event))
        self._surface.update()

    def _let_go(self) -> Tool:
        """Stop holding the tool that was pressed, and return it."""
        tool = self._held
        assert tool is not None
        self._held = None
        return tool

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event
        point = _POINTER_START if self._key_pointer is None else self._key_pointer
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if shifted and event.key() in _DIRECTIONS:
            moved = point + _DIRECTIONS[event.key()] * _NUDGE
            if _UNIT_SQUARE.contains(moved):
                point = moved
            if self._held:
                self._held.drag(point)
        elif entered and self._held:
            self._let_go().release(point)
        elif entered and self.tool:
            self._held = self.tool
            self.tool.press(point)
        elif entered and self._key_pointer is not None:
            self.clicked.emit(point)
        else:
            event.ignore()
            return
        self._key_pointer = point
        self.hovered.emit(point)
        self._surface.update()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event
        position = self._position_of(event)
        if self.tool and self.picture and event.button() == Qt.MouseButton.LeftButton:
            self._held = self.tool
            self._use(self.tool.press, event)
        else:
            self._dragged_from = position
            self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        self._key_pointer = None
        if self._held:
            self._use(self._held.drag, event)
        elif self._dragged_from is not None:
            self._move(self._zoom, self._centre + self._dragged_from - self._position_of(event))
        position = self._position_of(event)
        self._surface.setCursor(self.tool.cursor(position) if self.tool else Qt.CursorShape.ArrowCursor)
        self.hovered.emit(position if _UNIT_SQUARE.contains(position) else None)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        assert event
        pressed = self._dragged_from
        self._dragged_from = None
        has_moved = (event.position() - self._pressed_at).manhattanLength() > _CLICK_SLACK
        if pressed is not None and not has_moved and _UNIT_SQUARE.contains(pressed):
            self.clicked.emit(pressed)
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            position = self._position_of(event)
            self._let_go().release(position)
            self._surface.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if self.tool:
            self.mousePressEvent(event)
        else:
            self.fit()

    def leaveEvent(self, event: QEvent | None) -> None:
        self.hovered.emit(None)

    def redraw(self) -> None:
        self._surface.update()
