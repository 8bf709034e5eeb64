"""Saving, and the question that guards unsaved changes."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtWidgets import QWidget

from tileviz.engine.progress import Progress
from tileviz.engine.project.conflicts import ChangedOnDisk, project_digest
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import SUFFIX
from tileviz.gui.files.recent import RecentFiles
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import ask_where_to_save, tell

#: What to do once the work is safe.
Then = Callable[[], object]


def snapshot(context: Context) -> Document:
    """Return the document as it is saved."""
    return context.shared.with_vocabularies(context.session.document)


class _Attempt(NamedTuple):
    """An attempt to save gives the new file's `digest`, or None if the file had changed and was left."""

    document: Document
    path: Path
    digest: str | None


def _save(document: Document, path: Path, only_over: str | None, progress: Progress) -> _Attempt:
    from tileviz.engine.project.file import save_project  # pydantic is slow to import.

    try:
        save_project(document, path, progress, only_over=only_over)
    except ChangedOnDisk:
        return _Attempt(document, path, None)
    return _Attempt(document, path, project_digest(path))


def _free_path_beside(path: Path) -> Path:
    """Return the first of name-2, name-3 and so on that no file has."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(other for other in numbered if not other.exists())


class Saving:
    """This saves the open document as a project, in the background."""

    def __init__(self, window: QWidget, context: Context, recent: RecentFiles) -> None:
        self._window = window
        self._context = context
        self._session = context.session
        self._recent = recent
        self.job: Job[_Attempt] = Job(context.runner, "Saving", writes=True)
        self.job.changed.connect(self._finished)
        self._then: Then | None = None
        #: Where to save once the save that is under way has ended.
        self._queued: Path | None = None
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
        write = partial(self._write, then=then)
        ask_where_to_save(self._window, "Save the project", "tileviz projects", self._suggested_path(), write)

    def _suggested_path(self) -> Path:
        """Suggest the project's own file, or else one beside the dataset, never inside it."""
        if self._session.path:
            return self._session.path.with_suffix(SUFFIX)
        dataset = self._session.document.dataset
        if dataset.drawn:
            return Path.home() / f"sample{SUFFIX}"
        return dataset.root.parent / f"{dataset.root.name}{SUFFIX}"

    def _write(self, path: Path, then: Then | None) -> None:
        """Save to a path. If that is the project's own file, it must be as this window last saw it."""
        own_path = self._session.path
        is_own_file = own_path is not None and own_path.resolve() == path.resolve()
        self._start(path, self._session.file_digest if is_own_file else None, then)

    def _start(self, path: Path, only_over: str | None, then: Then | None) -> None:
        self._then = then
        if self.job.running:  # It may be about to change the file, so its digest must be known first.
            self._queued = path
            return
        self.job.clear()
        self.job.request(_save, snapshot(self._context), path, only_over)

    def _finished(self) -> None:
        attempt = self.job.value
        error = self.job.error
        then = self._then
        queued = self._queued
        self._then = None
        self._queued = None
        self.job.clear()
        if error:
            message = f"{error} Your work is still open, and any earlier file is unchanged."
            tell(self._window, message, {"Save as…": lambda: self.save_as(then)})
        elif attempt and attempt.digest is None:
            self._ask_about_conflict(attempt.path, then)
        elif attempt and attempt.digest is not None:
            self._session.mark_saved(attempt.document, attempt.path, attempt.digest)
            self._recent.add(attempt.path)
            if queued:
                self._write(queued, then)
            elif then:
                self.before_leaving(then)

    def _ask_about_conflict(self, path: Path, then: Then | None) -> None:
        copy = _free_path_beside(path)
        message = (
            f"“{path.name}” has changed since it was opened here, perhaps in another window. "
            f"To keep both, your work is saved beside it as “{copy.name}”. Replacing it loses those changes."
        )
        choices = {
            "Keep both": partial(self._start, copy, "", then),
            "Replace": partial(self._start, path, None, then),
        }
        tell(self._window, message, choices)

    def before_leaving(self, then: Then) -> None:
        """Call `then` once the open work is saved or given up, or never if the user cancels."""
        if self.job.running:
            self._then = then
        elif self._session.unsaved:
            choices = {"Save": lambda: self.save(then), "Don't save": then}
            tell(self._window, f"Save your changes to {self._session.name}?", choices)
        else:
            then()
