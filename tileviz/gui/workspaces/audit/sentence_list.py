"""The list in Audit's controls."""

from typing import cast

from PyQt6.QtCore import QEvent, QModelIndex, QRect, QSize, Qt
from PyQt6.QtWidgets import QListWidget, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem

from tileviz.gui.widgets.controls import claims_arrow


class _WholeText(QStyledItemDelegate):
    """This sizes a row for the width that its text really gets, which Qt's own overestimates."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        view = cast(QListWidget, self.parent())
        narrowed = QStyleOptionViewItem(option)
        width = view.maximumViewportSize().width() - view.fontMetrics().height() - 2 * view.spacing()
        narrowed.rect = QRect(0, 0, width, 1)  # A scroll bar, about a line wide, may yet appear.
        return super().sizeHint(narrowed, index)


class SentenceList(QListWidget):
    """This lists whole sentences, wrapped, in whatever room there is."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setItemDelegate(_WholeText(self))
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSpacing(3)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(150)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)
