"""The folder that takes a whole dataset. It lies apart from the source, and holds nothing else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tileviz.engine.dataset.model import Dataset
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.storage import write_text
from tileviz.engine.io.writers.contents import Contents, contents_name, read_contents
from tileviz.engine.io.writers.files import STAGE, Files
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

_KIND = "dataset"


def has_earlier_export(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in read_contents(folder, _KIND).files)


class DatasetFolder:
    """A folder for an export of `source`. Making one raises `UserError` if the folder will not do."""

    def __init__(self, path: Path, source: Dataset, progress: Progress) -> None:
        self.path = path
        inputs = list(input_files(source))
        _check_apart(path, source.root, inputs)
        self._folder = ExportFolder(path, inputs)
        self._earlier = self._earlier_files()
        self._folder.check(self._earlier, progress)

    def _earlier_files(self) -> list[str]:
        """Return the files of an earlier export, which must be all that the folder shows."""
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise UserError(f"{self.path} is not a folder.")
        listed = set(read_contents(self.path, _KIND).files)
        present = []
        for name in _visible_files(self.path):
            if name not in listed:
                raise UserError(
                    f"{self.path} holds other files, such as {name}. Choose a new or an empty folder."
                )
            present.append(name)
        return present

    def write(self, files: Files, progress: Progress) -> None:
        """Write all the files or none, in the place of the earlier export."""
        was_there = os.path.exists(self.path)
        try:
            with self._folder.writing() as draft:
                silent = progress.silent()
                list(parallel_map(lambda name: files[name](draft / name, silent), files, progress, STAGE))
                write_text(draft / contents_name(_KIND), Contents(list(files)).text())
                for name in self._earlier:
                    self._folder.remove(name)
                progress.check()
        except BaseException:
            if not was_there:
                with suppress(OSError):
                    self.path.rmdir()
            raise
        self._remove_emptied_folders()

    def _remove_emptied_folders(self) -> None:
        """Take away the folders that only the earlier export had, which would pass for classes."""
        folders = {parent for name in self._earlier for parent in Path(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                (self.path / folder).rmdir()


def _check_apart(path: Path, root: Path, inputs: Sequence[Path]) -> None:
    """Raise `UserError` if a folder is in the dataset's, or around it or any file of it, even by a link."""
    folder = Path(os.path.realpath(path))
    for home in dict.fromkeys([root, *(file.parent for file in inputs)]):
        real_home = Path(os.path.realpath(home))
        if _is_within(real_home, folder):
            raise UserError(f"{path} holds the dataset itself. Choose a new or an empty folder.")
        # A picture that was added from elsewhere does not make its whole folder part of the dataset.
        if home.is_relative_to(root) and _is_within(folder, real_home):
            raise UserError(f"{path} is inside the dataset, which is never changed. Choose a folder outside.")


def _is_within(path: Path, folder: Path) -> bool:
    """Say whether a path is a folder or lies below it, in whatever spelling the file system allows."""
    existing = (each for each in (path, *path.parents) if os.path.exists(each))
    return os.path.exists(folder) and any(os.path.samefile(each, folder) for each in existing)


def _visible_files(folder: Path) -> Iterator[str]:
    """Yield the files below a folder that are not hidden. A link to a folder counts as a file."""
    for home, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if os.path.islink(os.path.join(home, name))]
        for name in sorted(files + links):
            if not name.startswith("."):
                yield Path(home, name).relative_to(folder).as_posix()
