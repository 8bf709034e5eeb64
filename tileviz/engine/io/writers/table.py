"""Write labels as a CSV table, with a row for each picture's labels, each box and each event."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.tables import from_text, write_csv
from tileviz.engine.io.writers.files import Files
from tileviz.engine.io.writers.objects import objects_of, plain_number
from tileviz.engine.io.writers.original import Original

TABLE_NAME = "labels.csv"
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_FRAMES = ("start_frame", "last_frame")
_HEADINGS = ("file", "label", "split", "group", *_CORNERS, *_FRAMES)
#: A name that a reader would take for several, for a number or for a missing value.
_MISREAD = re.compile(r".*[;|,].*|[\[({'].*|\d[\d ]*( \d+|\.0)|nan|#?n/?a|<na>|null|\?", re.IGNORECASE)


def table_files(samples: Sequence[Sample], original: Original, with_places: bool = True) -> Files:
    """Return the table. It has only the columns that some row fills, and a stack's slices share a row."""

    def write(path: Path, _: object) -> None:
        firsts = [sample for sample in samples if not sample.slice_number]
        rows = [row for s in firsts for row in _rows(s, original.cells.get(s.path, {}), with_places)]
        filled = {heading for row in rows for heading, cell in row.items() if cell is not None}
        headings = [heading for heading in (*_HEADINGS, *original.headings) if heading in filled]
        write_csv(path, [headings, *([row.get(heading) for heading in headings] for row in rows)])

    return {TABLE_NAME: write}


def _rows(sample: Sample, others: Mapping[str, str], with_places: bool) -> Iterator[dict[str, object]]:
    own: dict[str, object] = {"file": sample.id, "split": sample.split, "group": sample.group}
    own |= {heading: _repeated(cell) for heading, cell in others.items()}
    objects = objects_of(sample) if with_places and sample.frames is None else []
    if sample.labels or not (objects or sample.events):
        yield own | {"label": _cell(sample.labels)}
    for item in objects:
        corners = zip(_CORNERS, map(plain_number, item.xyxy), strict=True)
        yield own | {"label": _cell([item.label]), **dict(corners)}
    for event in sample.events:
        frames = zip(_FRAMES, (event.first, event.end - 1), strict=True)
        yield own | {"label": _cell([event.label]), **dict(frames)}


def _repeated(cell: str) -> str | Decimal:
    """Return a cell of the source. As text, -1.5 would get an apostrophe, like a formula."""
    return Decimal(cell) if re.fullmatch(r"-\d+(\.\d+)?([eE][-+]?\d{1,3})?", cell) else from_text(cell)


def _cell(labels: Sequence[str]) -> str | int:
    """Return labels with semicolons between them, or as a JSON list if they would be misread so."""
    if any(map(_MISREAD.fullmatch, labels)):
        return json.dumps(list(labels), ensure_ascii=False)
    text = ";".join(labels)
    # As text, the label -1 would get the apostrophe that keeps a formula from running.
    return int(text) if re.fullmatch(r"-[1-9][0-9]{0,8}", text) else text
