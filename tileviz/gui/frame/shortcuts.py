"""The sheet of shortcuts, made from the table of actions."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QDialog, QGridLayout, QVBoxLayout, QWidget

from tileviz.gui.canvas.view import POINTER_KEYS
from tileviz.gui.machinery.actions import MENUS
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons
from tileviz.render.style import font

_LINES = 24


def shortcut_groups() -> dict[str, list[tuple[str, str]]]:
    """By menu, each action that has keys, with them as this platform writes them."""
    found = {
        title.replace("&", ""): [
            (
                spec.text.replace("&", "").rstrip("…"),
                " or ".join(
                    QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
                    for key in spec.keys[:2]
                ),
            )
            for group in groups
            for spec in group.values()
            if spec.keys
        ]
        for title, groups in MENUS.items()
    }
    return found | {"Drawing on the picture": list(POINTER_KEYS.items())}


class ShortcutSheet(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        grid, row, column = QGridLayout(), 0, 0
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(16)
        for title, lines in shortcut_groups().items():
            if row + len(lines) > _LINES:
                row, column = 0, column + 3
                grid.setColumnMinimumWidth(column - 1, 12)
            heading = plain_label(title)
            heading.setFont(font(14, bold=True))
            grid.addWidget(heading, row, column, 1, 2)
            for text, keys in lines:
                row += 1
                grid.addWidget(plain_label(text), row, column)
                grid.addWidget(plain_label(keys, quiet=True), row, column + 1, Qt.AlignmentFlag.AlignRight)
            row += 1
        buttons = closing_buttons(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 12)
        layout.addLayout(grid)
        layout.addWidget(buttons)
