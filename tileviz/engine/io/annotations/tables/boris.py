"""BORIS's event exports, rewritten as tables with a row for each event.

The aggregated export is one already. The tabular export has a START row and a STOP row for each event.
"""

from pathlib import Path

from tileviz.engine.io.annotations.records import Annotations
from tileviz.engine.io.annotations.tables.sheet import Row, Sheet, plain
from tileviz.engine.io.annotations.values import is_number, number
from tileviz.engine.io.names import folded

_STATUSES = {"START", "STOP", "POINT"}


def is_tabular(headings: list[str]) -> bool:
    """Say whether plain headings are those of the tabular export, in its older or its newer form."""
    return {"time", "behavior"} <= set(headings) and bool({"status", "behaviortype"} & set(headings))


def is_boris(sheet: Sheet) -> bool:
    headings = [plain(heading) for heading in sheet.headings]
    return is_tabular(headings) or {"behavior", "behaviortype"} <= set(headings)


def doubts_of_times(sheet: Sheet, file: str) -> list[str]:
    """Return a doubt for each sign that an export's times do not count from the start of their videos."""
    column_of = {plain(heading): column for column, heading in enumerate(sheet.headings)}
    doubts = []
    offsets = sheet.filled(column_of["timeoffsets"]) if "timeoffsets" in column_of else []
    if any(is_number(offset) and number(offset) for offset in set(offsets)):
        doubts.append(f"{file} has a time offset, which was not taken off its events.")
    if "observationid" in column_of:
        media = column_of.get("mediafilename", column_of.get("mediafilepath"))
        pairs = {(row.cell(column_of["observationid"]), row.cell(media)) for row in sheet.rows}
        if len(pairs) > len({observation for observation, _ in pairs}):
            doubts.append(
                f"An observation in {file} spans several videos. Its times were counted from the start of "
                "each video, but BORIS counts them from the start of the first."
            )
    return doubts


def with_spans(sheet: Sheet, path: Path, found: Annotations) -> Sheet:
    """Return a tabular export with a start and a stop in each row. A POINT stops when it starts."""
    headings = [plain(heading) for heading in sheet.headings]
    if not is_tabular(headings):
        return sheet
    time = headings.index("time")
    status = headings.index("status" if "status" in headings else "behaviortype")
    # A STOP ends the event that agrees with it in all of these.
    identifying = [
        column
        for column, heading in enumerate(headings)
        if heading in ("observationid", "subject", "behavior")
        or heading.startswith(("modifier", "mediafile"))
    ]
    started: dict[tuple[str, ...], Row] = {}
    events = []
    for row in sheet.rows:
        key = tuple(folded(row.cell(column)) for column in identifying)
        word = row.cell(status).upper()
        if word == "POINT":
            events.append(_spanning(row, row, time))
        elif word == "START" and key not in started:
            started[key] = row
        elif word == "STOP" and key in started:
            events.append(_spanning(started.pop(key), row, time))
        elif word in _STATUSES:
            found.note(path, f"line {row.line}: this {word} is out of turn")
        else:
            found.note(path, f"line {row.line}: expected START, STOP or POINT, not {word!r}")
    for row in started.values():
        found.note(path, f"line {row.line}: this START has no STOP")
    return Sheet(["start", "stop", *sheet.headings], events)


def _spanning(first: Row, last: Row, time: int) -> Row:
    return Row(first.line, [first.cell(time), last.cell(time), *first.cells])
