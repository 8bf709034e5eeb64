"""The Export menu. A workspace says what can be exported; this asks where, and runs the job."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtWidgets import QFileDialog, QMenu, QWidget

from tileviz.engine.progress import Progress
from tileviz.gui.machinery.actions import Actions, Command, add_note
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.dialogs import choose, tell

FIGURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}


class Export(NamedTuple):
    """An export is one thing that can be written, in any of several `formats` (suffix to title).

    `write` gets a path that ends in one of them, and may return a message. With no `stem` to suggest there
    are many files, and the user chooses their folder.
    """

    title: str
    stem: str | None
    formats: Mapping[str, str]
    write: Callable[[Path, Progress], str | None]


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
        for export in self._offers():
            formats = QMenu(export.title, self.menu)
            for suffix, title in export.formats.items():
                formats.addAction(f"{title}…", partial(self._ask, export, suffix))
            self.menu.addMenu(formats)
        if self.menu.isEmpty():
            add_note(self.menu, "Nothing to export yet")

    def _ask(self, export: Export, suffix: str) -> None:
        start = partial(self._start, export, suffix)
        if export.stem is None:
            title = "Choose a folder for the files"
            choose(self._window, title, QFileDialog.FileMode.Directory, start, start=self._folder)
        else:
            file_filter = f"{export.formats[suffix]} (*.{suffix})"
            suggestion = self._folder / f"{export.stem}.{suffix}"
            choose(self._window, "Export", QFileDialog.FileMode.AnyFile, start, file_filter, suggestion)

    def _start(self, export: Export, suffix: str, path: Path) -> None:
        if export.stem is None:
            path /= f"each.{suffix}"
        elif path.suffix.lower() != f".{suffix}":
            path = Path(f"{path}.{suffix}")
        self._folder = path.parent
        self.job.request(export.write, path)

    def _finished(self) -> None:
        message = self.job.error or self.job.value
        self.job.clear()
        if message:
            tell(self._window, message)
