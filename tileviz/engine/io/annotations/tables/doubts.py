"""Say what had to be assumed of a table's columns."""

from tileviz.engine.dataset.splits import split_named
from tileviz.engine.io.annotations.tables.columns import (
    LABEL_HEADINGS,
    SPLIT_FLAGS,
    Columns,
    are_measures,
    is_remark_heading,
)
from tileviz.engine.io.annotations.tables.rows import says_absent
from tileviz.engine.io.annotations.tables.sheet import Sheet, plain
from tileviz.engine.io.annotations.values import UNNAMED
from tileviz.engine.wording import listed


def doubts_of(columns: Columns, sheet: Sheet, file: str, wanted: str | None) -> list[str]:
    """Return a sentence for each assumption. `wanted` is the column that the user gave for the labels."""
    doubts = [
        _of_labels(columns, sheet, file, wanted),
        _of_box(columns, sheet, file),
        _of_frames(columns, file),
        _of_confidence(columns, sheet, file),
        _of_splits(columns, sheet, file),
    ]
    return [doubt for doubt in doubts if doubt]


def _of_labels(columns: Columns, sheet: Sheet, file: str, wanted: str | None) -> str | None:
    read = [*columns.labels, *columns.marks]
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
        if not _say_the_same(sheet, columns.label, column)
    ]
    if rivals and not wanted:
        return f"The labels in {file} are from “{heading}”, but could be from {listed(rivals)}."
    return None


def _say_the_same(sheet: Sheet, first: int, second: int) -> bool:
    """Say whether two columns divide the rows alike, as a class's name and its number do."""
    pairs = {(row.cell(first), row.cell(second)) for row in sheet.rows}
    return len(pairs) == len({one for one, _ in pairs}) == len({other for _, other in pairs})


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
