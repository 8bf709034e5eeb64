"""The open document, and the only way to change it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.demo.catalogue import drawing_of
from tileviz.engine.project.document import Document
from tileviz.engine.project.history import History
from tileviz.engine.project.view import View, WorkspaceName
from tileviz.gui.widgets.signals import Signal


class Session(QObject):
    """The session holds the open document with its history, and tells the window of every change."""

    #: Another document took the place of the open one. `changed` follows.
    opened = Signal()
    #: The document, or whether it is saved, changed. Unlike `changed`, not for a change of view.
    edited = Signal()
    changed = Signal()
    #: An edit could not be made, for this reason.
    refused = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)  # type: ignore[arg-type]
        self.history: History | None = None
        #: The project's file, once it has one.
        self.path: Path | None = None
        #: The digest of that file when this window last read or wrote it.
        self.file_digest = ""
        #: The dataset as it was opened.
        self.original: Dataset | None = None
        self._saved: Document | None = None
        self.edited.connect(self.changed)

    @property
    def is_open(self) -> bool:
        return self.history is not None

    @property
    def document(self) -> Document:
        assert self.history, "no document is open"
        return self.history.current

    @property
    def name(self) -> str:
        """What the window's title calls the open work."""
        if self.path:
            return self.path.name
        dataset = self.document.dataset
        return f"Sample “{drawing_of(dataset).name}”" if dataset.drawn else dataset.root.name

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose work.

        Settings count only in a project, so that someone who just explores a folder is not asked to save.
        """
        saved = self._saved
        if not self.history or not saved:
            return self.is_open
        if self.path:
            same_words = replace(
                self.document, vocabulary=saved.vocabulary, heatmap_vocabulary=saved.heatmap_vocabulary
            )
            return replace(same_words, view=saved.view) != saved
        return self.document.work != saved.work

    def open(self, document: Document, path: Path | None = None, *, saved: bool = True) -> None:
        self.history = History(document)
        self.path = path
        self.file_digest = document.file_digest
        self.original = document.dataset
        self._saved = document if saved else None
        self.opened.emit()
        self.edited.emit()

    def mark_saved(self, document: Document, path: Path, file_digest: str) -> None:
        self._saved = document
        self.path = path
        self.file_digest = file_digest
        self.edited.emit()

    def show_view(self, view: View) -> None:
        """Change what is shown, which is no edit."""
        assert self.history
        self.history.current = replace(self.document, view=view)
        self.changed.emit()

    def visit(self, sample: Sample, frame: int = 0) -> None:
        """Show a picture that the dataset does not have, which is no edit."""
        assert self.history
        view = replace(self.document.view, sample=sample.id, frame=frame)
        self.history.current = replace(self.document, visitor=sample, view=view)
        self.changed.emit()

    def attempt(self, name: str, edit: Callable[..., Document], *arguments: object) -> None:
        """Make the edit ``edit(document, *arguments)``, or tell the user why not."""
        try:
            self.edit(name, edit(self.document, *arguments))
        except UserError as error:
            self.refused.emit(str(error))

    def edit(self, name: str, document: Document, *, continuing: bool = False) -> None:
        assert self.history
        self.history.edit(name, document, continuing=continuing)
        self.edited.emit()

    def amend(self, change: Callable[[Document], Document]) -> None:
        """Make a change that is not the user's, and so is no step to undo."""
        assert self.history
        self.history.amend(change)
        self.edited.emit()

    def adjust(self, name: str, part: str, *, continuing: bool = False, **values: Any) -> None:
        """Edit the document's `part`, which is one of its groups of settings."""
        changed: dict[str, Any] = {part: replace(getattr(self.document, part), **values)}
        self.edit(name, replace(self.document, **changed), continuing=continuing)

    def look(self, **shared: Any) -> None:
        """Change fields of the view that all the workspaces share."""
        self.show_view(replace(self.document.view, **shared))

    def look_in(self, workspace: WorkspaceName, **fields: Any) -> None:
        """Change fields of one workspace's view record."""
        self.show_view(self.document.view.changed_in(workspace, **fields))

    def redraw(self) -> None:
        """Have the window refreshed, after a change to something that the document does not hold."""
        self.changed.emit()

    def end_gesture(self) -> None:
        if self.history:
            self.history.end_gesture()
            self.changed.emit()

    def undo(self) -> None:
        if self.history:
            self.history.undo()
            self.edited.emit()

    def redo(self) -> None:
        if self.history:
            self.history.redo()
            self.edited.emit()
