"""The canvas: a picture with overlays, which zooms and pans."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QResizeEvent

from tileviz.gui.widgets.signals import Signal
from tileviz.render.picture import Picture, Subject
from tileviz.render.shapes import Overlay, onto, paint_each, stroke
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
#: A picture whose longer side is zoomed past these, in pixels, is fitted again.
_SMALLEST_ZOOM = 60
_LARGEST_ZOOM = 30_000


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


class Canvas(pg.GraphicsView):
    """Shows a picture and its overlays, and passes the mouse and the keys to the tool in use."""

    #: The pointer's position in the unit square, or None when it leaves the picture.
    hovered = Signal(object)

    def __init__(self) -> None:
        super().__init__(background=None)
        self.setAccessibleName("Picture")
        self.setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.setCentralItem(self.box)
        self.box.sigRangeChangedManually.connect(self._moved)
        self.picture: Subject | None = None
        self.overlays: Sequence[Overlay] = ()
        self.tool: Tool | None = None
        self._aspect = 1.5
        self._fitted = True
        self._held: Tool | None = None
        self._key_pointer: QPointF | None = None

    def show_picture(
        self, picture: Subject | None, overlays: Sequence[Overlay], tool: Tool | None = None
    ) -> None:
        """Show a picture. The zoom is kept unless its shape differs from the last one's."""
        self.picture = picture
        self.overlays = overlays
        self.tool = tool
        if picture and picture.aspect != self._aspect:
            self._aspect = picture.aspect
            self.fit()
        self.viewport().update()

    def show_frame(self, picture: Picture) -> None:
        """Change the picture under the same overlays, as a video plays."""
        self.show_picture(picture, self.overlays, self.tool)

    def fit(self) -> None:
        """Show the whole picture, and keep doing so as the canvas is resized."""
        self._fitted = True
        self.box.setRange(QRectF(0, 0, self._aspect, 1), padding=0.018)

    def zoom(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))
        self._moved()

    def _moved(self) -> None:
        """Note that the user has zoomed or panned, and bring the picture back if that has lost it."""
        self._fitted = False
        frame = self.frame()
        in_sight = frame.intersects(QRectF(self.rect()))
        usable_size = _SMALLEST_ZOOM < max(frame.width(), frame.height()) < _LARGEST_ZOOM
        if not (in_sight and usable_size):
            self.fit()

    def frame(self) -> QRectF:
        """Return where the picture is, in the widget's pixels."""
        top_left = self.box.mapViewToScene(QPointF(0, 0))
        bottom_right = self.box.mapViewToScene(QPointF(self._aspect, 1))
        return QRectF(top_left, bottom_right)

    def _position_of(self, event: QMouseEvent) -> QPointF:
        """Return where the mouse is, in the picture's unit square."""
        frame = self.frame()
        offset = event.position() - frame.topLeft()
        return QPointF(offset.x() / frame.width(), offset.y() / frame.height())

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.fillRect(exposed, colour(Role.AlternateBase))
        if not self.picture:
            return
        frame = QRectF(self.frame().toRect())  # On whole pixels, so that its edges are sharp.
        self.picture.paint(painter, frame)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_each(self.overlays, painter, frame)
        if self._key_pointer is not None:
            ring = QPainterPath()
            ring.addEllipse(onto(frame).map(self._key_pointer), 7, 7)
            stroke(painter, ring, "#ffd54a" if self._held else "white", 2)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None and self._fitted:  # pyqtgraph also calls this while it is being built.
            self.fit()

    def _use(self, step: Callable[[QPointF], None], event: QMouseEvent) -> None:
        step(self._position_of(event))
        self.viewport().update()

    def _let_go(self) -> Tool:
        """Stop holding the tool that was pressed, and return it."""
        tool = self._held
        assert tool is not None
        self._held = None
        return tool

    def keyPressEvent(self, event: QKeyEvent) -> None:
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
        else:
            event.ignore()
            return
        self._key_pointer = point
        self.hovered.emit(point)
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool and self.picture and event.button() == Qt.MouseButton.LeftButton:
            self._held = self.tool
            self._use(self.tool.press, event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self._position_of(event)
        self._key_pointer = None
        if self._held:
            self._use(self._held.drag, event)
        else:
            self.viewport().setCursor(self.tool.cursor(position) if self.tool else Qt.CursorShape.ArrowCursor)
            super().mouseMoveEvent(event)
        self.hovered.emit(position if _UNIT_SQUARE.contains(position) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            self._use(self._let_go().release, event)
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool:
            self.mousePressEvent(event)
        else:
            self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)
