"""The list in Audit's controls."""

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QListWidget, QSizePolicy

from tileviz.gui.widgets.controls import claims_arrow


class SentenceList(QListWidget):
    """This lists whole sentences, wrapped, in whatever room there is."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSpacing(3)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(150)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)
