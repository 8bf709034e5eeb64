"""Caltech's birds and NABirds: text files side by side, whose lines start with the id of a picture."""

from functools import cached_property
from pathlib import Path

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.loading import Line, read_lines
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.values import from_corner, label, number

_PICTURES = "images.txt"
_KINDS = "image_class_labels.txt"
_NAMES = "classes.txt"
_BOXES = "bounding_boxes.txt"
_SPLITS = "train_test_split.txt"


class Cub(Parser):
    name = "CUB"

    @cached_property
    def _folders(self) -> set[Path]:
        return {path.parent for path in self.sources.files if path.name == _KINDS}

    def recognises(self, content: list[Line], path: Path) -> bool:
        return path.name in (_PICTURES, _KINDS, _NAMES, _BOXES, _SPLITS) and path.parent in self._folders

    def read(self, content: list[Line], path: Path) -> None:
        if path.name != _KINDS:
            return  # They are all read together.
        pictures, names, boxes, splits = (
            self._by_id(path.with_name(name)) for name in (_PICTURES, _NAMES, _BOXES, _SPLITS)
        )
        for line in content:
            with self.found.skipping(path, f"line {line.number}"):
                key, kind = line.text.split()
                name = label(names.get(kind, kind))
                record = Record(path, (pictures[key],), labels=[name])
                if key in splits:
                    record.split = "train" if splits[key] == "1" else "test"
                if key in boxes:
                    record.boxes.append(Box(name, from_corner(*map(number, boxes[key].split()))))
                self.found.records.append(record)

    def _by_id(self, path: Path) -> dict[str, str]:
        """Return what follows the id on each line of a file, which may be missing."""
        if not path.exists():
            return {}
        self.found.helpers.append(path)
        return dict(line.text.split(maxsplit=1) for line in read_lines(path))
