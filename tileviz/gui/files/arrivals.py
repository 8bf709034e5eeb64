"""Notice the files that arrive in the open dataset's folder, and offer to add them."""

import time
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtCore import QTimer

from tileviz.engine.dataset.model import Sample, Stamp
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.folder import add_new_pictures, leave_out, new_pictures, news_of, unknown_files
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.notice import Notice

#: The folder is looked at again after this many seconds, or after so many times as long as a look takes.
_PAUSE = 4.0
_PAUSE_A_LOOK = 30


class _Look(NamedTuple):
    """The unknown `files` of a folder, the `pictures` among them, and the `seconds` it took to list them."""

    files: dict[Path, Stamp]
    pictures: tuple[Sample, ...] = ()
    seconds: float = 0.0


def _look(document: Document, last: _Look, progress: Progress) -> _Look:
    """List the folder, and read it only if its unknown files have changed since the `last` look."""
    started = time.monotonic()
    files = unknown_files(document, progress)
    seconds = time.monotonic() - started
    pictures = last.pictures if files == last.files else new_pictures(document, files, progress)
    return _Look(files, pictures, seconds)


class Arrivals:
    """This looks at the folder now and then, since a network drive announces no changes."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._last = _Look({})
        self._dismissed: tuple[Sample, ...] = ()
        self.notice = Notice({"Add": self._add, "Leave out": self._leave_out}, self._dismiss)
        self.job: Job[_Look] = Job(context.runner)
        self.job.changed.disconnect()  # A look is no reason to refresh the whole window.
        self.job.changed.connect(self._looked)
        self._timer = QTimer(self.notice)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.look)
        self._session.opened.connect(self._opened)

    def _opened(self) -> None:
        self.job.clear()
        self._last = _Look({})
        self._dismissed = ()
        self._show()
        self._timer.start(0 if self._session.path else round(1000 * _PAUSE))

    def look(self) -> None:
        self.job.clear()
        self.job.request(_look, self._session.document, self._last)

    def _looked(self) -> None:
        self._last = self.job.value or self._last  # A folder that cannot be read has no news.
        self.job.clear()
        self._show()
        self._timer.start(round(1000 * max(_PAUSE, _PAUSE_A_LOOK * self._last.seconds)))

    def _show(self) -> None:
        pictures = self._last.pictures
        self.notice.show_text(news_of(pictures) if pictures and pictures != self._dismissed else "")

    def _add(self) -> None:
        self._session.attempt("Add files", add_new_pictures, self._last.pictures)
        self._answered()

    def _leave_out(self) -> None:
        self._session.attempt("Leave out files", leave_out, self._last.pictures)
        self._answered()

    def _answered(self) -> None:
        self._last = _Look({})
        self._show()
        self.look()

    def _dismiss(self) -> None:
        self._dismissed = self._last.pictures
        self._show()
