"""The window's bars: the workspaces' tabs and a few actions on top, and the running job with Cancel below."""

import time
from collections.abc import Sequence
from functools import partial

from PyQt6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PyQt6.QtGui import QColor, QIcon, QPainter, QPixmap
from PyQt6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QTabBar, QToolBar, QToolButton, QWidget

from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Runner, Status
from tileviz.gui.widgets.controls import action_button, icon_button, plain_label
from tileviz.gui.workspaces.base import Workspace
from tileviz.render.style import font

_BADGE_PIXELS = 64
_BADGE_COLOUR = "#c8500f"

_WORTH_SHOWING = 0.25  # Seconds. Quicker tasks would only flicker.


class ToolBar(QToolBar):
    """The toolbar has a tab for each workspace on the left, and buttons on the right."""

    def __init__(self, context: Context, workspaces: Sequence[Workspace]) -> None:
        super().__init__("Workspaces")
        self._context = context
        self._workspaces = workspaces
        self._badges = [0] * len(workspaces)
        self._names = [workspace.name for workspace in workspaces]
        self.setMovable(False)
        self.setIconSize(QSize(19, 19))
        self._add_tabs(workspaces)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self._add_buttons()

    def _add_tabs(self, workspaces: Sequence[Workspace]) -> None:
        self.tabs = QTabBar()
        self.tabs.setObjectName("workspaces")
        self.tabs.setAccessibleName("Workspace")
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFont(font(14, bold=True))
        for place, workspace in enumerate(workspaces):
            self.tabs.addTab(workspace.title)
            show = partial(self._show_workspace, place)
            self._context.actions.declare(
                Section.WORKSPACES,
                Command(f"show_{workspace.name}", f"&{workspace.title}", show, keys=(f"Ctrl+{place + 1}",)),
            )
        self.tabs.currentChanged.connect(self._show_workspace)
        self.addWidget(self.tabs)

    def _add_buttons(self) -> None:
        actions = self._context.actions
        self.problems = action_button(actions["problems"])
        self._problems_slot = self.addWidget(self.problems)
        for name in ("open_folder", "export", "present"):
            self.addWidget(icon_button(actions[name], named=True))
        for group in (("save", "undo", "redo"), ("zoom_fit", "left_panel", "right_panel")):
            self.addSeparator()
            self.addActions(actions[name] for name in group)

    def _show_workspace(self, place: int) -> None:
        self._context.session.look(workspace=self._names[place])

    def show_document(self, document: Document) -> None:
        assert self._problems_slot
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(self._names.index(document.view.workspace))
        self._show_badges()
        count = len(self._context.shared.problems)
        self._context.actions["problems"].setIconText(counted(count, "problem"))
        self._problems_slot.setVisible(count > 0)

    def _show_badges(self) -> None:
        for place, workspace in enumerate(self._workspaces):
            count = workspace.badge
            if count != self._badges[place]:
                self._badges[place] = count
                found = counted(count, "finding") if count else ""
                self.tabs.setTabIcon(place, _badge(count) if count else QIcon())
                self.tabs.setTabToolTip(place, found)
                self.tabs.setAccessibleTabName(place, f"{workspace.title} {found}".strip())


def _badge(count: int) -> QIcon:
    """Return a number on a disc, drawn large enough for any screen."""
    image = QPixmap(_BADGE_PIXELS, _BADGE_PIXELS)
    image.fill(Qt.GlobalColor.transparent)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(_BADGE_COLOUR))
    painter.drawEllipse(image.rect())
    painter.setPen(Qt.GlobalColor.white)
    painter.setFont(font(2 * _BADGE_PIXELS // 3, bold=True))
    painter.drawText(image.rect(), Qt.AlignmentFlag.AlignCenter, str(count) if count < 10 else "9+")
    painter.end()
    return QIcon(image)


def time_left(seconds: float) -> str:
    if seconds >= 100:
        return f"about {seconds / 60:.0f} min left"
    return f"about {max(seconds, 1):.0f} s left"


def _progress_text(status: Status) -> str:
    text = f"{status.stage}  {status.done / status.total:.0%}" if status.total else f"{status.stage}…"
    if status.seconds_left:
        text += f", {time_left(status.seconds_left)}"
    return text


class StatusBar(QStatusBar):
    """The status bar has the sample's name or any notices on the left, and the oldest task on the right."""

    def __init__(self, runner: Runner, notices: Sequence[QWidget] = ()) -> None:
        super().__init__()
        self._runner = runner
        self._notices = notices
        self.setSizeGripEnabled(False)
        self.subject = plain_label(quiet=True)
        self.subject.setIndent(8)
        self.subject.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.activity = plain_label()
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(150, 8)
        self.button = QToolButton()
        self.button.setText("Cancel")
        self.button.clicked.connect(self._press)
        self.setFixedHeight(self.button.sizeHint().height() + 5)
        self.addWidget(self.subject, 1)
        for notice in notices:
            self.addWidget(notice, 1)
        for widget in (self.activity, self.bar, self.button):
            self.addPermanentWidget(widget)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(100)
        self.refresh()

    def _press(self) -> None:
        if self.bar.isHidden():
            self._runner.resume()
        else:
            self._runner.stop()
        self.refresh()

    def refresh(self) -> None:
        tasks = [task for task in self._runner.shown() if time.monotonic() - task.started > _WORTH_SHOWING]
        if tasks:
            status = tasks[0].status
            text = _progress_text(status)
            self.bar.setRange(0, status.total)
            self.bar.setValue(status.done)
        else:
            text = "Stopped" if self._runner.stopped else ""
        self.subject.setVisible(all(notice.isHidden() for notice in self._notices))
        self.activity.setText(text)
        self.bar.setVisible(bool(tasks))
        self.button.setText("Cancel" if tasks else "Resume")
        self.button.setVisible(bool(text))
