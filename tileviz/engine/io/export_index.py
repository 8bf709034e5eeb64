"""The table in a folder of exported heatmaps that says which picture each file shows."""

import csv
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.tables import write_csv

INDEX_NAME = "heatmap-files.csv"
_HEADER = ["file", "picture", "frame"]


class Source(NamedTuple):
    """A source is the path of a picture, and for one frame of a video its number."""

    picture: str
    frame: str = ""


class ExportIndex:
    """The index of one folder. It keeps the rows of earlier exports, and is written when its block ends."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / INDEX_NAME
        self._sources = self._earlier_sources()
        self._changed = False

    def _earlier_sources(self) -> dict[str, Source]:
        if not self._path.is_file():
            return {}
        try:
            with self._path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
                header, *rows = list(csv.reader(stream)) or [_HEADER]
        except (OSError, csv.Error) as error:
            raise UserError(f"Cannot read {self._path}: {reason(error)}.") from None
        if header != _HEADER:
            raise UserError(
                f"{self._path} is not as tileviz writes it, so it cannot be added to. "
                "Move it away, or choose another folder."
            )
        return {row[0]: Source(*row[1:]) for row in rows if len(row) == len(_HEADER)}

    def source_of(self, file: Path) -> Source | None:
        return self._sources.get(file.name)

    def add(self, files: list[Path], sample: Sample, frame: int | None = None) -> None:
        """Note that these files show a picture, a whole video, or one `frame` of a video."""
        is_a_frame = sample.frames is not None and frame is not None
        for file in files:
            self._sources[file.name] = Source(str(sample.path), str(frame) if is_a_frame else "")
            self._changed = True

    def __enter__(self) -> "ExportIndex":
        return self

    def __exit__(self, *exception: object) -> None:
        self.write()  # Even after a failure or a cancellation, since the files so far stay.

    def write(self) -> None:
        if self._changed:
            write_csv(self._path, [_HEADER, *((name, *source) for name, source in self._sources.items())])
