"""A table as headings and rows of text, and the splitting of a CSV file into those."""

import csv
import io
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tileviz.engine.errors import UserError

SEPARATORS = ",;\t|"


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Return a cell's text, which is empty if the table or this row has no such column."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column]


@dataclass(frozen=True)
class Sheet:
    headings: list[str]
    rows: list[Row]
    _filled: dict[int, list[str]] = field(default_factory=dict, init=False, compare=False)

    def filled(self, column: int) -> list[str]:
        """Return the cells of a column that are not empty."""
        if column not in self._filled:
            self._filled[column] = [cell for row in self.rows if (cell := row.cell(column))]
        return self._filled[column]


def plain(heading: str) -> str:
    """Return a heading in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def split_rows(text: str, separator: str) -> list[Row]:
    """Return the rows that are neither blank nor comments."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UserError(f"not valid CSV: {error}") from None
    return [row for row in rows if any(row.cells) and not row.cell(0).startswith("# ")]
