"""The middle of the window: the canvas, its legend and the caption."""

from PyQt6.QtCore import QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QAction, QFontMetricsF, QPainter
from PyQt6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Canvas
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.note import Note
from tileviz.render.picture import Picture
from tileviz.render.shapes import INK, faded, onto
from tileviz.render.style import font

#: The caption has room for this many lines under a legend.
_CAPTION_LINES = 3
#: The canvas gives way down to this height, so that a timeline and those lines fit such a screen.
_LEAST_CANVAS = 48
#: How the width is shared between the canvas and what stands beside it.
_CANVAS_STRETCH = 4
_BESIDE_STRETCH = 16
_READOUT_FLAGS = Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip


def _beside(pointer: QPointF, size: QSizeF, room: QRectF) -> QRectF:
    """Return a note's place within the room: right of the pointer and below it, or on the other sides."""
    note = QRectF(pointer + QPointF(24, 22), size)
    if note.right() > room.right():
        note.moveRight(pointer.x() - 18)
    if note.bottom() > room.bottom():
        note.moveBottom(pointer.y() - 14)
    note.moveTo(max(note.left(), room.left()), max(note.top(), room.top()))
    return note


class Stage(QWidget):
    """Shows a scene: its picture and overlays on the canvas, above its legend, caption and remedy.

    Those share a footer of fixed height with the tools' bars, so the picture stays put as they come and go.
    """

    def __init__(self) -> None:
        super().__init__()
        self.scene = Scene("")
        self._pointer: QPointF | None = None
        self.canvas = Canvas()
        self.canvas.setMinimumHeight(_LEAST_CANVAS)
        self.canvas.hovered.connect(self._hover)
        self.canvas.clicked.connect(self._pick)
        self.canvas.paint_on_top = self._paint_readout
        self.caption = Note(lines=1)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.caption.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.remedy = QToolButton()
        self.remedy.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.remedy.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.legend = LegendBar()
        self._strips: list[QWidget] = []
        self._lay_out()
        self.enlarge_caption(False)

    def _lay_out(self) -> None:
        self._middle = QHBoxLayout()
        self._middle.addWidget(self.canvas, stretch=_CANVAS_STRETCH)
        self._bar = QGridLayout()
        self._bar.addWidget(self.legend, 0, 0)
        caption_line = QHBoxLayout()
        caption_line.setSpacing(10)
        caption_line.addWidget(self.caption, stretch=1)
        caption_line.addWidget(self.remedy, alignment=Qt.AlignmentFlag.AlignVCenter)
        self._footer = QWidget()
        footer = QVBoxLayout(self._footer)
        footer.setContentsMargins(0, 0, 0, 0)
        footer.setSpacing(0)
        footer.addLayout(self._bar)
        footer.addLayout(caption_line, stretch=1)
        self.below = QVBoxLayout()
        self.below.setSpacing(2)
        self.below.addWidget(self._footer)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addLayout(self._middle, stretch=1)
        self._layout.addLayout(self.below)

    def add_banner(self, banner: QWidget) -> None:
        """Put a line above the canvas. It takes room, so it must not come and go during work."""
        self._layout.insertWidget(0, banner)

    def add_strip(self, strip: QWidget) -> None:
        """Add a tool's bar, which takes the legend's place while it shows."""
        self._strips.append(strip)
        self._bar.addWidget(strip, 0, 0)

    def add_beside(self, widget: QWidget) -> None:
        """Put a widget to the left of the canvas, where it takes most of the width, or its own stretch."""
        self._middle.insertWidget(0, widget, widget.sizePolicy().horizontalStretch() or _BESIDE_STRETCH)

    def enlarge_caption(self, large: bool) -> None:
        """Make the caption large enough for a projector, or give it its usual size."""
        if large:
            self.caption.setFont(font(20))
            self.below.setContentsMargins(24, 10, 24, 10)
        else:
            self.caption.setFont(self.font())
            self.below.setContentsMargins(12, 4, 12, 2)
        self.remedy.setFont(self.caption.font())
        line = self.caption.fontMetrics().lineSpacing()
        self._footer.setFixedHeight(self.legend.height() + _CAPTION_LINES * line)

    def show_scene(self, scene: Scene, picture: Picture | None) -> None:
        """Show a scene over `picture`, unless it brings a picture of its own."""
        self.scene = scene
        overlays = [*scene.overlays, *scene.marks, *scene.aids, self._paint_pointer]
        self.canvas.show_picture(
            scene.picture or picture, scene.drawing._replace(overlays=overlays), scene.tool
        )
        self.caption.setText(scene.caption)
        self.canvas.setAccessibleDescription(scene.caption)
        has_strip = not all(strip.isHidden() for strip in self._strips)
        self.legend.show_legend(None if has_strip else scene.legend)
        self._offer(scene.remedy)

    def _offer(self, remedy: QAction | None) -> None:
        if remedy is not self.remedy.defaultAction():
            for action in self.remedy.actions():
                self.remedy.removeAction(action)
            self.remedy.setDefaultAction(remedy)
        if remedy:
            self.remedy.setText(remedy.text())
        self.remedy.setVisible(remedy is not None)

    @property
    def readout(self) -> str:
        """What the scene says of the place under the pointer."""
        if self._pointer is None or self.scene.readout is None:
            return ""
        return self.scene.readout(self._pointer.x(), self._pointer.y())

    def _hover(self, position: QPointF | None) -> None:
        self._pointer = position
        if self.scene.readout or self.scene.tool:
            self.canvas.redraw()

    def _pick(self, position: QPointF) -> None:
        if self.scene.pick:
            self.scene.pick(position.x(), position.y())

    def _paint_pointer(self, painter: QPainter, frame: QRectF) -> None:
        if self._pointer is not None and self.scene.tool:
            self.scene.tool.draw_pointer(self._pointer, painter, frame)

    def _paint_readout(self, painter: QPainter, frame: QRectF) -> None:
        text = self.readout
        if self._pointer is None or not text:
            return
        painter.setFont(font(12))
        room = QRectF(self.canvas.rect()).adjusted(10, 8, -10, -8)
        size = QFontMetricsF(painter.font()).boundingRect(room, _READOUT_FLAGS, text).size()
        note = _beside(onto(frame).map(self._pointer), size, room)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(INK, 0.88))
        painter.drawRoundedRect(note.adjusted(-8, -5, 8, 5), 5, 5)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(note.adjusted(0, 0, 1, 0), _READOUT_FLAGS, text)
