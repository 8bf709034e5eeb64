"""The canvas: a picture with overlays, which zooms and pans."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QResizeEvent

from tileviz.gui.widgets.signals import Signal
from tileviz.render.panels import Panels
from tileviz.render.picture import Picture
from tileviz.render.shapes import Overlay, onto, paint_each, stroke
from tileviz.render.style import Role, colour

#: How any tool is used without a mouse, once the canvas has the focus.
POINTER_KEYS = {"Move the pointer": "Shift+arrows", "Hold, then let go": "Enter"}
_NUDGES: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
_NUDGE = 1 / 32


def to_array(position: QPointF) -> np.ndarray:
    return np.array([position.x(), position.y()])


class Tool:
    """Takes the left button from panning. Positions are in the unit square, and may lie outside it."""

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def press(self, position: QPointF) -> None: ...

    def drag(self, position: QPointF) -> None: ...

    def release(self, position: QPointF) -> None: ...


class Canvas(pg.GraphicsView):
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
        self.picture: Picture | Panels | None = None
        self.overlays: Sequence[Overlay] = ()
        self.tool: Tool | None = None
        self._aspect = 1.5
        self._fitted = True
        self._held: Tool | None = None
        self._key_pointer: QPointF | None = None

    def show_picture(
        self, picture: Picture | Panels | None, overlays: Sequence[Overlay], tool: Tool | None = None
    ) -> None:
        self.picture, self.overlays, self.tool = picture, overlays, tool
        if picture and picture.aspect != self._aspect:
            self._aspect = picture.aspect
            self.fit()
        self.viewport().update()

    def show_frame(self, picture: Picture) -> None:
        self.show_picture(picture, self.overlays, self.tool)

    def fit(self) -> None:
        self._fitted = True
        self.box.setRange(QRectF(0, 0, self._aspect, 1), padding=0.018)

    def zoom(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))
        self._moved()

    def _moved(self) -> None:
        self._fitted = False
        frame = self.frame()
        if not frame.intersects(QRectF(self.rect())) or not 60 < max(frame.width(), frame.height()) < 30_000:
            self.fit()

    def frame(self) -> QRectF:
        """Where the picture is, in the widget's pixels."""
        return QRectF(
            self.box.mapViewToScene(QPointF(0, 0)), self.box.mapViewToScene(QPointF(self._aspect, 1))
        )

    def _unit(self, event: QMouseEvent) -> QPointF:
        frame = self.frame()
        offset = event.position() - frame.topLeft()
        return QPointF(offset.x() / frame.width(), offset.y() / frame.height())

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.fillRect(exposed, colour(Role.AlternateBase))
        if self.picture:
            frame = QRectF(self.frame().toRect())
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
        step(self._unit(event))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        point = (
            QPointF(0.5 + _NUDGE / 2, 0.5 + _NUDGE / 2) if self._key_pointer is None else self._key_pointer
        )
        if event.key() in _NUDGES and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            moved = point + _NUDGES[event.key()] * _NUDGE
            point = moved if QRectF(0, 0, 1, 1).contains(moved) else point
            if self._held:
                self._held.drag(point)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (tool := self._held or self.tool):
            step, self._held = (tool.release, None) if self._held else (tool.press, tool)
            step(point)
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
        position, self._key_pointer = self._unit(event), None
        if self._held:
            self._use(self._held.drag, event)
        else:
            self.viewport().setCursor(self.tool.cursor(position) if self.tool else Qt.CursorShape.ArrowCursor)
            super().mouseMoveEvent(event)
        self.hovered.emit(position if QRectF(0, 0, 1, 1).contains(position) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            tool, self._held = self._held, None
            self._use(tool.release, event)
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
