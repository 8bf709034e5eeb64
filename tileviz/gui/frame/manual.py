"""Show the manual, which is installed with the application and so needs no network."""

import re
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import QUrl
from PyQt6.QtGui import QDesktopServices, QTextBlock, QTextCursor, QTextTable
from PyQt6.QtWidgets import QDialog, QPushButton, QTextBrowser, QVBoxLayout, QWidget

from tileviz.gui.widgets.dialogs import closing_buttons

CONTENTS = "index.md"
GLOSSARY = "glossary.md"
_PICTURE_WIDTH = 720
_MARGIN = 14
_CELL_PADDING = 4
_ROOM_ABOVE_HEADING = 16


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
