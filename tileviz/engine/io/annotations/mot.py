"""The MOT challenge: gt/gt.txt has a row for each box in the numbered frames of the folder img1 beside it."""

from pathlib import Path

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.loading import Line
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.tables.sheet import split_rows
from tileviz.engine.io.annotations.values import UNNAMED, from_corner, number


class Mot(Parser):
    name = "MOT"

    def recognises(self, content: list[Line], path: Path) -> bool:
        return path.name.lower() == "gt.txt" and path.parent.name.lower() == "gt"

    def read(self, content: list[Line], path: Path) -> None:
        names = self._names(path)
        sequence = path.parent.parent.name
        frames: dict[int, Record] = {}
        for line in self.sources.progress.track("Reading annotations", content):
            separator = next((mark for mark in ";\t" if mark in line.text), ",")
            rows = split_rows(line.text.rstrip(",;"), separator)
            if not rows:
                continue
            with self.found.skipping(path, f"line {line.number}"):
                frame, _track, x, y, width, height, *more = map(number, rows[0].cells)
                record = frames.setdefault(int(frame), Record(path, (f"{sequence}/img1/{int(frame):06}",)))
                # Older sequences have no class, or -1 for it. A box that does not count has a 0 before it.
                counts, kind, *_ = [*more, -1, -1]
                if counts:
                    name = UNNAMED if kind < 1 else names.get(int(kind) - 1, f"{kind:g}")
                    record.boxes.append(Box(name, from_corner(x, y, width, height)))
        self.found.records += frames.values()

    def _names(self, path: Path) -> dict[int, str]:
        """Return the class names that CVAT puts beside gt.txt, counted from 0."""
        for config in self.sources.configs.naming:
            if config.path.parent == path.parent:
                self.found.helpers.append(config.path)
                return config.names
        return {}
