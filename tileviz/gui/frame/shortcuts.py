"""The sheet of shortcuts, made from the actions' declarations."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QDialog, QGridLayout, QVBoxLayout, QWidget

from tileviz.gui.canvas.view import POINTER_KEYS
from tileviz.gui.machinery.actions import Actions, Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons
from tileviz.render.style import font

_LINES_IN_A_COLUMN = 24
_KEYS_SHOWN = 2


def _keys_text(command: Command) -> str:
    """Return a command's keys as this platform writes them."""
    native = QKeySequence.SequenceFormat.NativeText
    return " or ".join(QKeySequence(key).toString(native) for key in command.keys[:_KEYS_SHOWN])


def shortcut_groups(actions: Actions) -> dict[str, list[tuple[str, str]]]:
    """Return, under each menu's title, the text and the keys of its actions that have keys."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for section in Section:
        lines = groups.setdefault(section.menu_title.replace("&", ""), [])
        for command in actions.commands_in(section):
            if command.keys:
                text = command.text.replace("&", "").rstrip("…")
                lines.append((text, _keys_text(command)))
    groups["Drawing on the picture"] = [("Choose the class to paint", "0 to 9"), *POINTER_KEYS.items()]
    return groups


def _in_columns(groups: dict[str, list[tuple[str, str]]]) -> QGridLayout:
    """Lay the groups out one under another, and start a new column where one would not fit."""
    grid = QGridLayout()
    grid.setVerticalSpacing(3)
    grid.setHorizontalSpacing(16)
    row = 0
    column = 0
    for title, lines in groups.items():
        if row + len(lines) > _LINES_IN_A_COLUMN:
            gap_column = column + 2
            grid.setColumnMinimumWidth(gap_column, 12)
            column = gap_column + 1
            row = 0
        heading = plain_label(title)
        heading.setFont(font(14, bold=True))
        grid.addWidget(heading, row, column, 1, 2)
        for text, keys in lines:
            row += 1
            grid.addWidget(plain_label(text), row, column)
            grid.addWidget(plain_label(keys, quiet=True), row, column + 1, Qt.AlignmentFlag.AlignRight)
        row += 1
    return grid


class ShortcutSheet(QDialog):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 12)
        layout.addLayout(_in_columns(shortcut_groups(actions)))
        layout.addWidget(closing_buttons(self))
