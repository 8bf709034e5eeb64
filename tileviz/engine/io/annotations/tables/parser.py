"""A table with a row for each picture, box or event."""

import re
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.reading import Offer
from tileviz.engine.dataset.splits import split_named, split_within
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED, Line, read_text
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.tables import boris, cells
from tileviz.engine.io.annotations.tables.columns import (
    LABEL_HEADINGS,
    PLURAL_HEADINGS,
    PRESENT,
    Columns,
    find_columns,
    unused_places,
)
from tileviz.engine.io.annotations.tables.header import NO_HEADER, is_header, read_sheet
from tileviz.engine.io.annotations.tables.sheet import SEPARATORS, Row, Sheet, plain, split_rows
from tileviz.engine.io.annotations.times import TypedEvent
from tileviz.engine.io.annotations.values import UNNAMED, is_number, label, number, size
from tileviz.engine.wording import listed

#: Open Images' table of the names that its classes' codes, such as /m/011k07, stand for.
_CLASS_NAMES = re.compile(r"(.*class-descriptions.*|classes)\.csv")
#: A box that ends before this is in shares of the picture, since no real box is so few pixels across.
_LARGEST_SHARE = 1.1
#: How many lines of a text file may come before its header.
_TITLE_LINES = 5


class Table(Parser):
    name = "CSV"
    typed = True
    names_are_paths = True

    def recognises(self, content: Any, path: Path) -> bool:
        return True

    def read(self, content: Any, path: Path) -> None:
        if "submission" in path.name.lower() and path != self.sources.named:
            raise UserError("a submission holds placeholders or guesses, not labels; name it to use it")
        if _CLASS_NAMES.fullmatch(path.name.lower()) and "/m/" in content:
            return  # It is read by `finish`.
        sheet = read_sheet(content, self.sources.has_picture)
        if boris.is_boris(sheet):
            self.found.format = "BORIS"
            sheet = boris.with_spans(sheet, path, self.found)
        self.read_sheet(sheet, path)

    def read_sheet(self, sheet: Sheet, path: Path) -> None:
        wanted = self.sources.corrections.label_column
        columns = find_columns(sheet, self.sources.has_picture, wanted)
        if columns.file is None and columns.times is None:
            raise UserError(NO_HEADER)
        self._account_for(columns, sheet, path)
        reader = _RowReader(sheet, columns, path)
        if " " in reader.separators:
            self.found.doubts.append(
                f"In {path.name}, each word of a label was taken for a class of its own."
            )
        for row in self.sources.progress.track("Reading annotations", sheet.rows):
            record = None
            try:
                record = reader.new_record(row)
                self.found.records.append(record)
                reader.fill(record, row)
            except MALFORMED as error:
                self.found.skip(path, f"line {row.line}", error, record)

    def finish(self) -> None:
        """Put names in the place of Open Images' codes."""
        for path in self.sources.files:
            if self.found.records and _CLASS_NAMES.fullmatch(path.name.lower()):
                with self.found.skipping(path):
                    rows = [row for row in split_rows(read_text(path), ",") if row.cell(0).startswith("/")]
                    if names := {row.cell(0): label(row.cell(1)) for row in rows}:
                        self._rename(names)
                        self.found.helpers.append(path)

    def _rename(self, names: dict[str, str]) -> None:
        for record in self.found.records:
            record.labels = [names.get(code, code) for code in record.labels]
            record.boxes = [box._replace(label=names.get(box.label, box.label)) for box in record.boxes]

    def _account_for(self, columns: Columns, sheet: Sheet, path: Path) -> None:
        """Offer the columns that could be the labels, and state what was guessed or left unused.

        Raises `UserError` if the table has nothing to read.
        """
        choices = tuple(sheet.headings[column] for column in columns.candidates)
        chosen = () if columns.label is None else (sheet.headings[columns.label],)
        if choices:
            self.found.offers.append(Offer("label_column", choices, chosen))
        if not (chosen or columns.marks or columns.box):
            hint = f"; say which of {listed(choices)} is the label column" if choices else ""
            raise UserError(NO_HEADER + hint)
        if unused := unused_places(sheet, columns):
            if any(plain(heading).startswith(("start", "begin", "onset")) for heading in unused):
                raise UserError(
                    "events need a 'start' and an 'end' column, both in seconds or both in frames"
                )
            self.found.note(path, f"{listed(unused)} may give a box or a time, but could not be used")
        self.found.doubts += _doubts(columns, sheet, path.name, self.sources.corrections.label_column)


def _doubts(columns: Columns, sheet: Sheet, file: str, wanted: str | None) -> list[str]:
    """Return a sentence for each thing that had to be assumed of a table's columns."""
    doubts = []
    if columns.label is not None:
        heading = sheet.headings[columns.label]
        others = [sheet.headings[column] for column in columns.candidates if column != columns.label]
        rivals = [other for other in others if plain(other) in LABEL_HEADINGS]
        if wanted and plain(wanted) != plain(heading):
            doubts.append(f"{file} has no column “{wanted}”, so its labels are from “{heading}”.")
        elif columns.guessed:
            doubts.append(f"The column “{heading}” of {file} was taken for the labels.")
        elif rivals and not wanted:
            doubts.append(f"The labels in {file} are from “{heading}”, but could be from {listed(rivals)}.")
    elif columns.box:
        doubts.append(f"{file} has no known column of labels, so every box is an “{UNNAMED}”.")
    if columns.box and columns.box.form == "corner":
        first = sheet.headings[columns.box.columns[0]]
        if len(columns.box.columns) == 1:
            doubts.append(f"The column “{first}” of {file} was read as left, top, width and height.")
        elif plain(first) == "x":
            doubts.append(
                f"In {file}, x and y were read as a box's top left corner. "
                "If they are its centre, head them cx and cy."
            )
    if columns.times and columns.times.unit == "frames" and columns.times.ending == "stop":
        doubts.append(
            f"In {file}, frames were counted from 0, and an event stops before its end frame. "
            "If that frame is part of it, head the column last_frame."
        )
    return doubts


class TextTable(Table):
    """A table in a .txt file, as spreadsheets save "Unicode text"."""

    def recognises(self, content: list[Line], path: Path) -> bool:
        for line in content[:_TITLE_LINES]:
            if not line.text[0].isdigit():  # This passes quickly over YOLO's many files.
                for separator in SEPARATORS:
                    if separator in line.text and is_header(line.text.split(separator)):
                        return True
        is_named = path == self.sources.named
        return is_named and bool(content) and content[0].text.count("\t") > 1

    def read(self, content: list[Line], path: Path) -> None:
        super().read(read_text(path), path)


class _RowReader:
    """Turns the rows of one table into records."""

    def __init__(self, sheet: Sheet, columns: Columns, path: Path) -> None:
        self._sheet = sheet
        self._columns = columns
        self._path = path
        self._file_split = split_within(path.stem)
        self._has_instants = boris.is_boris(sheet)  # Its POINT events stop when they start.
        #: The characters that part the labels in one cell.
        self.separators = _label_separators(sheet, columns.label)

    def new_record(self, row: Row) -> Record:
        """Return a record of a row's picture, without its labels."""
        columns = self._columns
        name = self._path.stem if columns.file is None else row.cell(columns.file)
        if not name:
            raise ValueError("the file name is empty")
        split = row.cell(columns.split)
        return Record(
            self._path,
            (name,),
            split=split_named(split) or split.casefold() or self._file_split,
            group=row.cell(columns.group) or None,
            any_video=columns.file is None,
        )

    def fill(self, record: Record, row: Row) -> None:
        columns = self._columns
        confidence = row.cell(columns.confidence)
        if is_number(confidence) and number(confidence) == 0:
            return  # The row says that its class is absent.
        if cells.is_structured(row.cell(columns.label)):
            cells.add_structured(row.cell(columns.label), record)
            return
        names = self._labels(row)
        if events := self._events(names, row):
            record.events = events
        elif boxes := self._boxes(names, row):
            record.boxes = boxes
            record.relative = max(boxes[0].xyxy) <= _LARGEST_SHARE
            record.size = size(row.cell(columns.width), row.cell(columns.height))
        else:
            record.labels = names

    def _labels(self, row: Row) -> list[str]:
        headings = self._sheet.headings
        columns = self._columns
        # Unquoted labels spill past the last column, which is harmless only if it is theirs.
        spilled = [cell for cell in row.cells[len(headings) :] if cell]
        if spilled and columns.label != len(headings) - 1:
            raise ValueError("more cells than the header has; put a cell that holds the separator in quotes")
        if columns.marks:
            marked = [column for column in columns.marks if row.cell(column).casefold() in PRESENT]
            return [label(headings[column]) for column in marked]
        cell = row.cell(columns.label)
        if spilled and cell.startswith("["):
            return cells.split_labels(",".join([cell, *spilled]), self.separators)
        return [*cells.split_labels(cell, self.separators), *map(label, spilled)]

    def _events(self, names: list[str], row: Row) -> tuple[TypedEvent, ...]:
        times = self._columns.times
        if times is None:
            return tuple(filter(None, map(cells.timed_event, names)))
        start = row.cell(times.start)
        end = row.cell(times.end)
        if not start and not end:
            return ()
        if not names:
            raise ValueError("the label is empty")
        ending = "last" if start == end and self._has_instants else times.ending
        return tuple(TypedEvent(name, start, end, times.unit, ending) for name in names)

    def _boxes(self, names: list[str], row: Row) -> list[Box]:
        box = self._columns.box
        corners = cells.corners_of([row.cell(column) for column in box.columns], box.form) if box else None
        if corners is None:
            return []
        if self._columns.label is None:
            return [Box(UNNAMED, corners)]
        if not names:
            raise ValueError("the label is empty")
        return [Box(name, corners) for name in names]


def _label_separators(sheet: Sheet, column: int | None) -> str:
    """Return the characters between the labels of a cell.

    Commas count under a plural heading. Spaces count between numbers, and under a plural heading if that
    makes for fewer classes, as it does with "haze", "road" and "haze road" but not with "golden retriever".
    """
    if column is None:
        return ";|"
    values = set(sheet.filled(column))
    words = {word for value in values for word in value.split()}
    is_plural = plain(sheet.headings[column]) in PLURAL_HEADINGS
    separators = ";|," if is_plural else ";|"
    has_separators = any(re.search(r"[;|,\[{]", value) for value in values)
    are_numbers = all(word.isdecimal() for word in words)
    has_spaces = any(" " in value for value in values)
    if has_spaces and not has_separators and (are_numbers or (is_plural and len(words) < len(values))):
        return separators + " "
    return separators
