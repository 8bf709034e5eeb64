"""The one way in which an export reaches a folder: it replaces only what tileviz wrote, and all at once.

A hidden record in the folder has the digest of each file that tileviz wrote there. An export is written into
a hidden draft, and moved into place only when it is whole.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.export_index import unchanged_since_indexed
from tileviz.engine.io.names import folded
from tileviz.engine.io.storage import open_regular, write_text
from tileviz.engine.progress import QUIET, Progress

RECORD_NAME = ".tileviz-files.json"
#: This file is in the folder while a draft is being moved into place.
UNFINISHED_NAME = "EXPORT-UNFINISHED.txt"
_UNFINISHED_TEXT = "tileviz was stopped here, so files are missing. Export to this folder again to mend it.\n"
_DRAFT_PREFIX = ".tileviz-draft-"
#: A draft takes this name once it is whole. From then on it is never given up.
_WHOLE_NAME = ".tileviz-whole"
#: The file in a whole draft that lists the files to remove and to move, in order.
_STEPS_NAME = ".steps.json"
#: An empty folder in a draft. A draft that lacks it was taken away by another export, and has lost files.
_INTACT_NAME = ".intact"
_SECONDS_UNTIL_ABANDONED = 24 * 3600


class _Record(NamedTuple):
    """The digest of each file that tileviz wrote in a folder, and that folder's path at the last export."""

    digests: dict[str, str | None]
    folder: str


class ExportFolder:
    """A folder that takes one export. It need not exist yet, and its files are named by paths within it.

    `inputs` are the files that the export is made from, which are never replaced. `agreed` names the files
    that the user has chosen to replace, whoever wrote them.
    """

    def __init__(self, path: Path, inputs: Iterable[Path] = (), agreed: Collection[str] = ()) -> None:
        self.path = path
        #: The files that the finished export replaced or removed.
        self.replaced: list[str] = []
        self._unlisted_inputs = inputs
        self._agreed = agreed
        self._outdated: list[str] = []
        self._record = self._read_record()
        if os.path.isdir(path / _WHOLE_NAME):
            with self._explaining_errors():
                self._resume()

    @cached_property
    def _inputs(self) -> list[Path]:
        return list(self._unlisted_inputs)

    def is_ours(self, name: str) -> bool:
        """Say whether a file is there just as tileviz wrote it."""
        recorded = self._record.digests.get(name)
        return recorded is not None and recorded == _digest(self.path / name)

    def recorded_files(self) -> set[str]:
        """Return the files that tileviz wrote and that are still there, changed or not."""
        return {name for name in self._record.digests if os.path.exists(self.path / name)}

    def whereabouts(self, file: str) -> str:
        """Return the path that a file has now, if it has moved with the folder since the last export."""
        if not os.path.isabs(file) or os.path.exists(file):
            return file
        with suppress(ValueError):  # The file was on another of Windows' drives.
            moved = os.path.realpath(self.path / os.path.relpath(file, self._record.folder))
            if os.path.exists(moved):
                return moved
        return file

    def check(self, names: Iterable[str], progress: Progress = QUIET) -> list[str]:
        """Return those of these files that are there. Raise `UserError` if one may not be replaced."""
        present = [name for name in names if os.path.lexists(self.path / name)]
        if present:
            refuse_inputs([self.path / name for name in present], self._inputs)
        for name in progress.track("Checking the folder", present):
            if name not in self._agreed and not self.is_ours(name):
                cause = "it has changed since tileviz wrote it"
                if name not in self._record.digests:
                    cause = "tileviz has no record of writing it"
                raise UserError(
                    f"Will not replace {self.path / name}, since {cause}. "
                    "Move it away, or choose another folder."
                )
        return present

    def remove(self, name: str) -> None:
        """Have the export take away a file that it outdates."""
        self._outdated.append(name)

    @contextmanager
    def writing(self, names: Iterable[str] = (), last: Sequence[str] = ()) -> Iterator[Path]:
        """Check `names`, and give an empty draft folder to write the export into.

        The draft's files move into the folder if the block ends without an error. The files of `last`, such
        as a table about the others, are never there without the rest.
        """
        self.check(names)
        draft = self.path / f"{_DRAFT_PREFIX}{uuid.uuid4().hex[:8]}"
        try:
            with self._explaining_errors():
                self._remove_abandoned_drafts()
                (draft / _INTACT_NAME).mkdir(parents=True)
                yield draft
                self._publish(draft, last)
        except UserError as error:
            error.args = (str(error).replace(str(draft), str(self.path)),)
            raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _read_record(self) -> _Record:
        try:
            with open_regular(self.path / RECORD_NAME) as stream:
                return _Record(**json.load(stream))
        except (OSError, ValueError, TypeError, RecursionError):
            digests = {name: _digest(self.path / name) for name in unchanged_since_indexed(self.path)}
            return _Record(digests, os.path.realpath(self.path))

    def _publish(self, draft: Path, last: Sequence[str]) -> None:
        written = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
        written.sort(key=lambda name: last.index(name) if name in last else -1)
        if self._read_record() != self._record or not (draft / _INTACT_NAME).exists():
            raise UserError(f"Another export has changed {self.path} meanwhile. Run this one again.")
        rivals = list(self.path.glob(f"{_DRAFT_PREFIX}*"))
        replaced = self.check(dict.fromkeys([*self._outdated, *written]))
        for name in written:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)

        digests = self._record.digests | {name: _digest(draft / name) for name in written}
        record = _Record(digests, os.path.realpath(self.path))
        write_text(draft / RECORD_NAME, json.dumps(record._asdict(), indent=0))
        write_text(draft / UNFINISHED_NAME, _UNFINISHED_TEXT)
        write_text(draft / _STEPS_NAME, json.dumps({"remove": replaced[::-1], "move": written}))
        draft.rename(self.path / _WHOLE_NAME)
        try:
            self._move_into_place()
        except KeyboardInterrupt:  # It is too late to go back, and finishing takes only a moment.
            self._move_into_place()
            raise
        self.replaced = replaced
        for rival in rivals:  # Each was killed, or has now been overtaken.
            _remove_draft(rival)

    def _resume(self) -> None:
        """Finish an export that was killed while it was being moved into place."""
        self.check(name for step in self._steps_left() for name in step)
        self._move_into_place()

    def _steps_left(self) -> tuple[list[str], list[str]]:
        """Return the files that are still to be removed from the folder, and to be moved into it."""
        whole = self.path / _WHOLE_NAME
        if not (whole / _STEPS_NAME).exists():
            return [], []
        steps = json.loads((whole / _STEPS_NAME).read_text())
        to_remove = steps["remove"] if (whole / RECORD_NAME).exists() else []
        return to_remove, [name for name in steps["move"] if (whole / name).exists()]

    def _move_into_place(self) -> None:
        """Remove all the old files before any new one arrives. It can be stopped and begun again anywhere."""
        whole = self.path / _WHOLE_NAME
        to_remove, to_move = self._steps_left()
        with suppress(FileNotFoundError):
            (whole / UNFINISHED_NAME).replace(self.path / UNFINISHED_NAME)
        for name in to_remove:
            (self.path / name).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            (whole / RECORD_NAME).replace(self.path / RECORD_NAME)
        for name in to_move:
            shutil.move(whole / name, self.path / name)
        (self.path / UNFINISHED_NAME).unlink(missing_ok=True)
        shutil.rmtree(whole, ignore_errors=True)
        self._record = self._read_record()

    def _remove_abandoned_drafts(self) -> None:
        for draft in self.path.glob(f"{_DRAFT_PREFIX}*"):
            if time.time() - draft.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                _remove_draft(draft)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"Cannot write into {self.path}: {reason(error)}.") from error


def _remove_draft(draft: Path) -> None:
    """Take away another export's draft. Its mark goes first, so that what is left is never published."""
    with suppress(OSError):
        (draft / _INTACT_NAME).rmdir()
    shutil.rmtree(draft, ignore_errors=True)


def refuse_inputs(files: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise `UserError` if one of these files is an input, by whatever link or spelling it is reached."""
    present = {folded(os.path.realpath(file)): file for file in files if os.path.lexists(file)}
    for path in inputs if present else ():
        if file := present.get(folded(os.path.realpath(path))):
            raise UserError(f"Will not replace {file}, since it is one of the inputs. Choose another place.")


def _digest(path: Path) -> str | None:
    try:
        with open_regular(path) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    except OSError:
        return None
