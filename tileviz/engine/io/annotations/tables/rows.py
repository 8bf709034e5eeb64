"""Turn the rows of a table into records, once its columns are known."""

import re
from pathlib import Path

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import split_named, split_within
from tileviz.engine.io.annotations.records import Record
from tileviz.engine.io.annotations.tables import boris, cells
from tileviz.engine.io.annotations.tables.box_columns import LARGEST_SHARE
from tileviz.engine.io.annotations.tables.columns import ABSENT, PRESENT, SPLIT_FLAGS, Columns
from tileviz.engine.io.annotations.tables.sheet import Row, Sheet, plain
from tileviz.engine.io.annotations.times import SPAN, TypedEvent
from tileviz.engine.io.annotations.values import UNNAMED, is_number, label, number, size
from tileviz.engine.io.tables import from_text

#: What programs and spreadsheets write where they have no value.
_NO_VALUE = frozenset({"nan", "NaN", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "?"})
_PLURAL = re.compile(r".*(labels|classes|categories|tags|choices)")


class RowReader:
    """Turns the rows of one table into records."""

    def __init__(self, sheet: Sheet, columns: Columns, path: Path) -> None:
        self._sheet = sheet
        self._columns = columns
        self._path = path
        self._file_split = split_within(path.stem)
        self._flagged_splits = None
        if columns.split is not None:
            self._flagged_splits = SPLIT_FLAGS.get(plain(sheet.headings[columns.split]))
        self._has_instants = boris.is_boris(sheet)  # Its POINT events stop when they start.
        #: The labels in each cell that has been read, since a long table has few different ones.
        self._labels_in: dict[str, list[str]] = {}
        #: The characters that part the labels in one cell.
        self.separators = _label_separators(sheet, columns.label)

    def new_record(self, row: Row) -> Record:
        """Return a record of a row's picture, without its labels."""
        columns = self._columns
        name = self._path.stem if columns.file is None else row.cell(columns.file)
        if not name:
            raise ValueError("the file name is empty")
        return Record(
            self._path,
            (name,),
            split=self._split(row.cell(columns.split)),
            group=from_text(row.cell(columns.group)) or None,
            any_video=columns.file is None,
        )

    def _split(self, cell: str) -> str | None:
        if not cell:
            return self._file_split
        if self._flagged_splits:
            flagged, other = self._flagged_splits
            return flagged if cell.casefold() in PRESENT else other
        return split_named(cell) or cell.casefold()

    def fill(self, record: Record, row: Row) -> None:
        columns = self._columns
        if columns.annotation is not None and not row.cell(columns.annotation):
            record.incomplete = True
            return
        if columns.confidence is not None and says_absent(row.cell(columns.confidence)):
            return
        names = self._labels(row, record)
        if events := self._events(names, row):
            record.events = events
        elif boxes := self._boxes(names, row):
            record.boxes += boxes
            record.relative = max(max(box.xyxy) for box in boxes) <= LARGEST_SHARE
            record.size = size(row.cell(columns.width), row.cell(columns.height))
        else:
            record.labels += names

    def _labels(self, row: Row, record: Record) -> list[str]:
        """Return a row's labels. Regions in its cells go straight to `record`."""
        headings = self._sheet.headings
        columns = self._columns
        # Unquoted labels spill past the last column, which is harmless only if it is theirs.
        spilled = [cell for cell in row.cells[len(headings) :] if cell]
        if spilled and len(headings) - 1 not in columns.labels:
            raise ValueError("more cells than the header has; put a cell that holds the separator in quotes")
        marked = [column for column in columns.marks if row.cell(column).casefold() in PRESENT]
        names = [label(headings[column]) for column in marked]
        for column in columns.labels:
            cell = from_text(row.cell(column))
            if cell in _NO_VALUE:
                raise ValueError(f"its label is {cell}, which stands for a missing value")
            if cell in self._labels_in and not spilled:
                names += self._labels_in[cell]
            elif cells.is_structured(cell):
                cells.add_structured(cell, record)
            elif spilled and cell.startswith("["):
                return [*names, *cells.split_labels(",".join([cell, *spilled]), self.separators)]
            else:
                self._labels_in[cell] = cells.split_labels(cell, self.separators)
                names += self._labels_in[cell]
        return [*names, *map(label, spilled)]

    def _events(self, names: list[str], row: Row) -> tuple[TypedEvent, ...]:
        times = self._columns.times
        if times is None:
            return tuple(event for name in names if name.endswith("]") and (event := cells.timed_event(name)))
        start = row.cell(times.start)
        end = row.cell(times.end)
        if not start and not end:
            return ()
        if not names:
            raise ValueError("the label is empty")
        if times.start == times.end and (span := SPAN.fullmatch(start)):
            start, end = span.groups()
        ending = "last" if start == end and self._has_instants else times.ending
        return tuple(TypedEvent(name, start, end, times.unit, ending) for name in names)

    def _boxes(self, names: list[str], row: Row) -> list[Box]:
        box = self._columns.box
        places = cells.boxes_in([row.cell(column) for column in box.columns], box.form) if box else []
        if not places:
            return []
        if self._columns.label is None:
            return [Box(UNNAMED, corners) for corners in places]
        if not names:
            raise ValueError("the label is empty")
        if len(places) == 1 or len(names) == 1:
            return [Box(name, corners) for name in names for corners in places]
        if len(places) != len(names):
            raise ValueError(f"it has {len(places)} boxes but {len(names)} labels")
        return [Box(name, corners) for name, corners in zip(names, places, strict=True)]


def says_absent(confidence: str) -> bool:
    """Say whether a row's confidence states that its class is not in the picture."""
    return number(confidence) == 0 if is_number(confidence) else confidence.casefold() in ABSENT


def _label_separators(sheet: Sheet, column: int | None) -> str:
    """Return the characters between the labels of a cell.

    Commas count under a plural heading, or where what they part is also a label by itself. Spaces count
    between numbers, and under a plural heading if that makes for fewer classes, as it does with "haze",
    "road" and "haze road" but not with "golden retriever".
    """
    if column is None:
        return ";|"
    values = set(sheet.filled(column))
    is_plural = _PLURAL.fullmatch(plain(sheet.headings[column])) is not None
    parts = {part.strip() for value in values if "," in value for part in value.split(",")}
    separators = ";|," if is_plural or parts & values else ";|"
    words = {word for value in values for word in value.split()}
    has_separators = any(re.search(r"[;|,\[{]", value) for value in values)
    are_numbers = all(word.isdecimal() for word in words)
    has_spaces = any(" " in value for value in values)
    if has_spaces and not has_separators and (are_numbers or (is_plural and len(words) < len(values))):
        return separators + " "
    return separators
