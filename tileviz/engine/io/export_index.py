"""The table in a folder of results that says which files tileviz wrote, and which picture each shows."""

import csv
import os
from collections.abc import Iterable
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
    """A source is the path of a picture, and for one frame of a video its number.

    A file that is about all the pictures has no `picture`, nor has a label image whose classes are lost.
    """

    picture: str = ""
    frame: str = ""


def read_index(path: Path) -> dict[str, Source]:
    """Return the source of each file, by its path within the index's folder."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            header, *rows = list(csv.reader(stream)) or [_HEADER]
    except (OSError, csv.Error) as error:
        raise UserError(f"Cannot read {path}: {reason(error)}.") from None
    if header != _HEADER:
        raise UserError(
            f"{path} is not as tileviz writes it, so it cannot be added to. "
            "Move it away, or choose another folder."
        )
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


class ExportIndex:
    """The index of one folder. It keeps the rows of earlier exports, and is written when its block ends."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / INDEX_NAME
        self._sources = read_index(self._path) if self._path.is_file() else {}
        self._changed = False

    def source_of(self, name: str) -> Source | None:
        return self._sources.get(name)

    def add(self, names: Iterable[str], sample: Sample | None, frame: int | None = None) -> None:
        """Note that these files show a picture, a whole video, one `frame` of a video, or with None all."""
        source = Source()
        if sample:
            is_a_frame = sample.frames is not None and frame is not None
            source = Source(str(sample.path), str(frame) if is_a_frame else "")
        for name in names:
            self._sources[name] = source
            self._changed = True

    def disown_label_images(self) -> None:
        """Part the label images so far from their pictures, since their values are to get other names."""
        self.add([name for name in self._sources if name.endswith(LABELS_ENDING)], None)

    def __enter__(self) -> "ExportIndex":
        return self

    def __exit__(self, *exception: object) -> None:
        # This is so even after a failure or a cancellation, since the files so far stay.
        if self._changed:
            write_csv(self._path, [_HEADER, *((name, *source) for name, source in self._sources.items())])
