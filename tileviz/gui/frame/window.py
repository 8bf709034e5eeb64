"""The main window. It only puts the panels together and refreshes them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QMainWindow

from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import toggle_star
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.files.cache_panel import CachePanel
from tileviz.gui.files.opening import Files
from tileviz.gui.frame.crashes import CrashReporter
from tileviz.gui.frame.layout import Panes
from tileviz.gui.frame.preferences import Preferences
from tileviz.gui.frame.problems import ProblemsPanel
from tileviz.gui.frame.shortcuts import ShortcutSheet
from tileviz.gui.frame.status import StatusBar
from tileviz.gui.frame.toolbar import ToolBar
from tileviz.gui.frame.welcome import Welcome
from tileviz.gui.labelling.boxes import BoxEditor
from tileviz.gui.labelling.classes import Labelling
from tileviz.gui.library.panel import Library
from tileviz.gui.machinery.actions import Actions
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Exporter
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.shared_jobs import SharedJobs
from tileviz.gui.machinery.tasks import Runner
from tileviz.gui.presentation.presenter import Presenter
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.widgets.dialogs import present, tell
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.decompose.workspace import DecomposeWorkspace
from tileviz.gui.workspaces.evaluate.workspace import EvaluateWorkspace
from tileviz.gui.workspaces.tilings.workspace import TilingsWorkspace

_SLIDE_KEYS: dict[int, int] = {
    **dict.fromkeys((Qt.Key.Key_Space, Qt.Key.Key_PageDown, Qt.Key.Key_Down), 1),
    **dict.fromkeys((Qt.Key.Key_Backspace, Qt.Key.Key_PageUp, Qt.Key.Key_Up), -1),
}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session, self.runner, self.commands = Session(self), Runner(self), Actions(self)
        self.analysis, self.crashes = SharedJobs(self.runner), CrashReporter(self)
        context = Context(self.session, self.runner, self.analysis, self.commands)
        self.files, self._cache = Files(self, context), CachePanel(self, self.runner)
        self.tilings = TilingsWorkspace(context)
        self.decompose = DecomposeWorkspace(context, lambda: self.tilings.tiling)
        self.evaluate = EvaluateWorkspace(context)
        self._workspaces: dict[str, Workspace] = {
            "tilings": self.tilings,
            "decompose": self.decompose,
            "evaluate": self.evaluate,
        }
        self.library, self.stage = Library(context), Stage()
        self.classes, self.thumbnails = self.library.classes, self.library.thumbnails
        self.labelling = Labelling(self, context, self.classes, self.thumbnails)
        self.boxes = BoxEditor(context, self.stage, self.labelling.ask_for_class)
        self.video = VideoPanel(context, self.stage, self.labelling.ask_for_class)
        self.presenter = Presenter(context, self.tilings.jobs, self.video)
        self.stage.add_strip(self.presenter)
        self.exporter = Exporter(
            self,
            self.runner,
            self.commands,
            lambda: self.workspace.exports(
                self.session.document, Extent(self.thumbnails.samples, self.video.timeline.span)
            ),
        )
        self.welcome, self.status = Welcome(self.commands), StatusBar(self.runner)
        self.toolbar = ToolBar(context, {name: each.title for name, each in self._workspaces.items()})
        self._panes = Panes(self.welcome, self.library, self.stage, list(self._workspaces.values()))
        self.preferences = Preferences(self, context, self._panes.splitters)
        self._may_close = False
        self.setCentralWidget(self._panes)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1280, 720)
        self._bind()
        self.refresh()

    @property
    def workspace(self) -> Workspace:
        return self._workspaces[self.session.document.view.workspace]

    def _bind(self) -> None:
        canvas, session = self.stage.canvas, self.session
        self.commands.bind(
            quit=self.close,
            cache=self._cache.inspect,
            undo=session.undo,
            redo=session.redo,
            star=lambda: session.attempt("Star", toggle_star, self.workspace.starrable),
            problems=lambda: present(
                ProblemsPanel(self, self.analysis.problems, session.document.dataset.root)
            ),
            shortcuts=lambda: present(ShortcutSheet(self)),
            tour=lambda: self.files.open_demo(self.presenter.start),
            **{f"show_{name}": partial(session.look, workspace=name) for name in self._workspaces},
            next=lambda: self._step(1),
            previous=lambda: self._step(-1),
            next_picture=lambda: self.thumbnails.step(1),
            previous_picture=lambda: self.thumbnails.step(-1),
            zoom_in=lambda: canvas.zoom(1.4),
            zoom_out=lambda: canvas.zoom(1 / 1.4),
            zoom_fit=canvas.fit,
            left_panel=self.refresh,
            right_panel=self.refresh,
            full_screen=lambda: self._fill_screen(not self.isFullScreen()),
        )
        for changed in (self.commands.tools.triggered, session.changed, self.runner.changed):
            changed.connect(self.refresh)
        session.opened.connect(self._opened)
        session.refused.connect(lambda reason: tell(self, reason))
        self.runner.changed.connect(self.presenter.follow_results)
        self.runner.crashed.connect(self.crashes.report)
        self.analysis.picture.changed.connect(self.video.catch_up)
        self.presenter.toggled.connect(self._presenting)

    def _step(self, by: int) -> None:
        (self.presenter if self.presenter.active else self.workspace).step(by)

    def _fill_screen(self, on: bool) -> None:
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if on else self.windowState() & ~full)

    def _presenting(self, on: bool) -> None:
        for bar in filter(None, (self.menuBar(), self.status)):
            bar.setVisible(not on)
        self.stage.enlarge_caption(on)
        self._fill_screen(on or self.commands["full_screen"].isChecked())
        self.stage.canvas.fit()
        self.stage.canvas.setFocus()

    def _opened(self) -> None:
        self.runner.draw_first()
        self.analysis.clear()
        self._panes.setCurrentIndex(1)
        self.stage.canvas.fit()
        self.stage.canvas.setFocus()

    def refresh(self) -> None:
        """Runs after every change to the document and every result of a job."""
        commands, working = self.commands, not self.presenter.active
        commands.set_open(self.session.is_open)
        self.toolbar.setVisible(self.session.is_open and working)
        if not self.session.is_open:
            self.welcome.show_opening(self.files.opening.running)
            return
        commands["delete"].setEnabled(False)  # Until a tool has something selected.
        document, workspace = self.session.document, self.workspace
        self.analysis.refresh(document)
        sides = (working and commands[name].isChecked() for name in ("left_panel", "right_panel"))
        self._panes.show_workspace(workspace, next(sides), next(sides), working)
        for other in self._workspaces.values():
            if other is not workspace:
                other.leave()
        # So that the heatmaps are ready when their slides come.
        if not working and workspace is self.tilings:
            self.decompose.jobs.request(document, moving=False, playing=True)
        scene = self.boxes.decorate(workspace.refresh(document), document)
        if self.analysis.picture.error:
            scene = replace(
                scene, caption=f"Cannot show {document.sample.id}: {self.analysis.picture.error}."
            )
        commands["star"].setEnabled(workspace.starrable is not None)
        commands["star"].setChecked(workspace.starrable in document.starred)
        self.library.show_document(document, workspace.ticked, workspace.ratings)
        self.toolbar.show_document(document)
        scene, picture = self.video.decorate(scene, document)
        self.stage.show_scene(self.presenter.decorate(scene, document), picture)
        self.status.subject.setText(_subject(document))
        self.setWindowTitle(f"{self.session.name}{' (unsaved)' * self.session.unsaved} – tileviz")

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        key = event.key() if event else 0
        if self.presenter.active and key in _SLIDE_KEYS:
            self.presenter.step(_SLIDE_KEYS[key])
        elif key == Qt.Key.Key_Escape:  # It leaves one thing at a time.
            if self.presenter.active:
                self.presenter.stop()
            elif tool := self.commands.tools.checkedAction():
                tool.trigger()
            elif self.isFullScreen():
                self.commands["full_screen"].trigger()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (paths := _dropped(event)):
            self.files.drop(paths)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.presenter.stop()
        if event and not self._may_close and (self.session.unsaved or self.files.saving.job.running):
            event.ignore()
            self.files.saving.before_leaving(self._close_now)
            return
        self.preferences.save_layout()
        self.hide()
        self.video.player.stop()
        self.runner.close()
        self.files.recovery.close()

    def _close_now(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self.close)  # After the question's dialog has gone.


def _dropped(event: QDropEvent) -> list[Path]:
    data = event.mimeData()
    return [Path(url.toLocalFile()) for url in (data.urls() if data else ()) if url.isLocalFile()]


def _subject(document: Document) -> str:
    sample = document.sample
    drawn = "Drawn sample, not real data" if document.dataset.drawn else ""
    parts = [drawn, sample.id, f"{sample.width}×{sample.height}", ", ".join(sample.all_classes) or "no label"]
    return "   ·   ".join(filter(None, parts))
