"""CSV files, as tileviz writes them."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from tileviz.engine.io.storage import replacing

_FORMULA_STARTS = ("=", "+", "-", "@")
#: This is UTF-8 with a byte order mark, without which Excel garbles accents.
_ENCODING = "utf-8-sig"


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
        io.TextIOWrapper(stream, _ENCODING, "backslashreplace", newline="") as text,
    ):
        csv.writer(text).writerows(map(as_text, row) for row in rows)
