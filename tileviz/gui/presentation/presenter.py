"""Step through the slides full screen. It only changes the view, and puts that back at the end."""

from collections.abc import Callable
from dataclasses import replace

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View
from tileviz.engine.tiling.ranking import Ranking
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.presentation.slides import Slide, make_slides, subjects
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.render.style import font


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

    def __init__(self, context: Context, tilings: TilingJobs, video: VideoPanel) -> None:
        super().__init__()
        self._session = context.session
        self._actions = context.actions
        self._tilings = tilings
        self._video = video
        #: During a presentation, the view to go back to.
        self._view_before: View | None = None
        self._looped_before = False
        self._pictures: list[Sample] = []
        self._leaders = Memo(Ranking.leaders)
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
        self.slides = make_slides(document, self._pictures, rankable=True, leaders=[])
        self._show()

    def _end(self) -> None:
        if self.active:
            self._actions["loop"].setChecked(self._looped_before)
            self._view_before = None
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
        self._session.show_view(view)
        if slide.plays:
            self._video.play(view.frame)

    def follow_results(self) -> None:
        """Give a slide that was waiting for the ranking its tiling."""
        if not self.active:
            return
        wanted = self.slides[self.place].tiling
        if wanted is not None and wanted != self._session.document.view.tilings.selected:
            self._show()

    def decorate(self, scene: Scene, document: Document) -> Scene:
        """Return the scene with the slide's text as its caption, during a presentation."""
        if not self.active:
            return scene
        slide = self._current_slide(document)
        self.title.setText(slide.title)
        count = f"{self.place + 1} of {len(self.slides)}   "
        self._count.setText(f"Drawn sample   ·   {count}" if document.dataset.drawn else count)
        self._video.hide()
        if slide.plays and scene.analyser:
            caption = sentences(slide.text, "The heatmap follows from frame to frame.")
        elif slide.captioned:
            caption = sentences(slide.text, scene.caption)
        else:
            caption = slide.text
        return replace(scene, caption=caption, remedy=None, tool=self._onward)

    def _current_slide(self, document: Document) -> Slide:
        """Make the slides anew from the latest results, and return the one on show."""
        jobs = self._tilings
        # Until the words are ready, the ranking is only a list of the tilings, which have no fitness.
        is_ranked = jobs.ranking is not None and jobs.ranking.tilings.scored
        leaders = self._leaders(jobs.ranking) if is_ranked else []
        self.slides = make_slides(document, self._pictures, not jobs.obstacle, leaders)
        self.place = min(self.place, len(self.slides) - 1)
        return self.slides[self.place]
