"""The Export menu. A workspace says what can be exported; this asks where, and runs the job."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtWidgets import QFileDialog, QMenu, QWidget

from tileviz.engine.progress import Progress
from tileviz.gui.machinery.actions import Actions
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.dialogs import choose, tell

FIGURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}


class Export(NamedTuple):
    """`write` gets a path that ends in one of `formats`, and may return a message.

    With no `stem` to suggest there are many files, and the user chooses their folder.
    """

    title: str
    stem: str | None
    formats: Mapping[str, str]
    write: Callable[[Path, Progress], str | None]


class Exporter:
    def __init__(
        self, window: QWidget, runner: Runner, actions: Actions, offers: Callable[[], list[Export]]
    ) -> None:
        self._window, self._offers = window, offers
        self._folder = Path.home()
        self.job: Job[str | None] = Job(runner, "Exporting", writes=True)
        self.job.changed.connect(self._finished)
        self.menu = QMenu(window)
        self.menu.aboutToShow.connect(self.fill)
        actions["export"].setMenu(self.menu)

    def fill(self) -> None:
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        for export in [] if self.job.running else self._offers():
            formats = QMenu(export.title, self.menu)
            for suffix, title in export.formats.items():
                formats.addAction(f"{title}…", partial(self._ask, export, suffix))
            self.menu.addMenu(formats)
        if self.menu.isEmpty() and (
            note := self.menu.addAction(
                "An export is running" if self.job.running else "Nothing to export yet"
            )
        ):
            note.setEnabled(False)

    def _ask(self, export: Export, suffix: str) -> None:
        def start(path: Path) -> None:
            if export.stem is None:
                path /= f"each.{suffix}"
            self._folder = path.parent
            self.job.request(
                export.write, path if path.suffix.lower() == f".{suffix}" else Path(f"{path}.{suffix}")
            )

        if export.stem is None:
            choose(
                self._window,
                "Choose a folder for the files",
                QFileDialog.FileMode.Directory,
                start,
                start=self._folder,
            )
        else:
            kind, name = f"{export.formats[suffix]} (*.{suffix})", self._folder / f"{export.stem}.{suffix}"
            choose(self._window, "Export", QFileDialog.FileMode.AnyFile, start, kind, name)

    def _finished(self) -> None:
        message = self.job.error or self.job.value
        self.job.clear()
        if message:
            tell(self._window, message)
