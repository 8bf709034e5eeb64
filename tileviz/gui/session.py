"""The open document, and the only way to change it."""

from dataclasses import replace
from typing import Any

from PyQt6.QtCore import QObject

from tileviz.engine.project.document import Document
from tileviz.engine.project.history import History
from tileviz.gui.signals import Signal


class Session(QObject):
    #: Another document took the place of the open one. `changed` follows.
    opened = Signal()
    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)  # type: ignore[arg-type]
        self.history: History | None = None

    @property
    def is_open(self) -> bool:
        return self.history is not None

    @property
    def document(self) -> Document:
        assert self.history, "no document is open"
        return self.history.current

    def open(self, document: Document) -> None:
        self.history = History(document)
        self.opened.emit()
        self.changed.emit()

    def edit(self, name: str, document: Document, *, continuing: bool = False) -> None:
        assert self.history
        self.history.edit(name, document, continuing=continuing)
        self.changed.emit()

    def adjust(self, name: str, part: str, *, continuing: bool = False, **values: Any) -> None:
        """Edit the document's `part`, which is one of its groups of settings."""
        changed: dict[str, Any] = {part: replace(getattr(self.document, part), **values)}
        self.edit(name, replace(self.document, **changed), continuing=continuing)

    def look(self, **view: Any) -> None:
        """Change what is shown, which is no edit."""
        assert self.history
        self.history.current = replace(self.document, view=replace(self.document.view, **view))
        self.changed.emit()

    def end_gesture(self) -> None:
        if self.history:
            self.history.end_gesture()

    def undo(self) -> None:
        if self.history:
            self.history.undo()
            self.changed.emit()

    def redo(self) -> None:
        if self.history:
            self.history.redo()
            self.changed.emit()
