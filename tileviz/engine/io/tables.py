"""CSV files, as tileviz writes them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from tileviz.engine.io.storage import replacing

_FORMULA_STARTS = ("=", "+", "-", "@")
_encoding = ContextVar("encoding", default="utf-8")


@contextmanager
def for_spreadsheets() -> Iterator[None]:
    """Start the CSV files that this thread writes with a byte order mark.

    Excel garbles accents without the mark, but scripts trip over it, so only the window asks for it.
    """
    before = _encoding.set("utf-8-sig")
    try:
        yield
    finally:
        _encoding.reset(before)


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and cell.startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    bare = cell.removeprefix("'")
    return bare if bare.startswith(_FORMULA_STARTS) else cell


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with (
        replacing(path) as stream,
        io.TextIOWrapper(stream, _encoding.get(), "backslashreplace", newline="") as text,
    ):
        csv.writer(text).writerows(map(as_text, row) for row in rows)
