"""Step through the slides full screen. It only changes the view, and puts that back at the end."""

from collections.abc import Callable
from dataclasses import replace

from PyQt6.QtCore import QPointF, Qt, QTimer
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.presentation.exhibits import Exhibits
from tileviz.gui.presentation.slides import Slide, make_slides, subjects
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.signals import Signal
from tileviz.render.style import font

#: A slide that moves takes a step this often.
_TICK_MS = 900


class _Onward(Tool):
    """This tool goes on to the next slide at a click on the canvas."""

    def __init__(self, step: Callable[[int], None]) -> None:
        self._step = step

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def release(self, position: QPointF) -> None:
        self._step(1)


class Presenter(QWidget):
    """The presenter runs the presentation, and is also the bar with the slide's title."""

    #: It began, or ended.
    toggled = Signal(bool)

    def __init__(self, context: Context, exhibits: Exhibits, video: VideoPanel) -> None:
        super().__init__()
        self._session = context.session
        self._actions = context.actions
        self._exhibits = exhibits
        self._video = video
        #: During a presentation, the view to go back to.
        self._view_before: View | None = None
        self._looped_before = False
        self._pictures: list[Sample] = []
        self.ticks = 0
        self._ticker = QTimer(self)
        self._ticker.setInterval(_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self._onward = _Onward(self.step)
        self.slides: list[Slide] = []
        self.place = 0
        self._lay_out()
        self.hide()
        self._actions.declare(
            Section.PANELS,
            Command(
                "present",
                "Prese&nt",
                self._start_or_stop,
                keys=("F5",),
                icon="presentation-play",
                order=2,
                while_presenting=True,
            ),
        )
        self._session.opened.connect(self._end)

    def _lay_out(self) -> None:
        self.title = plain_label()
        self.title.setFont(font(26, bold=True))
        self._count = plain_label(quiet=True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(24, 10, 16, 10)
        layout.addWidget(self.title, 1)
        layout.addWidget(self._count)
        handlers = {"Back": lambda: self.step(-1), "Next": lambda: self.step(1), "Exit (Esc)": self.stop}
        for text, handler in handlers.items():
            button = QToolButton()
            button.setText(text)
            button.setAutoRaise(True)
            button.clicked.connect(handler)
            layout.addWidget(button)

    @property
    def active(self) -> bool:
        return self._view_before is not None

    def _start_or_stop(self) -> None:
        if self.active:
            self.stop()
        else:
            self.start()

    def start(self) -> None:
        self._actions.put_tool_away()
        self._video.pause()
        document = self._session.document
        self._view_before = document.view
        self._looped_before = self._actions.is_on("loop")
        self._actions["loop"].setChecked(True)
        self._pictures = subjects(document)
        self.place = 0
        self.show()
        self.toggled.emit(True)
        self.slides = make_slides(document, self._pictures, rankable=True)
        self._show()

    def _end(self) -> None:
        if self.active:
            self._actions["loop"].setChecked(self._looped_before)
            self._view_before = None
            self._ticker.stop()
            self._exhibits.clear()
            self.hide()
            self.toggled.emit(False)

    def stop(self) -> None:
        if view := self._view_before:
            self._video.player.stop()
            self._end()
            self._session.show_view(view)

    def step(self, by: int) -> None:
        """Go on or back. A step past the last slide ends the presentation."""
        if self.place + by >= len(self.slides):
            self.stop()
        else:
            self.place = max(self.place + by, 0)
            self._show()

    def _show(self) -> None:
        assert self._view_before
        self._video.player.stop()
        slide = self.slides[self.place]
        view = slide.view(self._view_before)
        self.ticks = 0
        self._ticker.stop()
        self._session.show_view(view)
        if slide.plays:
            self._video.play(view.frame)

    def _tick(self) -> None:
        self.ticks += 1
        self._session.redraw()

    def decorate(self, scene: Scene, document: Document) -> Scene:
        """Return the slide's scene in place of its workspace's, during a presentation."""
        if not self.active:
            return scene
        slide = self._current_slide(document)
        self.title.setText(slide.title)
        count = f"{self.place + 1} of {len(self.slides)}   "
        self._count.setText(f"Drawn sample   ·   {count}" if document.dataset.drawn else count)
        self._video.hide()
        if slide.exhibit:
            scene = self._exhibits.scene(slide.exhibit, document, scene, self.ticks)
            caption = scene.caption
            if slide.exhibit == "split" and scene.picture and not self._ticker.isActive():
                self._ticker.start()
        elif slide.plays and scene.analyser:
            caption = sentences(slide.text, "The heatmap follows from frame to frame.")
        elif slide.captioned:
            caption = sentences(slide.text, scene.caption)
        else:
            caption = slide.text
        return replace(scene, caption=caption, remedy=None, tool=self._onward)

    def _current_slide(self, document: Document) -> Slide:
        """Make the slides anew from the latest results, and return the one on show."""
        self.slides = make_slides(document, self._pictures, rankable=self._exhibits.rankable)
        self.place = min(self.place, len(self.slides) - 1)
        return self.slides[self.place]
