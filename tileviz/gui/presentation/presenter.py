"""Step through the slides full screen. It only changes the view, and puts that back at the end."""

from collections.abc import Callable
from dataclasses import replace

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View, selecting
from tileviz.engine.tiling.ranking import Ranking
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.presentation.slides import Slide, make_slides, subjects
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.render.style import font

#: The only actions that work during a presentation.
_ALLOWED = ("present", "next", "previous", "quit")


class _Onward(Tool):
    def __init__(self, step: Callable[[int], None]) -> None:
        self._step = step

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def release(self, position: QPointF) -> None:
        self._step(1)


class Presenter(QWidget):
    """It is also the bar with the slide's title."""

    #: It began, or ended.
    toggled = Signal(bool)

    def __init__(self, context: Context, tilings: TilingJobs, video: VideoPanel) -> None:
        super().__init__()
        self._session = context.session
        self._actions = context.actions
        self._tilings = tilings
        self._video = video
        self._before: tuple[View, bool] | None = None
        self._pictures: list[Sample] = []
        self._leaders, self._onward = Memo(Ranking.leaders), _Onward(self.step)
        self.slides: list[Slide] = []
        self.place = 0
        self.title, self._count = plain_label(), plain_label(quiet=True)
        self.title.setFont(font(26, bold=True))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(24, 10, 16, 10)
        layout.addWidget(self.title, 1)
        layout.addWidget(self._count)
        for text, handler in (
            ("Back", lambda: self.step(-1)),
            ("Next", lambda: self.step(1)),
            ("Exit (Esc)", self.stop),
        ):
            button = QToolButton()
            button.setText(text)
            button.setAutoRaise(True)
            button.clicked.connect(handler)
            layout.addWidget(button)
        self.hide()
        self._actions.bind(present=lambda: self.stop() if self.active else self.start())
        self._session.opened.connect(self._end)

    @property
    def active(self) -> bool:
        return self._before is not None

    def start(self) -> None:
        if tool := self._actions.tools.checkedAction():
            tool.setChecked(False)
        self._video.pause()
        document = self._session.document
        self._before = (document.view, self._actions["loop"].isChecked())
        self._pictures = subjects(document)
        self.place = 0
        self._actions["loop"].setChecked(True)
        self.show()
        self.toggled.emit(True)
        self.slides = make_slides(document, self._pictures, True, [])
        self._show()

    def _end(self) -> None:
        if self._before:
            self._actions["loop"].setChecked(self._before[1])
            self._before = None
            self.hide()
            self.toggled.emit(False)

    def stop(self) -> None:
        if before := self._before:
            self._video.player.stop()
            self._end()
            self._session.look(**vars(before[0]))

    def step(self, by: int) -> None:
        """A step past the last slide ends it."""
        if self.place + by >= len(self.slides):
            self.stop()
        else:
            self.place = max(self.place + by, 0)
            self._show()

    def _show(self) -> None:
        assert self._before
        self._video.player.stop()
        slide = self.slides[self.place]
        start = replace(selecting(self._before[0], None), gallery="best", only_class=None, round=None)
        frame = start.frame if slide.view["sample"] == start.sample else 0
        self._session.look(**vars(start) | {"frame": frame} | slide.view)
        if slide.plays:
            self._video.play(frame)

    def follow_results(self) -> None:
        """A slide that was waiting for the ranking gets its tiling."""
        if self.active and self.slides[self.place].view.get("tiling") not in (
            None,
            self._session.document.view.tiling,
        ):
            self._show()

    def decorate(self, scene: Scene, document: Document) -> Scene:
        if not self.active:
            return scene
        jobs = self._tilings
        leaders = self._leaders(jobs.ranking) if jobs.results and jobs.ranking else []
        self.slides = make_slides(document, self._pictures, not jobs.obstacle, leaders)
        self.place = min(self.place, len(self.slides) - 1)
        slide = self.slides[self.place]
        self.title.setText(slide.title)
        self._count.setText(
            "Drawn sample   ·   " * document.dataset.drawn + f"{self.place + 1} of {len(self.slides)}   "
        )
        for name, action in self._actions.items():
            action.setEnabled(name in _ALLOWED)
        self._video.hide()
        result = (
            "The heatmap follows from frame to frame." if slide.plays and scene.analyser else scene.caption
        )
        return replace(
            scene, caption=f"{slide.text} {result * slide.result}".strip(), remedy=None, tool=self._onward
        )
