"""The main window. It only puts the panels together and refreshes them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from tileviz.engine.project.document import Document
from tileviz.gui.actions import Actions
from tileviz.gui.analysis import Analysis
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.decompose.workspace import DecomposeWorkspace
from tileviz.gui.evaluate.workspace import EvaluateWorkspace
from tileviz.gui.exporter import Exporter
from tileviz.gui.files.cache_panel import CachePanel
from tileviz.gui.files.opening import Files
from tileviz.gui.labelling.boxes import BoxEditor
from tileviz.gui.labelling.classes import Labelling
from tileviz.gui.library.panel import Library
from tileviz.gui.problems import ProblemsPanel
from tileviz.gui.session import Session
from tileviz.gui.status import StatusBar
from tileviz.gui.tasks import Runner
from tileviz.gui.tilings.workspace import TilingsWorkspace
from tileviz.gui.toolbar import ToolBar
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.welcome import Welcome
from tileviz.gui.widgets.controls import Row
from tileviz.gui.widgets.dialogs import present, tell
from tileviz.gui.workspace import Context, Extent, Workspace

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def _split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Parts with their sizes. The one of size 0 takes the room that is left."""
    splitter = QSplitter(orientation)
    splitter.setHandleWidth(1)
    splitter.setChildrenCollapsible(False)
    for place, (widget, size) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(place, size == 0)
    splitter.setSizes([size or 400 for _, size in parts])
    return splitter


def _stack(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session, self.runner, self.commands = Session(self), Runner(self), Actions(self)
        self.analysis = Analysis(self.runner)
        context = Context(self.session, self.runner, self.analysis, self.commands)
        self.files = Files(self, context)
        self.tilings, self.decompose = (
            TilingsWorkspace(context),
            DecomposeWorkspace(context, lambda: self.tilings.tiling),
        )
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
        self.exporter = Exporter(
            self,
            self.runner,
            self.commands,
            lambda: self.workspace.exports(
                self.session.document, Extent(self.thumbnails.samples, self.video.timeline.span)
            ),
        )
        for workspace in self._workspaces.values():
            for strip in workspace.strips:
                self.stage.add_strip(strip)
            if workspace.beside:
                self.stage.add_beside(workspace.beside)
        self._cache = CachePanel(self, self.runner)
        self._may_close = False
        self.welcome, self.status = Welcome(self.commands), StatusBar(self.runner)
        self.toolbar = ToolBar(
            context, {name: workspace.title for name, workspace in self._workspaces.items()}
        )

        self._controls = _stack(*(workspace.controls for workspace in self._workspaces.values()))
        self._controls.setMinimumWidth(250)
        # Not a stack, which would be as tall as its tallest page.
        self._shelves = Row(*(workspace.shelf for workspace in self._workspaces.values()))
        work = _split(
            _DOWN, (_split(_ACROSS, (self.stage, 0), (self._controls, 260)), 0), (self._shelves, 146)
        )
        self._pages = _stack(self.welcome, _split(_ACROSS, (self.library, 232), (work, 0)))
        self.setCentralWidget(self._pages)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1280, 720)

        self._bind()
        self.session.opened.connect(self._opened)
        self.session.changed.connect(self.refresh)
        self.session.refused.connect(lambda reason: tell(self, reason))
        self.runner.changed.connect(self.refresh)
        self.analysis.picture.changed.connect(self.video.catch_up)
        self.refresh()

    @property
    def workspace(self) -> Workspace:
        return self._workspaces[self.session.document.view.workspace]

    def _bind(self) -> None:
        canvas, look = self.stage.canvas, self.session.look
        self.commands.bind(
            quit=self.close,
            cache=self._cache.inspect,
            undo=self.session.undo,
            redo=self.session.redo,
            problems=lambda: present(
                ProblemsPanel(self, self.analysis.problems, self.session.document.dataset.root)
            ),
            **{f"show_{name}": partial(look, workspace=name) for name in self._workspaces},
            next=lambda: self.workspace.step(1),
            previous=lambda: self.workspace.step(-1),
            next_picture=lambda: self.thumbnails.step(1),
            previous_picture=lambda: self.thumbnails.step(-1),
            zoom_in=lambda: canvas.zoom(1.4),
            zoom_out=lambda: canvas.zoom(1 / 1.4),
            zoom_fit=canvas.fit,
            full_screen=lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen),
        )
        self.commands.tools.triggered.connect(self.refresh)
        self.commands["left_panel"].toggled.connect(self.library.setVisible)
        self.commands["right_panel"].toggled.connect(self._controls.setVisible)

    def _opened(self) -> None:
        self.analysis.clear()
        self._pages.setCurrentIndex(1)
        self.stage.canvas.fit()
        self.stage.canvas.setFocus()

    def refresh(self) -> None:
        """Runs after every change to the document and every result of a job."""
        self.commands.set_open(self.session.is_open)
        self.toolbar.setVisible(self.session.is_open)
        if not self.session.is_open:
            self.welcome.show_opening(self.files.opening.running)
            return
        self.commands["delete"].setEnabled(False)  # Until a tool has something selected.
        document, workspace = self.session.document, self.workspace
        self.analysis.refresh(document)
        self._controls.setCurrentWidget(workspace.controls)
        for other in self._workspaces.values():
            for widget in filter(None, (other.shelf, other.beside)):
                widget.setVisible(other is workspace)
            if other is not workspace:
                other.leave()
        scene = self.boxes.decorate(workspace.refresh(document), document)
        if self.analysis.picture.error:
            scene = replace(
                scene, caption=f"Cannot show {document.sample.id}: {self.analysis.picture.error}."
            )
        self.stage.show_scene(*self.video.decorate(scene, document))
        self.library.show_document(document, workspace.ticked, workspace.ratings)
        self.toolbar.show_document(document)
        self.status.subject.setText(_subject(document))
        self.setWindowTitle(f"{self.session.name}{' (unsaved)' * self.session.unsaved} – tileviz")

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() == Qt.Key.Key_Escape and self.isFullScreen():
            self.commands["full_screen"].trigger()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (paths := _dropped(event)):
            self.files.drop(paths)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and not self._may_close and (self.session.unsaved or self.files.saving.job.running):
            event.ignore()
            self.files.saving.before_leaving(self._close_now)
            return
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
