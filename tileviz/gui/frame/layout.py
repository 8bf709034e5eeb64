"""Where the panels go in the window."""

from collections.abc import Sequence

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWIDGETSIZE_MAX, QSplitter, QStackedWidget, QWidget

from tileviz.gui.canvas.stage import Stage
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.panels import Row
from tileviz.gui.workspaces.base import Workspace

#: A part of this size takes the room that the others leave. It starts with `_FIRST_ROOM` pixels.
_REST = 0
_FIRST_ROOM = 400


def _split(splitter: QSplitter, sizes: dict[QWidget, int]) -> None:
    """Fill a splitter with these widgets, each with its size in pixels."""
    splitter.setHandleWidth(1)
    splitter.setChildrenCollapsible(False)
    for place, (widget, size) in enumerate(sizes.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(place, 1 if size == _REST else 0)
    splitter.setSizes([_FIRST_ROOM if size == _REST else size for size in sizes.values()])


def _reveal(workspace: Workspace, shown: bool) -> None:
    for panel in workspace.bottom_panels:
        panel.setVisible(shown and panel is workspace.bottom_panel)
    if workspace.beside:
        workspace.beside.setVisible(shown and workspace.shows_beside)


class Panes(QStackedWidget):
    """The panes show the welcome page until data is open, and then the stage and its panels."""

    def __init__(
        self,
        window: QWidget,
        context: Context,
        welcome: QWidget,
        library: QSplitter,
        stage: Stage,
        workspaces: Sequence[Workspace],
    ) -> None:
        super().__init__(window)
        self._actions = context.actions
        self._library = library
        self._workspaces = workspaces
        self._controls = QStackedWidget()
        self._controls.setMinimumWidth(250)
        for workspace in workspaces:
            self._place(workspace, stage)
        # This is no stack, which would be as tall as its tallest page.
        self._bottom_panels = Row(*(panel for workspace in workspaces for panel in workspace.bottom_panels))
        #: The heights of the stage and the bottom panel, from before that was limited.
        self._unlimited: list[int] = []

        # The splitters are nested before they are filled, since Qt restyles all that gets a new parent.
        self._whole = QSplitter(Qt.Orientation.Horizontal)
        work = QSplitter(Qt.Orientation.Vertical)
        upper = QSplitter(Qt.Orientation.Horizontal)
        self.addWidget(welcome)
        self.addWidget(self._whole)
        _split(self._whole, {library: 232, work: _REST})
        work.addWidget(upper)
        _split(upper, {stage: _REST, self._controls: 260})
        _split(work, {upper: _REST, self._bottom_panels: 146})
        self.splitters = {"upper": upper, "work": work, "whole": self._whole, "library": library}

        redraw = context.session.redraw
        self._actions.declare(
            Section.PANELS,
            Command(
                "left_panel",
                "&Classes and thumbnails",
                redraw,
                keys=("F9",),
                icon="dock-left",
                starts_checked=True,
            ),
            Command(
                "right_panel", "Contro&ls", redraw, keys=("F10",), icon="dock-right", starts_checked=True
            ),
        )

    def _place(self, workspace: Workspace, stage: Stage) -> None:
        self._controls.addWidget(workspace.controls)
        for strip in workspace.strips:
            stage.add_strip(strip)
        if workspace.beside:
            stage.add_beside(workspace.beside)
        _reveal(workspace, False)  # All at once would widen the window.

    def leave_welcome(self) -> None:
        self.setCurrentWidget(self._whole)

    def show_workspace(self, current: Workspace, *, presenting: bool) -> None:
        """Show this workspace's panels and hide the others'. A presentation shows the stage alone."""
        self._controls.setCurrentWidget(current.controls)
        self._library.setVisible(not presenting and self._actions.is_on("left_panel"))
        self._controls.setVisible(not presenting and self._actions.is_on("right_panel"))
        self._bottom_panels.setVisible(not presenting)
        for workspace in self._workspaces:
            if workspace is not current:
                _reveal(workspace, False)
                workspace.leave()
        _reveal(current, True)
        self._limit_bottom(current.bottom_limit)

    def _limit_bottom(self, limit: int | None) -> None:
        """Give the stage what the bottom panel has no use for, and give it back afterwards."""
        work = self.splitters["work"]
        if limit:
            self._unlimited = self._unlimited or work.sizes()
            self._bottom_panels.setFixedHeight(limit)
            work.setSizes([sum(work.sizes()) - limit, limit])
        elif self._unlimited:
            self._bottom_panels.setMinimumHeight(0)
            self._bottom_panels.setMaximumHeight(QWIDGETSIZE_MAX)
            work.setSizes(self._unlimited)
            self._unlimited = []
