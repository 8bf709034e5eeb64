"""A copy of unsaved work follows each edit, so that a crash loses nothing.

Each window has a folder with a lock. A folder whose lock has no living owner was left by a crash.
"""

import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PyQt6.QtCore import QLockFile, QTimer
from PyQt6.QtWidgets import QWidget

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.storage import replacing, state_root
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.identity import learn_identities
from tileviz.engine.wording import counted
from tileviz.gui.files.saving import snapshot
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import tell

#: The files in a window's folder: the copy, and the path and digest of the project that it is a copy of.
_COPY = "work.tileviz"
_ORIGIN = "origin"
_DIGEST = "digest"
#: This file names the dataset, for the question after a crash.
_SUBJECT = "subject"
_PAUSE_MS = 300


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # Only the death of its owner frees it, never its age.
    return lock


def _edited_samples(document: Document, original: Dataset) -> list[Sample]:
    return [sample for sample in document.dataset.samples if sample is not original.by_id.get(sample.id)]


def _subject(dataset: Dataset) -> str:
    if dataset.drawn:
        return "the built-in sample"
    return f"“{dataset.root.name}” ({counted(len(dataset.samples), dataset.noun)} in {dataset.root})"


def _read_text(path: Path) -> str:
    """Return what a file beside the copy holds, or nothing if it cannot be read."""
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""


def _keep(
    folder: Path,
    document: Document | None,
    original: Dataset,
    project: Path | None,
    project_digest: str,
    others: list[Path],
    progress: Progress,
) -> None:
    """Write the copy, or with no `document` remove it. Only then do the copies that it replaces go."""
    if document:
        from tileviz.engine.project.file import save_project  # pydantic is slow to import.

        with replacing(folder / _ORIGIN) as stream:
            stream.write(os.fsencode(project or ""))
        with replacing(folder / _DIGEST) as stream:
            stream.write(project_digest.encode())
        with replacing(folder / _SUBJECT) as stream:
            stream.write(os.fsencode(_subject(document.dataset)))
        save_project(document, folder / _COPY, progress, quick=True)
    else:
        (folder / _COPY).unlink(missing_ok=True)
    for other in others:
        shutil.rmtree(other, ignore_errors=True)
    # What the user has labelled must be known by content, in case its files move before they are saved.
    if document and learn_identities(_edited_samples(document, original), progress):
        save_project(document, folder / _COPY, progress, quick=True)


class Recovery:
    """This keeps the window's recovery copy, and offers those that a crash left."""

    def __init__(self, window: QWidget, context: Context) -> None:
        self._window = window
        self._context = context
        self._folder = state_root() / "recovery" / uuid.uuid4().hex
        self._lock = _lock(self._folder)
        self._adopted: list[Path] = []
        self._warned = False
        self.job: Job[None] = Job(context.runner)
        self.job.changed.connect(self._written)
        self._pause = QTimer(window)
        self._pause.setSingleShot(True)
        self._pause.timeout.connect(self._write)
        context.session.edited.connect(lambda: self._pause.start(_PAUSE_MS))

    def _write(self) -> None:
        session = self._context.session
        if session.unsaved and not self._lock.isLocked():
            with suppress(OSError):  # The job meets the same trouble, and reports it.
                self._folder.mkdir(parents=True, exist_ok=True)
            self._lock.tryLock(0)
        document = snapshot(self._context) if session.unsaved else None
        origin = (session.path, session.file_digest)
        self.job.request(_keep, self._folder, document, session.original, *origin, list(self._adopted))

    def _written(self) -> None:
        if self.job.error and not self._warned:
            self._warned = True
            tell(
                self._window,
                f"{self.job.error} Without this recovery copy a crash would lose your changes, so save them.",
            )

    def adopt(self, copy: Path) -> None:
        """Take over a crash's copy, which is open again. It goes once this window's own copy is written."""
        with suppress(OSError):  # Without a digest, the first save asks before it replaces the project.
            self._context.session.file_digest = copy.with_name(_DIGEST).read_text(errors="replace")
        self._adopted.append(copy.parent)

    def offer(self, recover: Callable[[Path, Path | None], None]) -> None:
        """Ask about the latest work that a crash left, if any. Cancel keeps it for next time."""
        copies = sorted(self._folder.parent.glob(f"*/{_COPY}"), key=os.path.getmtime, reverse=True)
        for copy in copies:
            lock = _lock(copy.parent)
            if lock.tryLock(0):  # No living window owns it.
                lock.unlock()
                self._ask(copy, recover)
                return

    def _ask(self, copy: Path, recover: Callable[[Path, Path | None], None]) -> None:
        origin = _read_text(copy.with_name(_ORIGIN))
        when = datetime.fromtimestamp(copy.stat().st_mtime)
        names = " of ".join(filter(None, (Path(origin).name, _read_text(copy.with_name(_SUBJECT)))))
        subject = f" to {names}" if names else ""
        choices = {
            "Recover": lambda: recover(copy, Path(origin) if origin else None),
            "Discard": lambda: shutil.rmtree(copy.parent, ignore_errors=True),
        }
        tell(
            self._window,
            f"tileviz stopped with unsaved changes{subject}, last edited {when:%Y-%m-%d %H:%M}.",
            choices,
        )

    def close(self) -> None:
        """On a clean exit, after the jobs have ended."""
        self._pause.stop()
        self._lock.unlock()
        for folder in (self._folder, *self._adopted):
            shutil.rmtree(folder, ignore_errors=True)
