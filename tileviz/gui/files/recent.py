"""The menu of recently opened folders and projects."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu

from tileviz.engine.io.storage import replacing, state_root

_KEPT = 10


class RecentFiles:
    """The list is a convenience, so trouble with its file is not worth a message."""

    def __init__(self, action: QAction, open_path: Callable[[Path, Path | None], None]) -> None:
        self._file, self._open_path = state_root() / "recent.json", open_path
        self.menu = QMenu()
        self.menu.aboutToShow.connect(self.fill)
        action.setMenu(self.menu)

    def _entries(self) -> list[tuple[str, str]]:
        with suppress(OSError, ValueError, TypeError):
            return [
                (str(path), str(annotations)) for path, annotations in json.loads(self._file.read_bytes())
            ]
        return []

    def add(self, path: Path, annotations: Path | None = None) -> None:
        entries = dict.fromkeys(
            [(str(path), str(annotations.absolute()) if annotations else ""), *self._entries()]
        )
        with suppress(ValueError), replacing(self._file) as stream:
            stream.write(json.dumps(list(entries)[:_KEPT]).encode())

    def fill(self) -> None:
        self.menu.clear()
        for path, annotations in self._entries():
            text = f"{path} with {Path(annotations).name}" if annotations else path
            chosen = Path(path), Path(annotations) if annotations else None
            self.menu.addAction(text.replace("&", "&&"), lambda chosen=chosen: self._open_path(*chosen))
        if self.menu.isEmpty() and (action := self.menu.addAction("Nothing yet")):
            action.setEnabled(False)
