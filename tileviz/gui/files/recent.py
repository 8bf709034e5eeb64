"""The menu of recently opened folders and projects."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtWidgets import QMenu, QWidget

from tileviz.engine.io.storage import replacing, state_root
from tileviz.gui.machinery.actions import add_note

_KEPT = 10


class Entry(NamedTuple):
    """A path that was opened, with that of its annotations, which may be empty."""

    path: str
    annotations: str

    @property
    def text(self) -> str:
        return f"{self.path} with {Path(self.annotations).name}" if self.annotations else self.path


class RecentFiles:
    """This keeps the list in a file. It is a convenience, so trouble with that is not worth a message."""

    def __init__(self, window: QWidget, open_path: Callable[[Path, Path | None], None]) -> None:
        self._file = state_root() / "recent.json"
        self._open_path = open_path
        self.menu = QMenu(window)
        self.menu.aboutToShow.connect(self.fill)

    def entries(self) -> list[Entry]:
        """Return what was opened, the latest first."""
        with suppress(OSError, ValueError, TypeError, RecursionError):
            stored = json.loads(self._file.read_bytes())
            return [Entry(str(path), str(annotations)) for path, annotations in stored]
        return []

    def add(self, path: Path, annotations: Path | None = None) -> None:
        latest = (str(path), str(annotations.absolute()) if annotations else "")
        entries = list(dict.fromkeys([latest, *self.entries()]))
        with suppress(ValueError), replacing(self._file) as stream:
            stream.write(json.dumps(entries[:_KEPT]).encode())

    def reopen(self, entry: Entry) -> None:
        self._open_path(Path(entry.path), Path(entry.annotations) if entry.annotations else None)

    def fill(self) -> None:
        self.menu.clear()
        for entry in self.entries():
            self.menu.addAction(entry.text.replace("&", "&&"), partial(self.reopen, entry))
        if self.menu.isEmpty():
            add_note(self.menu, "Nothing yet")
