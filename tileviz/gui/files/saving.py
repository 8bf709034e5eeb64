"""Saving, and the question that guards unsaved changes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import SUFFIX
from tileviz.gui.files.recent import RecentFiles
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import choose, tell

Then = Callable[[], object]


def snapshot(context: Context) -> Document:
    """The document with the vocabulary in use, without which its results could not be had again."""
    document = context.session.document
    return replace(document, vocabulary=context.analysis.vocabulary or document.vocabulary)


def _save(document: Document, path: Path, progress: Progress) -> tuple[Document, Path]:
    from tileviz.engine.project.file import save_project  # pydantic is slow to import.

    save_project(document, path, progress)
    return document, path


class Saving:
    def __init__(self, window: QWidget, context: Context, recent: RecentFiles) -> None:
        self._window, self._context, self._recent = window, context, recent
        self._session = context.session
        self.job: Job[tuple[Document, Path]] = Job(context.runner, "Saving", writes=True)
        self.job.changed.connect(self._finished)
        self._then: Then | None = None
        context.actions.bind(save=self.save, save_as=self.save_as)

    def save(self, then: Then | None = None) -> None:
        if self._session.path:
            self._write(self._session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        dataset = self._session.document.dataset
        beside = (
            Path.home() / f"sample{SUFFIX}"
            if dataset.drawn
            else dataset.root.parent / f"{dataset.root.name}{SUFFIX}"
        )
        choose(
            self._window,
            "Save the project",
            QFileDialog.FileMode.AnyFile,
            lambda path: self._write(
                path if path.suffix.lower() == SUFFIX else Path(f"{path}{SUFFIX}"), then
            ),
            f"tileviz projects (*{SUFFIX})",
            self._session.path or beside,
        )

    def _write(self, path: Path, then: Then | None) -> None:
        self._then = then
        self.job.clear()
        self.job.request(_save, snapshot(self._context), path)

    def _finished(self) -> None:
        saved, error, then, self._then = self.job.value, self.job.error, self._then, None
        self.job.clear()
        if error:
            tell(
                self._window,
                f"{error} Your work is still open, and any earlier file is unchanged.",
                {"Save as…": lambda: self.save_as(then)},
            )
        elif saved:
            self._session.mark_saved(*saved)
            self._recent.add(saved[1])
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
