"""The table in a folder of results that says which picture each of its files shows."""

import csv
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.tables import from_text, write_csv

INDEX_NAME = "heatmap-files.csv"
OUTLINES_NAME = "outlines.json"
#: The name of each predicted label image ends so.
LABELS_ENDING = "-labels.png"
_HEADER = ["file", "picture", "frame"]


class Source(NamedTuple):
    """A source is the path of a picture, and for a frame of a video or a slice of a stack its number.

    A file that is about all the pictures has no `picture`.
    """

    picture: str = ""
    frame: str = ""


def as_written(value: object) -> str:
    """Return a value, such as a path, as it reads after it has been written to a table."""
    return str(value).encode(errors="backslashreplace").decode()


def source_of(sample: Sample | None, frame: int | None = None) -> Source:
    if sample is None:
        return Source()
    number = sample.frame_in_file(frame)
    return Source(as_written(sample.path), "" if number is None else str(number))


def write_index(path: Path, sources: Mapping[str, Source]) -> None:
    write_csv(path, [_HEADER, *((name, *source) for name, source in sources.items())])


def read_index(path: Path) -> dict[str, Source]:
    """Return the source of each file, by its path within the index's folder."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            header, *rows = list(csv.reader(stream)) or [_HEADER]
    except (OSError, csv.Error) as error:
        raise UserError(f"Cannot read {path}: {reason(error)}.") from None
    if header != _HEADER:
        raise UserError(f"{path} is not an index of tileviz's results.")
    return {from_text(row[0]): Source(*row[1:]) for row in rows if len(row) == len(_HEADER)}


def unchanged_since_indexed(folder: Path) -> list[str]:
    """Return a folder's index and the files that it lists, without those that were changed after it.

    This tells which files are tileviz's own in a folder of results that has no record of their digests.
    """
    index = folder / INDEX_NAME
    if not os.path.isfile(index):
        return []
    try:
        listed = [name for name in read_index(index) if os.path.isfile(folder / name)]
    except UserError:
        return []
    written = index.stat().st_mtime_ns
    return [name for name in (*listed, INDEX_NAME) if (folder / name).stat().st_mtime_ns <= written]
