"""The Help menu's windows: the manual, which needs no network, and the sheet of shortcuts."""

import re
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QDesktopServices, QKeySequence, QTextBlock, QTextCursor, QTextTable
from PyQt6.QtWidgets import QDialog, QGridLayout, QPushButton, QTextBrowser, QVBoxLayout, QWidget

from tileviz.gui.canvas.view import POINTER_KEYS
from tileviz.gui.machinery.actions import Actions, Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons
from tileviz.render.style import font

CONTENTS = "index.md"
GLOSSARY = "glossary.md"
_PICTURE_WIDTH = 720
_MARGIN = 14
_CELL_PADDING = 4
_ROOM_ABOVE_HEADING = 16

_LINES_IN_A_COLUMN = 24
_KEYS_SHOWN = 2


def manual_folder() -> Path:
    return Path(str(resources.files("tileviz.manual")))


def anchor_of(heading: str) -> str:
    """Return the name by which a link points at a heading, as Markdown's usual viewers make it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class ManualView(QTextBrowser):
    """This shows one page at a time, and follows the links between pages."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Manual")
        self.setOpenLinks(False)
        self.anchorClicked.connect(self.follow)
        self.sourceChanged.connect(self._tidy)

    def follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
            return
        target = self.source().resolved(link)
        self.setSource(target)
        for block in self._headings():
            if anchor_of(block.text()) == target.fragment():
                self.moveCursor(QTextCursor.MoveOperation.End)  # So that the heading arrives at the top.
                self.setTextCursor(QTextCursor(block))

    def _blocks(self) -> list[QTextBlock]:
        document = self.document()
        assert document
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]

    def _headings(self) -> list[QTextBlock]:
        return [block for block in self._blocks() if block.blockFormat().headingLevel()]

    def _tidy(self) -> None:
        """Give the page the spacing that Qt's Markdown lacks, and make its pictures fit."""
        for block in self._headings():
            style = block.blockFormat()
            style.setTopMargin(_ROOM_ABOVE_HEADING)
            QTextCursor(block).setBlockFormat(style)
        for block in self._blocks():
            self._fit_pictures(block)
        document = self.document()
        assert document
        document.setDocumentMargin(_MARGIN)
        page = document.rootFrame()
        for table in page.childFrames() if page else []:
            if isinstance(table, QTextTable):
                layout = table.format()
                layout.setCellPadding(_CELL_PADDING)
                layout.setTopMargin(_MARGIN / 2)
                layout.setBottomMargin(_MARGIN / 2)
                layout.setBorderCollapse(True)
                table.setFormat(layout)

    def _fit_pictures(self, block: QTextBlock) -> None:
        for part in block.textFormats():
            if part.format.isImageFormat():
                picture = part.format.toImageFormat()
                picture.setWidth(_PICTURE_WIDTH)
                cursor = QTextCursor(block)
                cursor.setPosition(block.position() + part.start)
                cursor.setPosition(cursor.position() + part.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(picture)


class Manual(QDialog):
    """The manual's own window, which stays open beside the work."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("tileviz manual")
        self.view = ManualView()
        back = QPushButton("Back")
        back.setEnabled(False)
        back.clicked.connect(self.view.backward)
        self.view.backwardAvailable.connect(back.setEnabled)
        contents = QPushButton("Contents")
        contents.clicked.connect(lambda: self.show_page(CONTENTS))
        layout = QVBoxLayout(self)
        layout.addWidget(self.view)
        layout.addWidget(closing_buttons(self, back, contents))
        self.resize(_PICTURE_WIDTH + 90, 620)

    def show_page(self, name: str) -> None:
        self.view.follow(QUrl.fromLocalFile(str(manual_folder() / name)))
        self.show()
        self.raise_()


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
