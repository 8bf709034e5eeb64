"""A table with a row for each picture, box or event, and what had to be assumed of its columns."""

import re
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.reading import Offer
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED, Line, read_text
from tileviz.engine.io.annotations.records import Parser, Sources, name_numbers, rename
from tileviz.engine.io.annotations.tables import boris
from tileviz.engine.io.annotations.tables.columns import (
    LABEL_HEADINGS,
    SPLIT_FLAGS,
    Columns,
    are_measures,
    find_columns,
    is_remark_heading,
    other_columns,
    say_the_same,
    unused_places,
    without_labels,
)
from tileviz.engine.io.annotations.tables.header import NO_HEADER, is_header, read_sheet
from tileviz.engine.io.annotations.tables.rows import RowReader, says_absent
from tileviz.engine.io.annotations.tables.sheet import SEPARATORS, Sheet, plain, split_rows
from tileviz.engine.io.annotations.values import UNNAMED, label
from tileviz.engine.wording import listed

#: Open Images' table of the names that its classes' codes, such as /m/011k07, stand for.
_CLASS_NAMES = re.compile(r"(.*class-descriptions.*|classes)\.csv")
#: The names of tables that a competition hands out to be filled in, or that a model wrote.
_PLACEHOLDERS = re.compile(r"submission|sample[ _-]?sub|prediction|(\b|_)preds?(\b|_)", re.IGNORECASE)
_EVENT_STARTS = ("start", "begin", "onset", "starttime", "begintime", "startframe", "starts", "onsets")
#: How many lines of a text file may come before its header.
_TITLE_LINES = 5


def doubts_of(columns: Columns, sheet: Sheet, file: str, wanted: str | None) -> list[str]:
    """Return a sentence for each assumption. `wanted` is the column that the user gave for the labels."""
    doubts = [
        _of_labels(columns, sheet, file, wanted),
        _of_group(columns, sheet, file),
        _of_box(columns, sheet, file),
        _of_frames(columns, file),
        _of_confidence(columns, sheet, file),
        _of_splits(columns, sheet, file),
    ]
    return [doubt for doubt in doubts if doubt]


def _of_labels(columns: Columns, sheet: Sheet, file: str, wanted: str | None) -> str | None:
    read = [*columns.labels, *columns.marks, columns.group]
    others = [sheet.headings[column] for column in columns.candidates if column not in read]
    if columns.marks and (others := [name for name in others if not is_remark_heading(name)]):
        marks = [sheet.headings[column] for column in columns.marks]
        return f"In {file}, {listed(marks)} were each taken for a class, and {listed(others)} not used."
    if columns.label is None:
        unnamed = f"{file} has no known column of labels, so every box is an “{UNNAMED}”."
        return unnamed if columns.box else None

    heading = sheet.headings[columns.label]
    if wanted and plain(wanted) != plain(heading):
        return f"{file} has no column “{wanted}”, so its labels are from “{heading}”."
    if are_measures(set(sheet.filled(columns.label))):
        return f"The column “{heading}” of {file} looks like a measure, but each value was taken for a class."
    if columns.guessed:
        return f"The column “{heading}” of {file} was taken for the labels."
    rivals = [
        sheet.headings[column]
        for column in columns.candidates
        if column not in read and plain(sheet.headings[column]) in LABEL_HEADINGS
        if not say_the_same(sheet, columns.label, column)
    ]
    if rivals and not wanted:
        return f"The labels in {file} are from “{heading}”, but could be from {listed(rivals)}."
    return None


def _of_group(columns: Columns, sheet: Sheet, file: str) -> str | None:
    if columns.group is None or plain(sheet.headings[columns.group]) == "group":
        return None
    return (
        f"The column “{sheet.headings[columns.group]}” of {file} was taken for the group, which stays on one "
        "side of every random split. If it is none, give it another heading."
    )


def _of_box(columns: Columns, sheet: Sheet, file: str) -> str | None:
    box = columns.box
    if box is None or not box.assumed:
        return None
    if len(box.columns) == 1:
        heading = sheet.headings[box.columns[0]]
        if box.form == "edges":
            return f"The column “{heading}” of {file} was read as two corners. If it has sizes, head it xywh."
        return f"The column “{heading}” of {file} was read as a corner and a size. If not, head it xyxy."
    if box.form == "centre":
        return (
            f"In {file}, x and y were read as a box's centre. If they are a corner, head them left and top."
        )
    return f"In {file}, x and y were read as a box's corner. If they are its centre, head them cx and cy."


def _of_frames(columns: Columns, file: str) -> str | None:
    if columns.times is None or (columns.times.unit, columns.times.ending) != ("frames", "stop"):
        return None
    return (
        f"In {file}, frames were counted from 0, and an event stops before its end frame. "
        "If that frame is part of it, head the column last_frame."
    )


def _of_confidence(columns: Columns, sheet: Sheet, file: str) -> str | None:
    if columns.confidence is None or plain(sheet.headings[columns.confidence]) != "score":
        return None
    if not any(map(says_absent, sheet.filled(columns.confidence))):
        return None
    return f"In {file}, a score of 0 was taken to say that the row's class is absent."


def _of_splits(columns: Columns, sheet: Sheet, file: str) -> str | None:
    if columns.split is None or plain(sheet.headings[columns.split]) in SPLIT_FLAGS:
        return None
    strange = sorted(name for name in set(sheet.filled(columns.split)) if not split_named(name))
    if not strange:
        return None
    return f"{file} has the splits {listed(strange)}, which are none of train, val and test."


class Table(Parser):
    name = "CSV"
    typed = True
    names_are_paths = True

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self._guessed: list[tuple[Sheet, Columns, Path]] = []
        self._unlabelled: list[tuple[Sheet, Columns, Path]] = []

    def recognises(self, content: Any, path: Path) -> bool:
        return True

    def read(self, content: Any, path: Path) -> None:
        if _CLASS_NAMES.fullmatch(path.name.lower()) and "/m/" in content:
            return  # It is read by `finish`.
        sheet = read_sheet(content, self.sources.has_picture)
        if boris.is_boris(sheet):
            self.found.format = "BORIS"
            self.found.doubts += boris.doubts_of_times(sheet, path.name)
            sheet = boris.with_spans(sheet, path, self.found)
        self.read_sheet(sheet, path)

    def read_sheet(self, sheet: Sheet, path: Path) -> None:
        is_named = path == self.sources.named
        if _PLACEHOLDERS.search(path.name) and not is_named:
            raise UserError("it seems to hold placeholders or guesses, not labels; name it to use it")
        columns = find_columns(sheet, self.sources)
        if columns.file is None and columns.times is None:
            raise UserError(NO_HEADER)
        if not sheet.rows:
            raise UserError("it has no rows under its header")
        choices = tuple(sheet.headings[column] for column in columns.candidates)
        if columns.guessed and not is_named:
            self._guessed.append((sheet, columns, path))
        else:
            self._read_rows(sheet, columns, path)
        if choices:
            self.found.offers.append(Offer("label_column", choices))

    def _read_rows(self, sheet: Sheet, columns: Columns, path: Path) -> None:
        reader = RowReader(sheet, columns, path)
        if not (columns.labels or columns.marks or columns.box):
            self._unlabelled.append((sheet, columns, path))
            if columns.split is None or columns.times:
                raise UserError(_no_labels(sheet, columns))
            self.found.split_records += [
                reader.new_record(row) for row in sheet.rows if row.cell(columns.file)
            ]
            if columns.candidates:
                self.found.note(path, f"only its splits were read, as {_no_labels(sheet, columns)}")
            return
        self._account_for(columns, sheet, path)
        if " " in reader.separators:
            self.found.doubts.append(
                f"In {path.name}, each word of a label was taken for a class of its own."
            )
        self._add_records(reader, sheet, columns, path)

    def _add_records(self, reader: RowReader, sheet: Sheet, columns: Columns, path: Path) -> None:
        others, unkept = other_columns(sheet, columns) if self.sources.in_full else ([], [])
        self.found.unread_columns += [sheet.headings[column] for column in unkept]
        for row in self.sources.progress.track("Reading annotations", sheet.rows):
            record = None
            try:
                record = reader.new_record(row)
                record.cells = tuple((sheet.headings[n], row.cell(n)) for n in others if row.cell(n))
                self.found.records.append(record)
                reader.fill(record, row)
            except MALFORMED as error:
                self.found.skip(path, f"line {row.line}", error, record)

    def finish(self) -> None:
        self._read_guessed()
        self._name_codes()
        name_numbers(self.found, self.sources)

    def stand_in(self) -> None:
        """Read a table of groups. It must name every picture, since one that it omits would be unlisted."""
        for sheet, columns, path in self._unlabelled:
            if columns.group is None or columns.file is None or columns.times:
                continue
            names = set(filter(self.sources.has_picture, sheet.filled(columns.file)))
            if len(names) >= len(self.sources.pictures):
                self.found.problems = [each for each in self.found.problems if each.path != str(path)]
                self.found.doubts += filter(None, [_of_group(columns, sheet, path.name)])
                self._add_records(RowReader(sheet, columns, path), sheet, columns, path)

    def _read_guessed(self) -> None:
        """Read the tables whose column of labels is a guess, unless something surer gives the labels."""
        has_surer = bool(self.found.records) or self.sources.in_class_folders
        for sheet, columns, path in self._guessed:
            is_needed = not has_surer or columns.box or columns.times
            with self.found.skipping(path):
                self._read_rows(sheet, columns if is_needed else without_labels(sheet, columns), path)

    def _name_codes(self) -> None:
        """Put names in the place of Open Images' codes."""
        for path in self.sources.files:
            if self.found.records and _CLASS_NAMES.fullmatch(path.name.lower()):
                with self.found.skipping(path):
                    rows = [row for row in split_rows(read_text(path), ",") if row.cell(0).startswith("/")]
                    if names := {row.cell(0): label(row.cell(1)) for row in rows}:
                        rename(self.found, names)
                        self.found.helpers.append(path)

    def _account_for(self, columns: Columns, sheet: Sheet, path: Path) -> None:
        """State which column gave the labels, and what was guessed or left unused."""
        if columns.labels and not any(map(sheet.filled, columns.labels)):
            raise UserError(f"its column “{sheet.headings[columns.labels[0]]}” is empty")
        if columns.label in columns.candidates:
            chosen = (sheet.headings[columns.label],)
            self.found.offers.append(Offer("label_column", chosen, chosen))
        if unused := unused_places(sheet, columns, self.sources.has_videos):
            if any(plain(heading) in _EVENT_STARTS for heading in unused):
                raise UserError(
                    "events need a 'start' and an 'end' column, both in seconds or both in frames"
                )
            self.found.note(path, f"{listed(unused)} may give a box or a time, but could not be used")
        self.found.doubts += doubts_of(columns, sheet, path.name, self.sources.corrections.label_column)


def _no_labels(sheet: Sheet, columns: Columns) -> str:
    """Return why a table that names pictures gave no labels."""
    choices = [sheet.headings[column] for column in columns.candidates]
    if not choices:
        return NO_HEADER
    return (
        f"no column is known to hold labels; say if {listed(choices, conjunction='or')} is the label column"
    )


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
