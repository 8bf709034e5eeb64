"""The menu of recently opened folders and projects."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QMenu, QWidget

from tileviz.engine.io.storage import replacing, state_root
from tileviz.gui.machinery.actions import add_note

_KEPT = 10


class RecentFiles:
    """This keeps the list in a file. It is a convenience, so trouble with that is not worth a message."""

    def __init__(self, window: QWidget, open_path: Callable[[Path, Path | None], None]) -> None:
        self._file = state_root() / "recent.json"
        self._open_path = open_path
        self.menu = QMenu(window)
        self.menu.aboutToShow.connect(self.fill)

    def _entries(self) -> list[tuple[str, str]]:
        """Return each path with that of its annotations, which may be empty. The latest comes first."""
        with suppress(OSError, ValueError, TypeError):
            stored = json.loads(self._file.read_bytes())
            return [(str(path), str(annotations)) for path, annotations in stored]
        return []

    def add(self, path: Path, annotations: Path | None = None) -> None:
        latest = (str(path), str(annotations.absolute()) if annotations else "")
        entries = list(dict.fromkeys([latest, *self._entries()]))
        with suppress(ValueError), replacing(self._file) as stream:
            stream.write(json.dumps(entries[:_KEPT]).encode())

    def fill(self) -> None:
        self.menu.clear()
        for path, annotations in self._entries():
            text = f"{path} with {Path(annotations).name}" if annotations else path
            reopen = partial(self._open_path, Path(path), Path(annotations) if annotations else None)
            self.menu.addAction(text.replace("&", "&&"), reopen)
        if self.menu.isEmpty():
            add_note(self.menu, "Nothing yet")
