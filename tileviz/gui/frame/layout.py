"""Where the panels go in the window."""

from collections.abc import Sequence

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QSplitter, QStackedWidget, QWidget

from tileviz.gui.canvas.stage import Stage
from tileviz.gui.widgets.panels import Row
from tileviz.gui.workspaces.base import Workspace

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


class Panes(QStackedWidget):
    """The welcome page, and then the library, the stage, and each workspace's controls and shelf."""

    def __init__(
        self, welcome: QWidget, library: QSplitter, stage: Stage, workspaces: Sequence[Workspace]
    ) -> None:
        super().__init__()
        self._library, self._workspaces, self._controls = library, workspaces, QStackedWidget()
        self._controls.setMinimumWidth(250)
        for workspace in workspaces:
            self._controls.addWidget(workspace.controls)
            for strip in workspace.strips:
                stage.add_strip(strip)
            if workspace.beside:
                stage.add_beside(workspace.beside)
            self._reveal(workspace, False)  # All at once would widen the window.
        # Not a stack, which would be as tall as its tallest page.
        self._shelves = Row(*(workspace.shelf for workspace in workspaces))
        upper = _split(_ACROSS, (stage, 0), (self._controls, 260))
        work = _split(_DOWN, (upper, 0), (self._shelves, 146))
        whole = _split(_ACROSS, (library, 232), (work, 0))
        self.splitters = {"upper": upper, "work": work, "whole": whole, "library": library}
        self.addWidget(welcome)
        self.addWidget(whole)

    def show_workspace(self, current: Workspace, left: bool, right: bool, shelf: bool) -> None:
        self.setCurrentIndex(1)
        self._controls.setCurrentWidget(current.controls)
        for pane, shown in ((self._library, left), (self._controls, right), (self._shelves, shelf)):
            pane.setVisible(shown)
        for workspace in sorted(self._workspaces, key=lambda workspace: workspace is current):
            self._reveal(workspace, workspace is current)

    @staticmethod
    def _reveal(workspace: Workspace, shown: bool) -> None:
        for widget in filter(None, (workspace.shelf, workspace.beside)):
            widget.setVisible(shown)
