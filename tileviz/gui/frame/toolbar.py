"""The bar across the top: the workspaces' tabs and a few actions."""

from collections.abc import Mapping

from PyQt6.QtCore import QSignalBlocker, QSize
from PyQt6.QtWidgets import QSizePolicy, QTabBar, QToolBar, QWidget

from tileviz.engine.project.document import Document
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import action_button, icon_button
from tileviz.render.style import font


class ToolBar(QToolBar):
    def __init__(self, context: Context, workspaces: Mapping[str, str]) -> None:
        super().__init__("Workspaces")
        self._context, self._names = context, list(workspaces)
        self.setMovable(False)
        self.setIconSize(QSize(19, 19))
        self.tabs = QTabBar()
        self.tabs.setObjectName("workspaces")
        self.tabs.setAccessibleName("Workspace")
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFont(font(14, bold=True))
        for title in workspaces.values():
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(lambda place: context.session.look(workspace=self._names[place]))
        self.addWidget(self.tabs)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.problems = action_button(context.actions["problems"])
        self._problems_slot = self.addWidget(self.problems)
        for name in ("open_folder", "export", "present"):
            self.addWidget(icon_button(context.actions[name], named=True))
        for group in (("save", "undo", "redo"), ("zoom_fit", "left_panel", "right_panel")):
            self.addSeparator()
            self.addActions(context.actions[name] for name in group)

    def show_document(self, document: Document) -> None:
        actions, history = self._context.actions, self._context.session.history
        assert history and self._problems_slot
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(self._names.index(document.view.workspace))
        count = len(self._context.analysis.problems)
        actions["problems"].setIconText("1 problem" if count == 1 else f"{count:,} problems")
        self._problems_slot.setVisible(count > 0)
        actions["locate"].setEnabled(bool(document.missing))
        for name, steps in (("undo", history.past), ("redo", history.future)):
            actions[name].setEnabled(bool(steps))
            actions[name].setText(f"&{name.capitalize()} {steps[-1].name.lower() if steps else ''}".strip())
