"""objects.csv, whose rows wait on the disk until the export is whole, so that they never fill the memory."""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

from tileviz.engine.analysis.heatmaps.export.comparisons import source_of_row
from tileviz.engine.io.export_index import Source
from tileviz.engine.io.tables import from_text, write_csv

Row = dict[str, Any]


class ObjectRows:
    """The rows of a table of objects, which are kept in a `scratch` file."""

    def __init__(self, scratch: IO[str]) -> None:
        self._scratch = scratch
        self._other_columns: list[str] = []

    def add(self, rows: Iterable[Row]) -> None:
        self._scratch.writelines(json.dumps(row) + "\n" for row in rows)

    def add_earlier(self, path: Path, kept: Collection[Source], whereabouts: Callable[[str], str]) -> None:
        """Add the rows that an earlier table has of the `kept` pictures."""
        with path.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.reader(stream)
            header = [from_text(cell) for cell in next(reader)]
            for cells in reader:
                row = dict(zip(header, map(_read_back, cells), strict=True))
                row["picture"] = whereabouts(str(row["picture"]))
                if source_of_row(row) in kept:
                    self._other_columns = header
                    self.add([row])

    def __iter__(self) -> Iterator[Row]:
        self._scratch.seek(0)
        return map(json.loads, self._scratch)

    def write(self, path: Path, columns: Sequence[str]) -> None:
        """Write the rows with these columns, and with any others that the earlier rows have."""
        header = list(dict.fromkeys([*columns, *self._other_columns]))
        write_csv(path, chain([header], ([row.get(column) for column in header] for row in self)))


def _read_back(cell: str) -> str | float:
    """Return a cell so that it is written again as it was. Only a number starts with a bare minus."""
    return float(cell) if cell.startswith("-") else from_text(cell)
