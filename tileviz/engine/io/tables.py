"""CSV files, as tileviz writes them."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from tileviz.engine.io.storage import replacing


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with replacing(path) as stream, io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="") as text:
        csv.writer(text).writerows(
            [
                f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
                for cell in row
            ]
            for row in rows
        )
