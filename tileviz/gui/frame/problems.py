"""Dialogs for what went wrong: the list of everything that was skipped, and an unexpected exception.

An exception's dialog has details to copy, and the work stays open.
"""

import os
import platform
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PyQt6.QtGui import QFontDatabase, QGuiApplication
from PyQt6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QTableView, QVBoxLayout, QWidget

from tileviz import __version__
from tileviz.engine.dataset.model import Problem
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons, present
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip

#: A problem's fields are the table's columns.
_HEADINGS = ("File", "Cause")


class _Problems(QAbstractTableModel):
    def __init__(self, problems: Sequence[Problem], root: Path, parent: QWidget) -> None:
        super().__init__(parent)
        self._problems = problems
        self._prefix = f"{root}{os.sep}"

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._problems)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        named = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return _HEADINGS[section] if named else None

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        text = self._problems[index.row()][index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(text)
        return text.removeprefix(self._prefix) if role == Qt.ItemDataRole.DisplayRole else None


class ProblemsPanel(QDialog):
    def __init__(self, parent: QWidget, problems: Sequence[Problem], root: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Problems")
        self.resize(900, 380)
        self.table = QTableView()
        self.table.setModel(_Problems(problems, root, self))
        self.table.setColumnWidth(0, 250)
        self.table.setShowGrid(False)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        across = self.table.horizontalHeader()
        down = self.table.verticalHeader()
        assert across is not None and down is not None
        across.setStretchLastSection(True)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        down.setDefaultSectionSize(2 * self.fontMetrics().lineSpacing() + 6)
        down.hide()
        buttons = closing_buttons(self)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label("Everything else has loaded." if problems else "Everything has loaded."))
        layout.addWidget(self.table)
        layout.addWidget(buttons)


class CrashDialog(QDialog):
    def __init__(self, parent: QWidget, details: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.resize(760, 420)
        self.details = QPlainTextEdit(details)
        self.details.setAccessibleName("Details")
        self.details.setReadOnly(True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = QPushButton("Copy the details")
        if clipboard := QGuiApplication.clipboard():
            self.copy.clicked.connect(lambda: clipboard.setText(details))
        buttons = closing_buttons(self, self.copy)
        note = (
            "This is a bug in tileviz. Your work is still open and can be saved. The details help to mend it."
        )
        layout = QVBoxLayout(self)
        for widget in (plain_label(note, wrap=True), self.details, buttons):
            layout.addWidget(widget)


class CrashReporter(QObject):
    """This shows the dialog once for each place in the code, since a fault in painting would recur."""

    _raised = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)  # type: ignore[arg-type]
        self._seen: set[object] = set()
        self._raised.connect(
            lambda details: present(CrashDialog(window, details)), Qt.ConnectionType.QueuedConnection
        )

    def hook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Stand in for `sys.excepthook`. With a hook, PyQt does not abort on an exception in a slot."""
        sys.__excepthook__(kind, error, trace)
        self.report(error)

    def report(self, error: BaseException) -> None:
        """Report an exception, from any thread."""
        frames = traceback.extract_tb(error.__traceback__)
        line = (frames[-1].filename, frames[-1].lineno) if frames else None
        place = (type(error), line)
        if place in self._seen:
            return
        self._seen.add(place)
        system = f"tileviz {__version__}, Python {platform.python_version()}, {platform.platform()}"
        details = "".join(traceback.format_exception(error))
        self._raised.emit(f"{system}\n\n{details}")
