"""The list of everything that was skipped, each with its cause."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PyQt6.QtWidgets import QDialog, QTableView, QVBoxLayout, QWidget

from tileviz.engine.dataset.model import Problem
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons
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
