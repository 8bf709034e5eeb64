"""The left panel, put together."""

from collections.abc import Mapping

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from tileviz.engine.project.document import Document
from tileviz.gui.library.classes import ClassList
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import icon_button


class Library(QSplitter):
    def __init__(self, context: Context) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._actions = context.actions
        self.classes, self.thumbnails = ClassList(context.session), Thumbnails(context)
        self.buttons = {
            name: icon_button(context.actions[name], named=True)
            for name in ("label", "edit_boxes", "add_files")
        }
        tools = QHBoxLayout()
        tools.setContentsMargins(2, 2, 2, 2)
        for button in self.buttons.values():
            tools.addWidget(button)
        lower = QWidget()
        layout = QVBoxLayout(lower)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(tools)
        layout.addWidget(self.thumbnails)
        self.addWidget(self.classes)
        self.addWidget(lower)
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(1, 1)
        self.setSizes([205, 400])

    def show_document(
        self, document: Document, ticked: tuple[str, ...] | None, ratings: Mapping[str, float] | None
    ) -> None:
        self.classes.show_document(document, ticked)
        self.thumbnails.show_document(document, ratings)
        for name in ("rename_class", "recolour_class", "remove_class"):
            self._actions[name].setEnabled(document.only_class is not None)
