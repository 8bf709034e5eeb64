"""The middle of the window: the canvas, its legend and the caption."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QFontMetricsF, QPainter
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Canvas
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.render.picture import Picture
from tileviz.render.shapes import INK, faded
from tileviz.render.style import font


class Stage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._scene = Scene("")
        self._pointer: QPointF | None = None
        self.canvas = Canvas()
        self.canvas.hovered.connect(self._hover)
        self.caption = plain_label(wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.remedy = QToolButton()
        self.remedy.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.remedy.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        line = QHBoxLayout()
        line.addWidget(self.caption, 1)
        line.addWidget(self.remedy)
        self.below = QVBoxLayout()
        self.enlarge_caption(False)
        self.below.setSpacing(2)
        self.legend = LegendBar()
        self.below.addWidget(self.legend)
        self.below.addLayout(line)
        layout = self._layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self._middle = QHBoxLayout()
        self._middle.addWidget(self.canvas, 3)
        layout.addLayout(self._middle, 1)
        layout.addLayout(self.below)

    def add_strip(self, strip: QWidget) -> None:
        self._layout.insertWidget(0, strip)

    def add_beside(self, widget: QWidget) -> None:
        self._middle.insertWidget(0, widget, 7)

    def enlarge_caption(self, large: bool) -> None:
        """For a projector."""
        self.caption.setFont(font(20) if large else self.font())
        self.caption.setMinimumHeight(2 * self.caption.fontMetrics().lineSpacing())
        self.below.setContentsMargins(*((24, 10) if large else (12, 5)) * 2)

    def show_scene(self, scene: Scene, picture: Picture | None) -> None:
        self._scene = scene
        self.canvas.show_picture(scene.picture or picture, [*scene.overlays, self._paint_readout], scene.tool)
        self.caption.setText(scene.caption)
        self.canvas.setAccessibleDescription(scene.caption)
        self.legend.show_legend(scene.legend)
        if scene.remedy is not self.remedy.defaultAction():
            for action in self.remedy.actions():
                self.remedy.removeAction(action)
            self.remedy.setDefaultAction(scene.remedy)
        if scene.remedy:
            self.remedy.setText(scene.remedy.text())
        self.remedy.setVisible(scene.remedy is not None)

    @property
    def readout(self) -> str:
        if self._pointer is None or self._scene.readout is None:
            return ""
        return self._scene.readout(self._pointer.x(), self._pointer.y())

    def _hover(self, position: QPointF | None) -> None:
        self._pointer = position
        if self._scene.readout:
            self.canvas.viewport().update()

    def _paint_readout(self, painter: QPainter, frame: QRectF) -> None:
        if self._pointer is None or not (text := self.readout):
            return
        painter.setFont(font(12))
        x = frame.left() + self._pointer.x() * frame.width()
        y = frame.top() + self._pointer.y() * frame.height()
        note = QRectF(QPointF(x + 24, y + 22), QFontMetricsF(painter.font()).size(0, text))
        if note.right() + 10 > self.canvas.width():
            note.moveRight(x - 18)
        note.moveBottom(min(note.bottom(), self.canvas.height() - 8))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(INK, 0.88))
        painter.drawRoundedRect(note.adjusted(-8, -5, 8, 5), 5, 5)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(note, Qt.TextFlag.TextDontClip, text)
