"""Progress bars on standard error, and results on standard output."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from tileviz.engine.progress import Progress


class Bars(Progress):
    """A bar for each stage. Where standard error is no terminal, only slow stages show, and seldom."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: tqdm[Any] | None = None

    def __enter__(self) -> "Bars":
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()  # After an error or Ctrl+C, stops whatever the workers still hold.
        self._close()

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def report(self, stage: str, done: int, total: int) -> None:
        if self._bar is None or self._bar.desc != stage:
            self._close()
            pause = 0.2 if sys.stderr.isatty() else 3
            self._bar = tqdm(desc=stage, total=total or None, leave=False, delay=pause, mininterval=pause)
        self._bar.update(done - self._bar.n)


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def printable(text: str) -> str:
    """Names from users' files, without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def warn(text: str) -> None:
    print(f"tileviz: {printable(text)}", file=sys.stderr)
