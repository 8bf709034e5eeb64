"""Saving, and the question that guards unsaved changes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import SUFFIX
from tileviz.gui.files.recent import RecentFiles
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import choose, tell

#: What to do once the work is safe.
Then = Callable[[], object]


def snapshot(context: Context) -> Document:
    """Return the document with the vocabulary in use, without which its results could not be had again."""
    document = context.session.document
    return replace(document, vocabulary=context.shared.vocabulary or document.vocabulary)


def _save(document: Document, path: Path, progress: Progress) -> tuple[Document, Path]:
    from tileviz.engine.project.file import save_project  # pydantic is slow to import.

    save_project(document, path, progress)
    return document, path


class Saving:
    """This saves the open document as a project, in the background."""

    def __init__(self, window: QWidget, context: Context, recent: RecentFiles) -> None:
        self._window = window
        self._context = context
        self._session = context.session
        self._recent = recent
        self.job: Job[tuple[Document, Path]] = Job(context.runner, "Saving", writes=True)
        self.job.changed.connect(self._finished)
        self._then: Then | None = None
        context.actions.declare(
            Section.SAVE,
            Command("save", "&Save project", self.save, keys=("Ctrl+S",), icon="content-save-outline"),
            Command("save_as", "Save project &as…", self.save_as, keys=("Ctrl+Shift+S",)),
        )

    def save(self, then: Then | None = None) -> None:
        if self._session.path:
            self._write(self._session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        def chosen(path: Path) -> None:
            if path.suffix.lower() != SUFFIX:
                path = Path(f"{path}{SUFFIX}")
            self._write(path, then)

        file_filter = f"tileviz projects (*{SUFFIX})"
        choose(
            self._window,
            "Save the project",
            QFileDialog.FileMode.AnyFile,
            chosen,
            file_filter,
            self._suggested_path(),
        )

    def _suggested_path(self) -> Path:
        """Suggest the project's own file, or else one beside the dataset, never inside it."""
        if self._session.path:
            return self._session.path
        dataset = self._session.document.dataset
        if dataset.drawn:
            return Path.home() / f"sample{SUFFIX}"
        return dataset.root.parent / f"{dataset.root.name}{SUFFIX}"

    def _write(self, path: Path, then: Then | None) -> None:
        self._then = then
        self.job.clear()
        self.job.request(_save, snapshot(self._context), path)

    def _finished(self) -> None:
        saved = self.job.value
        error = self.job.error
        then = self._then
        self._then = None
        self.job.clear()
        if error:
            message = f"{error} Your work is still open, and any earlier file is unchanged."
            tell(self._window, message, {"Save as…": lambda: self.save_as(then)})
        elif saved:
            document, path = saved
            self._session.mark_saved(document, path)
            self._recent.add(path)
            if then:
                self.before_leaving(then)

    def before_leaving(self, then: Then) -> None:
        """Call `then` once the open work is saved or given up, or never if the user cancels."""
        if self.job.running:
            self._then = then
        elif self._session.unsaved:
            choices = {"Save": lambda: self.save(then), "Don't save": then}
            tell(self._window, f"Save your changes to “{self._session.name}”?", choices)
        else:
            then()
