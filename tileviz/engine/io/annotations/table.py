"""A CSV of file and label, with optional columns for split, group, a box, and an event's times."""

import csv
import io
import re
from pathlib import Path

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.records import Annotations, Record, label, number, read_text, size
from tileviz.engine.io.annotations.times import TypedEvent
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.progress import Progress

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_PLURALS = ("labels", "classes", "categories", "tags")
_UNITS = ("", "time", "s", "sec", "secs", "seconds", "times", "timesec", "timeseconds", "timecode", "tc")
#: Each column's headings, best first, in lower case and without spaces or punctuation.
_HEADINGS = {
    "file": (
        *("file", "filename", "path", "filepath", "image", "imagename", "imagepath", "imagefile", "img"),
        *(
            "picture",
            "photo",
            "video",
            "videofile",
            "videoname",
            "recording",
            "clip",
            "imageid",
            "name",
            "id",
        ),
    ),
    "label": (
        "label",
        "labelname",
        "classname",
        "class",
        "category",
        "tag",
        *_PLURALS,
        "event",
        "action",
        "activity",
    ),
    "split": ("split", "set", "subset"),
    "group": ("group",),
    "start": tuple(word + unit for word in ("start", "begin", "from", "onset", "in") for unit in _UNITS),
    "stop": tuple(word + unit for word in ("end", "stop", "to", "offset", "out") for unit in _UNITS),
    "xmin": ("xmin", "x1", "bboxx", "left"),
    "ymin": ("ymin", "y1", "bboxy", "top"),
    "xmax": ("xmax", "x2", "right"),
    "ymax": ("ymax", "y2", "bottom"),
    "across": ("bboxwidth",),
    "down": ("bboxheight",),
    "width": ("imagewidth", "width"),
    "height": ("imageheight", "height"),
}

Rows = list[tuple[int, list[str]]]


def read_tables(files: list[Path], progress: Progress) -> Annotations:
    found = Annotations("CSV", typed=True)
    for path in files:
        with found.skipping(path):
            try:
                rows, columns, plural = _layout(read_text(path))
            except csv.Error as error:
                raise UserError(f"not valid CSV: {error}") from None
            for line, cells in progress.track("Reading annotations", rows):
                with found.skipping(path, f"line {line}"):
                    found.records.append(_record(path, cells, columns, plural))
    return found


def _rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]


def _layout(text: str) -> tuple[Rows, dict[str, int], bool]:
    """The data rows, where each column is, and whether a label cell may be a list with commas."""
    starts = {separator: _rows(text[:50_000], separator)[:30] for separator in ",;\t|"}
    for separator, rows in starts.items():
        for place, (_, cells) in enumerate(rows):
            headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
            columns = {
                column: headings.index(known[0])
                for column, names in _HEADINGS.items()
                if (known := [name for name in names if name in headings])
            }
            if "file" in columns and "label" in columns:
                if ("start" in columns) != ("stop" in columns) or {"startframe", "startms"} & {*headings}:
                    raise UserError("events need a 'start' and an 'end' column, in seconds or as timecodes")
                data = [row for row in _rows(text, separator)[place + 1 :] if row[1] != cells]
                return data, columns | {"end": len(cells)}, headings[columns["label"]] in _PLURALS
    # With no known heading, only two columns of which one holds file names are beyond doubt.
    for separator, rows in starts.items():
        for place, (_, cells) in enumerate(rows):
            files = [suffix(cell) in MEDIA_SUFFIXES for cell in cells]
            if len(cells) == 2 and sum(files) == 1:
                if place and {*map(str.casefold, rows[place - 1][1])} & {
                    *_HEADINGS["split"],
                    *_HEADINGS["group"],
                }:
                    break
                columns = {"file": files.index(True), "label": files.index(False), "end": 2}
                return _rows(text, separator)[place:], columns, False
    raise UserError("found no header row with a 'file' column and a 'label' column")


def _record(path: Path, cells: list[str], columns: dict[str, int], plural: bool) -> Record:
    row = {column: cells[place] for column, place in columns.items() if place < len(cells)}
    if not row.get("file"):
        raise ValueError("the file name is empty")
    # Unquoted labels spill past the last column, which is harmless only if it is theirs.
    spilled = list(filter(None, cells[columns["end"] :]))
    if spilled and columns["label"] != columns["end"] - 1:
        raise ValueError("more cells than the header has; put a cell that holds the separator in quotes")
    if row.get("label", "").startswith(("[{", "{")):
        raise ValueError("the label is JSON; export the boxes as COCO, VOC or YOLO instead")
    names = [*re.split("[;|,]" if plural else "[;|]", row.get("label", "")), *spilled]
    labels = [label(name) for name in names if name.strip()]
    split = row.get("split", "")
    record = Record(
        path, (row["file"],), split=split_named(split) or split.casefold() or split_named(path.stem)
    )
    record.group = row.get("group") or None
    if row.get("start") or row.get("stop"):
        record.events = tuple(
            TypedEvent(name, row.get("start", ""), row.get("stop", "")) for name in labels or [label("")]
        )
    elif any(row.get(edge) for edge in _EDGES):
        x0, y0 = number(row["xmin"]), number(row["ymin"])
        x1, y1 = (
            (x0 + number(row["across"]), y0 + number(row["down"]))
            if "across" in row
            else (number(row["xmax"]), number(row["ymax"]))
        )
        record.relative = max(x1, y1) <= 1  # As Open Images has them. No real box is a pixel wide.
        record.size = size(row.get("width"), row.get("height"))
        record.boxes = [Box(name, (x0, y0, x1, y1)) for name in labels or [label("")]]
    else:
        record.labels = labels
    return record
