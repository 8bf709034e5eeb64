"""The main window. It only puts the panels together and refreshes them."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QMainWindow

from tileviz.engine.io.demo.catalogue import drawing_of
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import toggle_star
from tileviz.engine.wording import counted
from tileviz.gui.canvas.channel_bar import ChannelBar
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.figures.making import Figures
from tileviz.gui.files.cache_panel import CachePanel
from tileviz.gui.files.opening import Files
from tileviz.gui.files.summary import Summary
from tileviz.gui.frame.bars import StatusBar, ToolBar
from tileviz.gui.frame.commands import declare_delete, declare_history, declare_zoom, name_history_steps
from tileviz.gui.frame.help import CONTENTS, GLOSSARY, Manual, ShortcutSheet
from tileviz.gui.frame.layout import Panes
from tileviz.gui.frame.preferences import Preferences, preferences_file
from tileviz.gui.frame.problems import CrashReporter, ProblemsPanel
from tileviz.gui.frame.welcome import Welcome
from tileviz.gui.labelling.boxes import BoxEditor
from tileviz.gui.labelling.classes import Labelling
from tileviz.gui.library.panel import Library
from tileviz.gui.machinery.actions import Actions, Command, Situation
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export, Exporter
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.networks import Networks
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.shared_jobs import SharedJobs, learns_heatmaps
from tileviz.gui.machinery.tasks import Runner
from tileviz.gui.presentation.exhibits import Exhibits
from tileviz.gui.presentation.presenter import Presenter
from tileviz.gui.video.panel import VideoPanel
from tileviz.gui.widgets.dialogs import present, tell
from tileviz.gui.widgets.wheel import pass_wheel_on
from tileviz.gui.workspaces.audit.exporting import DatasetExporting
from tileviz.gui.workspaces.audit.workspace import AuditWorkspace
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.decompose.changes import Changes
from tileviz.gui.workspaces.decompose.workspace import DecomposeWorkspace
from tileviz.gui.workspaces.evaluate.workspace import EvaluateWorkspace
from tileviz.gui.workspaces.tilings.workspace import TilingsWorkspace
from tileviz.render.picture import Picture

#: How many slides each key moves on, beside the arrows that have actions.
_SLIDE_KEYS: dict[int, int] = {
    Qt.Key.Key_Space: 1,
    Qt.Key.Key_PageDown: 1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Backspace: -1,
    Qt.Key.Key_PageUp: -1,
    Qt.Key.Key_Up: -1,
}
AnyWorkspace = TypeVar("AnyWorkspace", bound=Workspace)


class MainWindow(QMainWindow):
    """The main window makes the panels, and refreshes them after every change."""

    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.runner = Runner(self)
        self.commands = Actions(self)
        self.shared = SharedJobs(self.runner)
        self.crashes = CrashReporter(self)
        self._may_close = False
        self.networks = Networks(self, self.session, self.runner, preferences_file())
        context = Context(self.session, self.runner, self.shared, self.commands, self.networks)
        self.files = Files(self, context)

        self._workspaces: dict[str, Workspace] = {}
        self.tilings = self._add(TilingsWorkspace(context))
        self.decompose = self._add(DecomposeWorkspace(context, lambda: self.tilings.tiling))
        self.audit = self._add(AuditWorkspace(context, lambda: self.tilings.tiling))
        self.evaluate = self._add(EvaluateWorkspace(context))

        self._make_panels(context)
        self._make_frame(context)
        self._declare_actions()
        self.commands.build_menus()
        self._connect()
        self.refresh()

    def _add(self, workspace: AnyWorkspace) -> AnyWorkspace:
        self._workspaces[workspace.name] = workspace
        return workspace

    def _make_panels(self, context: Context) -> None:
        """Make what all the workspaces share."""
        self.library = Library(context)
        self.classes = self.library.classes
        self.thumbnails = self.library.thumbnails
        self.stage = Stage()
        self.labelling = Labelling(self, context, self.classes, self.thumbnails)
        self.boxes = BoxEditor(context, self.stage, self.labelling.ask_for_class)
        self.video = VideoPanel(context, self.stage, self.labelling.ask_for_class)
        self.channels = ChannelBar(context)
        self.stage.below.insertWidget(0, self.channels)
        self.presenter = Presenter(context, Exhibits(self.tilings, self.decompose, self.audit), self.video)
        self.stage.add_banner(self.presenter)
        self.summary = Summary(self, context)
        self.stage.add_banner(self.summary)
        self.stage.add_banner(self.files.own_project.notice)
        self.changes = Changes(self.session, self.decompose.measuring.project)
        self.exporter = Exporter(self, self.session, self.runner, self.commands, self._exports)
        self.figures = Figures(self, context, self.stage, self.exporter, lambda: self.workspace)
        self._dataset_exporting = DatasetExporting(self, context, self.exporter, self._extent)
        self._cache = CachePanel(self, self.runner)

    def _make_frame(self, context: Context) -> None:
        """Put the panels in their places, between the toolbar and the status bar."""
        workspaces = list(self._workspaces.values())
        self.welcome = Welcome(self.commands, self.runner, self.files)
        self.status = StatusBar(self.runner, [self.changes.notice, self.files.arrivals.notice])
        self.toolbar = ToolBar(context, workspaces)
        self._panes = Panes(self, context, self.welcome, self.library, self.stage, workspaces)
        self.preferences = Preferences(self, context, self._panes.splitters)
        self.setCentralWidget(self._panes)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1280, 720)
        pass_wheel_on(self)

    def _declare_actions(self) -> None:
        actions = self.commands
        declare_history(actions, self.session)
        declare_delete(actions)
        declare_zoom(actions, self.stage.canvas)
        actions.declare(
            Section.UPKEEP,
            Command("problems", "&Problems…", self._show_problems, icon="alert-outline"),
            Command("cache", "&Cache…", self._cache.inspect, needs_data=False),
        )
        actions.declare(
            Section.QUIT,
            Command("quit", "&Quit", self.close, keys=("Ctrl+Q",), needs_data=False, while_presenting=True),
        )
        actions.declare(
            Section.STAR,
            Command(
                "star",
                "&Star this tiling",
                self._toggle_star,
                keys=("S",),
                icon="star-outline",
                short="Star",
                enabled=lambda: self.workspace.starrable is not None,
                checked=lambda: self.workspace.starrable in self.session.document.starred,
            ),
        )
        actions.declare(
            Section.STEPS,
            Command(
                "next",
                "Next tiling or result",
                partial(self._step, 1),
                keys=("Right",),
                order=1,
                while_presenting=True,
            ),
            Command(
                "previous",
                "Previous tiling or result",
                partial(self._step, -1),
                keys=("Left",),
                order=1,
                while_presenting=True,
            ),
        )
        actions.declare(
            Section.PANELS,
            Command(
                "full_screen",
                "Full &screen",
                lambda: self._fill_screen(not self.isFullScreen()),
                keys=("F11", "F"),
                icon="fullscreen",
                order=1,
                needs_data=False,
                starts_checked=False,
            ),
        )
        actions.declare(
            Section.HELP,
            Command("manual", "&Manual", partial(self._show_manual, CONTENTS), needs_data=False),
            Command("glossary", "&Glossary", partial(self._show_manual, GLOSSARY), needs_data=False),
            Command("tour", "Take the &tour", self._start_tour, icon="presentation-play", needs_data=False),
            Command(
                "shortcuts", "&Keyboard shortcuts", self._show_shortcuts, keys=("F1", "?"), needs_data=False
            ),
        )

    def _connect(self) -> None:
        self.session.changed.connect(self.refresh)
        self.session.opened.connect(self._opened)
        self.files.model_chosen = self.decompose.models.open
        self.files.classifier_chosen = self.audit.classifier.choosing.open
        self.session.refused.connect(lambda reason: tell(self, reason))
        self.runner.changed.connect(self.refresh)
        self.runner.crashed.connect(self.crashes.report)
        self.shared.picture.changed.connect(self.video.catch_up)
        self.presenter.toggled.connect(self._presenting)
        self.stage.canvas.zoomed.connect(self._zoomed)
        self.shared.in_view = self.stage.canvas.in_view

    def _zoomed(self) -> None:
        if self.shared.close_up != self.stage.canvas.is_close_up:
            self.shared.close_up = self.stage.canvas.is_close_up
            self.refresh()

    def _extent(self) -> Extent:
        selected = self.thumbnails.selected()
        several = len(selected) > 1
        return Extent(selected if several else self.thumbnails.samples, self.video.timeline.span, several)

    def _exports(self) -> list[Export]:
        return self.workspace.exports(self.session.document, self._extent())

    def _show_problems(self) -> None:
        present(ProblemsPanel(self, self.shared.problems, self.session.document.dataset.root))

    def _show_manual(self, page: str) -> None:
        manual = self.findChild(Manual) or Manual(self)
        manual.show_page(page)

    def _show_shortcuts(self) -> None:
        present(ShortcutSheet(self, self.commands))

    def _start_tour(self) -> None:
        self.files.open_demo(then=self.presenter.start)

    def _toggle_star(self) -> None:
        self.session.attempt("Star", toggle_star, self.workspace.starrable)

    @property
    def workspace(self) -> Workspace:
        return self._workspaces[self.session.document.view.workspace]

    def _step(self, by: int) -> None:
        if self.presenter.active:
            self.presenter.step(by)
        else:
            self.workspace.step(by)

    def _fill_screen(self, on: bool) -> None:
        if on:
            self.setWindowState(self.windowState() | Qt.WindowState.WindowFullScreen)
        else:
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

    def _presenting(self, on: bool) -> None:
        for bar in filter(None, (self.menuBar(), self.status)):
            bar.setVisible(not on)
        self.stage.enlarge_caption(on)
        self._fill_screen(on or self.commands["full_screen"].isChecked())
        self.stage.canvas.fit()
        self.stage.canvas.setFocus()

    def _opened(self) -> None:
        self.runner.draw_first()
        self.shared.clear()
        self._panes.leave_welcome()
        self.stage.canvas.fit()
        self.stage.canvas.setFocus()

    def refresh(self) -> None:
        """Bring the whole window up to date. This runs after every change and every result of a job."""
        presenting = self.presenter.active
        self.toolbar.setVisible(self.session.is_open and not presenting)
        if not self.session.is_open:
            self.welcome.refresh()
            self.commands.apply_conditions(Situation(None, presenting))
            return
        document = self.session.document
        scene, picture = self._decorated(self._refresh_workspace(document), document)
        self._refresh_frame(document)
        self.commands.apply_conditions(Situation(self.workspace.name, presenting, document.is_visiting))
        # This comes last, since a change to an action resets the text on the scene's button for it.
        self.stage.show_scene(scene, picture)

    def _refresh_workspace(self, document: Document) -> Scene:
        workspace = self.workspace
        self.shared.refresh(document)
        self.commands.keep_tools_of(workspace.name)
        self._panes.show_workspace(workspace, presenting=self.presenter.active)
        if workspace is self.decompose and learns_heatmaps(document) and not self.presenter.active:
            self.networks.offer_default()
        if self.presenter.active and workspace is self.tilings:
            # So that the heatmaps are ready when their slides come.
            self.decompose.jobs.request(document, moving=False, playing=True)
        return workspace.refresh(document)

    def _decorated(self, scene: Scene, document: Document) -> tuple[Scene, Picture | None]:
        """Add the boxes, the video and the slide to a workspace's scene, and return it with its picture."""
        scene = self.boxes.decorate(scene, document)
        if error := self.shared.picture.error:
            scene = replace(scene, caption=f"Cannot show {document.sample.name}: {error}.")
        if note := self.shared.missing_note:
            scene = replace(scene, caption=note, remedy=self.commands["missing"])
        scene, picture = self.video.decorate(scene, document)
        self.channels.show_sample(document.sample, wanted=not self.presenter.active)
        scene = self.channels.decorate(scene, document.sample)
        return self.presenter.decorate(scene, document), picture

    def _refresh_frame(self, document: Document) -> None:
        workspace = self.workspace
        self.library.show_document(document, workspace.ticked, workspace.ratings, workspace.measures)
        self.toolbar.show_document(document)
        self.summary.refresh(presenting=self.presenter.active)
        self.files.own_project.refresh(presenting=self.presenter.active)
        self.changes.show_document(document)
        self.status.subject.setText(_describe_sample(document))
        self._show_saving_state()

    def _show_saving_state(self) -> None:
        assert self.session.history
        name_history_steps(self.commands, self.session.history)
        name = self.session.name
        if self.session.unsaved:
            name += " (unsaved)"
        self.setWindowTitle(f"{name} – tileviz")

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event is None:
            return
        if self.presenter.active and event.key() in _SLIDE_KEYS:
            self.presenter.step(_SLIDE_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Escape:
            self._escape()

    def _escape(self) -> None:
        """Leave one thing at a time: the presentation, then a tool, then the full screen."""
        if self.presenter.active:
            self.presenter.stop()
        elif tool := self.commands.tool:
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
        work_at_stake = self.session.unsaved or self.files.saving.job.running or self.exporter.job.running
        if event and work_at_stake and not self._may_close:
            event.ignore()
            self.exporter.before_quitting(lambda: self.files.saving.before_leaving(self._close_now))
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
    urls = data.urls() if data else []
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]


def _describe_sample(document: Document) -> str:
    sample = document.sample
    parts = [sample.name, f"{sample.width}×{sample.height}", ", ".join(sample.all_classes) or "no label"]
    if sample.frames:
        parts.insert(2, f"video of {counted(sample.frames, 'frame')}")
    if document.dataset.drawn:
        parts.insert(0, drawing_of(document.dataset).origin)
    return "   ·   ".join(parts)
