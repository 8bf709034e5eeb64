"""The Export menu. A workspace says what can be exported; this asks where, and runs the job."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QFileDialog, QMenu, QWidget

from tileviz.engine.io.tables import for_spreadsheets
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted
from tileviz.gui.machinery.actions import Actions, Command, add_note
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.dialogs import ask_where_to_save, choose, tell

FIGURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}


#: This writes to a path, and may return a message for the user.
Writer = Callable[[Path, Progress], str | None]


class Export(NamedTuple):
    """An export is one thing that can be written, in any of several `formats` (suffix to title).

    `write` gets a path that ends in one of them. If it writes any other file, `files` lists them all for
    that path, so that none is replaced unasked. With no `stem` to suggest, the user chooses a folder, and
    the path stands for a file in it, whose suffix only names the format.
    `write_beside` is like `write`, but takes names that no file has.
    """

    title: str
    stem: str | None
    formats: Mapping[str, str]
    write: Writer
    files: Callable[[Path], list[Path]] | None = None
    write_beside: Writer | None = None


def _write(write: Writer, path: Path, progress: Progress) -> str | None:
    with for_spreadsheets():
        return write(path, progress)


def _in_the_way(export: Export, path: Path, progress: Progress) -> list[Path]:
    """Return the files that an export would replace, except the one that the user has chosen."""
    files = export.files(path) if export.files else []
    return [file for file in progress.track("Exporting", files) if file != path and file.exists()]


class Exporter:
    """The exporter fills the menu with what `offers` returns, and writes one export at a time."""

    def __init__(
        self, window: QWidget, runner: Runner, actions: Actions, offers: Callable[[], list[Export]]
    ) -> None:
        self._window = window
        self._offers = offers
        self._folder = Path.home()
        self.job: Job[str | None] = Job(runner, "Exporting", writes=True)
        self.job.changed.connect(self._finished)
        self._checking: Job[list[Path]] = Job(runner, "Exporting")
        self._checking.changed.connect(self._ask_before_replacing)
        #: The export whose files are being checked, and its path.
        self._checked: tuple[Export, Path] | None = None
        #: What to do once the running export is finished.
        self._then: Callable[[], object] | None = None
        #: These come first in the menu, before the offers.
        self.leading_actions: list[QAction] = []
        self.menu = QMenu(window)
        self.menu.aboutToShow.connect(self.fill)
        actions.declare(
            Section.SAVE, Command("export", "&Export", menu=self.menu, icon="export-variant", order=1)
        )

    def fill(self) -> None:
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        if self.job.running:
            add_note(self.menu, "An export is running")
            return
        self.menu.addActions(self.leading_actions)
        for export in self._offers():
            formats = QMenu(export.title.replace("&", "&&"), self.menu)
            for suffix, title in export.formats.items():
                formats.addAction(f"{title}…", partial(self.ask, export, suffix))
            self.menu.addMenu(formats)

    def ask(self, export: Export, suffix: str) -> None:
        """Ask where an export in this format goes, and write it there."""
        if self.job.running:
            tell(self._window, "Another export is still running. Try again once it has finished.")
            return

        def in_folder(folder: Path) -> None:
            self._check(export, folder / f"each.{suffix}")

        if export.stem is None:
            title = "Choose a folder for the files"
            choose(self._window, title, QFileDialog.FileMode.Directory, in_folder, start=self._folder)
        else:
            suggestion = self._folder / f"{export.stem}.{suffix}"
            chosen = partial(self._check, export)
            ask_where_to_save(self._window, "Export", export.formats[suffix], suggestion, chosen)

    def _check(self, export: Export, path: Path) -> None:
        self._folder = path.parent
        self._checked = (export, path)
        self._checking.request(_in_the_way, export, path)

    def _ask_before_replacing(self) -> None:
        existing = self._checking.value
        error = self._checking.error
        self._checking.clear()
        if error:
            tell(self._window, error)
        if existing is None or self._checked is None:
            return
        export, path = self._checked
        if not existing:
            self._start(export.write, path)
            return
        choices = {}
        if export.write_beside:
            choices["Keep both"] = partial(self._start, export.write_beside, path)
        choices["Replace"] = partial(self._start, export.write, path)
        names = f"“{existing[0].name}”"
        if len(existing) > 1:
            names += f" and {counted(len(existing) - 1, 'other file')}"
        tell(self._window, f"This export would replace {names} in {path.parent}.", choices)

    def _start(self, write: Writer, path: Path) -> None:
        self.job.request(_write, write, path)

    def _finished(self) -> None:
        message = self.job.error or self.job.value
        succeeded = not self.job.error and not self.job.stopped
        then = self._then
        self._then = None
        self.job.clear()
        if then and succeeded:
            then()
        elif message:
            tell(self._window, message, warning=not succeeded)

    def before_quitting(self, then: Callable[[], object]) -> None:
        """Call `then` once the running export is finished or given up, or never if the user cancels."""

        def wait() -> None:
            if self.job.running:
                self._then = then
            else:
                then()

        if self.job.running:
            message = "An export is still running. If you quit now, the rest of it will be missing."
            tell(self._window, message, {"Finish, then quit": wait, "Quit now": then})
        else:
            then()
