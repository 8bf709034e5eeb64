"""Step through the slides full screen. It only changes the view, and puts that back at the end."""

from dataclasses import replace

from PyQt6.QtCore import QPointF, Qt, QTimer
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.demo.catalogue import drawing_of
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.presentation.exhibits import CONTROLS, Exhibits, Playhead
from tileviz.gui.presentation.slides import Slide, make_slides, subjects
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.signals import Signal
from tileviz.render.diagrams.splitting import is_on_slider, slider_share
from tileviz.render.style import font

#: A slide that moves takes a step this often.
_TICK_MS = 900


class _Pointer(Tool):
    """This tool drags a slide's slider, and goes on to the next slide at a click anywhere else."""

    def __init__(self, presenter: "Presenter") -> None:
        self._presenter = presenter
        self._is_dragging = False

    def _is_on_slider(self, position: QPointF) -> bool:
        return self._presenter.has_slider and is_on_slider(position.x(), position.y())

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.SizeHorCursor if self._is_on_slider(position) else Qt.CursorShape.ArrowCursor

    def press(self, position: QPointF) -> None:
        self._is_dragging = self._is_on_slider(position)
        self.drag(position)

    def drag(self, position: QPointF) -> None:
        if self._is_dragging:
            self._presenter.hold_slider(slider_share(position.x()))

    def release(self, position: QPointF) -> None:
        if not self._is_dragging:
            self._presenter.step(1)
        self._is_dragging = False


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
        self._playhead = Playhead()
        self._ticker = QTimer(self)
        self._ticker.setInterval(_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self._pointer = _Pointer(self)
        self._open_own = QAction("Open your own pictures", self)
        self._open_own.triggered.connect(self._leave_to_open)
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
        self._playhead = Playhead()
        self._ticker.stop()
        self._session.show_view(view)
        if slide.plays:
            self._video.play(view.frame)

    def _leave_to_open(self) -> None:
        self.stop()
        QTimer.singleShot(0, self._actions["open_folder"].trigger)  # By then it is enabled again.

    @property
    def has_slider(self) -> bool:
        return self.slides[self.place].exhibit in CONTROLS

    def _tick(self) -> None:
        self._playhead = Playhead(ticks=self._playhead.ticks + 1)
        self._session.redraw()

    def hold_slider(self, share: float) -> None:
        """Stop the slider moving by itself, and put it this far along."""
        self._ticker.stop()
        self._playhead = Playhead(held=share)
        self._session.redraw()

    def decorate(self, scene: Scene, document: Document) -> Scene:
        """Return the slide's scene in place of its workspace's, during a presentation."""
        if not self.active:
            return scene
        slide = self._current_slide(document)
        self.title.setText(slide.title)
        count = f"{self.place + 1} of {len(self.slides)}   "
        is_drawing = document.dataset.drawn and not drawing_of(document.dataset).credit
        self._count.setText(f"Drawn sample   ·   {count}" if is_drawing else count)
        self._video.hide()
        if slide.exhibit:
            scene = self._exhibits.scene(slide.exhibit, document, scene, self._playhead)
            caption = scene.caption
            moves_by_itself = self.has_slider and self._playhead.held is None
            if moves_by_itself and scene.picture and not self._ticker.isActive():
                self._ticker.start()
        elif slide.plays and scene.analyser:
            caption = sentences(slide.text, "The heatmap follows from frame to frame.")
        elif slide.captioned:
            caption = sentences(slide.text, scene.caption)
        else:
            caption = slide.text
        offer = self._open_own if slide.exhibit == "papers" else None
        return replace(scene, caption=caption, remedy=offer, tool=self._pointer)

    def _current_slide(self, document: Document) -> Slide:
        """Make the slides anew from the latest results, and return the one on show."""
        self.slides = make_slides(document, self._pictures, rankable=self._exhibits.rankable)
        self.place = min(self.place, len(self.slides) - 1)
        return self.slides[self.place]
