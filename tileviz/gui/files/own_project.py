"""Offer the project that belongs to a folder, when that folder is opened."""

from collections.abc import Callable
from pathlib import Path

from tileviz.engine.progress import Progress
from tileviz.engine.project.folder import project_of
from tileviz.gui.files.recent import RecentFiles
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.notice import Notice


def _search(folder: Path, recent: list[Path], progress: Progress) -> Path | None:
    return project_of(folder, recent)


class OwnProject:
    """This looks for the project in the background, and offers it until the work has one of its own."""

    def __init__(self, context: Context, recent: RecentFiles, open_path: Callable[[Path], None]) -> None:
        self._session = context.session
        self._recent = recent
        self._open_path = open_path
        self.job: Job[Path | None] = Job(context.runner)
        self.notice = Notice({"Open the project": self._open}, self._dismiss)
        self._session.opened.connect(self._opened)

    def _opened(self) -> None:
        self.job.clear()
        document = self._session.document
        if not (document.file_digest or document.dataset.drawn):
            recent = [Path(entry.path) for entry in self._recent.entries()]
            self.job.request(_search, document.dataset.root, recent)

    def refresh(self, *, presenting: bool) -> None:
        project = None if presenting or self._session.path else self.job.value
        self.notice.show_text(f"Your earlier work on this folder is in {project}." if project else "")

    def _open(self) -> None:
        if self.job.value:
            self._open_path(self.job.value)

    def _dismiss(self) -> None:
        self.job.clear()
        self.notice.hide()
