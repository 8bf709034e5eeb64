"""The Export menu. A workspace says what can be exported; this asks where, and runs the job."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QFileDialog, QMenu, QWidget

from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder, refuse_inputs
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted
from tileviz.gui.machinery.actions import Actions, Command, add_note
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.dialogs import ask_where_to_save, choose, tell

FIGURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}


#: This writes to a path, and may return a message for the user.
Writer = Callable[[Path, Progress], str | None]


class Export(NamedTuple):
    """An export is one thing that can be written, in any of several `formats` (suffix to title).

    `write` gets a path that ends in one of them. If it writes any other file, `files` lists them all for
    that path, so that they can be checked first. With no `stem` to suggest, the user chooses a folder, and
    the path stands for a file in it, whose suffix only names the format. Such an export goes through an
    `ExportFolder` of its own.
    `write_beside` is like `write`, but takes names that no file has.
    """

    title: str
    stem: str | None
    formats: Mapping[str, str]
    write: Writer
    files: Callable[[Path], list[Path]] | None = None
    write_beside: Writer | None = None


class _InTheWay(NamedTuple):
    """The `earlier` files of tileviz's that an export would replace, besides any that the user has chosen."""

    earlier: list[str]
    has_several_files: bool


def _write_together(write: Writer, inputs: Iterable[Path], path: Path, progress: Progress) -> str | None:
    """Write the chosen file and those that belong beside it, all or none."""
    with ExportFolder(path.parent, inputs, agreed=[path.name]).writing() as draft:
        return write(draft / path.name, progress)


def _files_beside(export: Export, path: Path) -> list[Path]:
    return [file for file in export.files(path) if file != path] if export.files else []


def _in_the_way(export: Export, inputs: Iterable[Path], path: Path, progress: Progress) -> _InTheWay:
    """Raise `UserError` if an export would replace an input, or a user's file that they have not chosen."""
    beside = _files_beside(export, path)
    if export.stem is not None:
        inputs = list(inputs)
        refuse_inputs([path], inputs)
    names = [file.relative_to(path.parent).as_posix() for file in beside]
    earlier = ExportFolder(path.parent, inputs).check(names, progress) if names else []
    return _InTheWay(earlier, has_several_files=bool(beside))


class Exporter:
    """The exporter fills the menu with what `offers` returns, and writes one export at a time."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        runner: Runner,
        actions: Actions,
        offers: Callable[[], list[Export]],
    ) -> None:
        self._window = window
        self._session = session
        self._offers = offers
        self._folder = Path.home()
        self.job: Job[str | None] = Job(runner, "Exporting", writes=True)
        self.job.changed.connect(self._finished)
        self._checking: Job[_InTheWay] = Job(runner, "Exporting")
        self._checking.changed.connect(self._ask_before_replacing)
        #: The export whose files are being checked, and its path.
        self._checked: tuple[Export, Path] | None = None
        #: What to do once the running export is finished.
        self._then: Callable[[], object] | None = None
        #: These come first in the menu, before the offers.
        self.leading_actions: list[QAction] = []
        #: These come last.
        self.trailing_actions: list[QAction] = []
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
        self.menu.addActions(self.trailing_actions)

    def ask(self, export: Export, suffix: str) -> None:
        """Ask where an export in this format goes, and write it there."""
        if self.job.running:
            tell(self._window, "Another export is still running. Try again once it has finished.")
            return

        def in_folder(folder: Path) -> None:
            self._check(export, folder / f"each.{suffix}")

        if export.stem is None:
            self.ask_for_folder(in_folder)
        else:
            suggestion = self._folder / f"{export.stem}.{suffix}"
            chosen = partial(self._check, export)
            ask_where_to_save(self._window, "Export", export.formats[suffix], suggestion, chosen)

    def ask_for_folder(self, then: Callable[[Path], object]) -> None:
        title = "Choose a folder for the files"
        choose(self._window, title, QFileDialog.FileMode.Directory, then, start=self._folder)

    def _check(self, export: Export, path: Path) -> None:
        self._folder = path.parent
        self._checked = (export, path)
        self._checking.request(_in_the_way, export, self._inputs(), path)

    def _inputs(self) -> Iterable[Path]:
        return input_files(self._session.document.dataset)

    def _ask_before_replacing(self) -> None:
        found = self._checking.value
        error = self._checking.error
        self._checking.clear()
        if self._checked is None:
            return
        export, path = self._checked
        choices = {}
        if export.write_beside:
            choices["Keep both"] = partial(self.start, export.write_beside, path)
        if error:
            tell(self._window, error, choices)
        if found is None:
            return
        write = export.write
        if export.stem is not None and found.has_several_files:
            write = partial(_write_together, write, self._inputs())
        if not found.earlier:
            self.start(write, path)
            return
        choices["Replace"] = partial(self.start, write, path)
        names = f"“{found.earlier[0]}”"
        if len(found.earlier) > 1:
            names += f" and {counted(len(found.earlier) - 1, 'other file')}"
        message = f"This export would replace {names} in {path.parent}."
        if export.write_beside:
            message += " The results of other pictures are kept."
        tell(self._window, message, choices)

    def start(self, write: Writer, path: Path) -> None:
        """Run an export that needs no further question, and show what it says."""
        self.job.request(write, path)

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
