"""Progress bars on standard error, and results on standard output."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from tileviz.engine.dataset.model import Problem
from tileviz.engine.progress import Progress
from tileviz.engine.wording import aligned

_PROBLEMS_NAMED = 5


class Bars(Progress):
    """A bar for each stage. Where standard error is no terminal, only slow stages show, and seldom."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: tqdm[Any] | None = None

    def __enter__(self) -> "Bars":
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()  # After an error or Ctrl+C, stops whatever the workers still hold.
        self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def report(self, stage: str, done: int, total: int) -> None:
        if self._bar is None or self._bar.desc != stage:
            self.close()
            pause = 0.2 if sys.stderr.isatty() else 3
            self._bar = tqdm(desc=stage, total=total or None, leave=False, delay=pause, mininterval=pause)
        self._bar.update(done - self._bar.n)


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def printable(text: str) -> str:
    """Return text from users' files without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    print(*aligned(cells), sep="\n")


def warn(text: str) -> None:
    print(f"tileviz: {printable(text)}", file=sys.stderr)


def report_skipped(problems: Sequence[Problem]) -> list[dict[str, str]]:
    """Name the first few problems on standard error, and return them all as JSON has them."""
    for problem in problems[:_PROBLEMS_NAMED]:
        warn(f"{problem.path}: {problem.reason}")
    if len(problems) > _PROBLEMS_NAMED:
        warn(f"{len(problems) - _PROBLEMS_NAMED:,} more problems; --json lists them all")
    return [problem._asdict() for problem in problems]
