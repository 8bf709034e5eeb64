"""YOLO: a text file for each picture, with a row of numbers for each object."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.loading import MALFORMED, Line
from tileviz.engine.io.annotations.records import Parser, Record, Sources
from tileviz.engine.io.annotations.values import from_centre, number, outlined, paired
from tileviz.engine.io.annotations.yolo_configs import Config, holds_names
from tileviz.engine.wording import listed

_ROW = re.compile(r"\d+(\.0*)?([\s,;]+[-+]?[\d.][\d.eE+-]*){4}")
_SEPARATOR = re.compile(r"\s*;\s*|,?\s+")
# How many numbers follow the class for each shape.
_BOX = 4
_TRIANGLE = 6
_TURNED_BOX = 8
#: Coordinates run from 0 to 1, and overshoot a little. One past this is in pixels.
_LARGEST_SHARE = 2
_OVERSHOOT = 0.02
#: The key points of a person in COCO, which the published pose models predict.
_BODY_KEY_POINTS = 17


class _Row(NamedTuple):
    """One object: the record and line that it is from, its class's number, and the numbers after that."""

    record: Record
    line: int
    kind: int
    values: list[float]


class Yolo(Parser):
    name = "YOLO"

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self._rows: dict[Path, list[_Row]] = defaultdict(list)  # By the folder of their files.

    def recognises(self, content: list[Line], path: Path) -> bool:
        if holds_names(path):
            return False
        if content and _ROW.match(content[0].text):
            return True
        expected = not content or bool(self.sources.configs.naming) or "labels" in path.parts[-3:-1]
        return expected and self.sources.has_picture(path.stem)

    def read(self, content: list[Line], path: Path) -> None:
        record = self._new_record(path)
        rows = self._rows[path.parent]
        for line in content:
            try:
                kind, *values = _numbers(line.text)
                if not kind.is_integer() or kind < 0 or len(values) < _BOX:
                    raise ValueError("expected a class and then 4 numbers, or the corners of a polygon")
                rows.append(_Row(record, line.number, int(kind), values))
            except MALFORMED as error:
                self.found.skip(path, f"line {line.number}", error, record)

    def unreadable(self, path: Path) -> None:
        if self.sources.has_picture(path.stem):
            self._new_record(path).incomplete = True

    def finish(self) -> None:
        """Make boxes of the rows. That waits until now, since only all of a dataset's rows show its kind."""
        if not any(self._rows.values()):
            self.found.records.clear()  # The files were empty, or were captions.
            return
        datasets = self._rows_by_config()
        for config, rows in datasets.items():
            self._add_boxes(rows, config)
        configs = [config for config in datasets if config]
        self.found.helpers += [config.path for config in configs]
        self.found.split_folders = self.sources.configs.splits
        self.found.rest_is_background = not any(config.skips_unlabelled for config in configs)

    def _new_record(self, path: Path) -> Record:
        folders = ["images" if part.lower() == "labels" else part for part in path.parts[-3:-1]]
        record = Record(path, ("/".join([*folders, path.stem]),), relative=True)
        self.found.records.append(record)
        return record

    def _rows_by_config(self) -> dict[Config | None, list[_Row]]:
        configs = self.sources.configs
        ruling = {folder: configs.ruling(folder) for folder in self._rows}
        # A config that has no label files of its own, as in a folder cfg/, serves those that have no config.
        homes = {config.home for own in ruling.values() for config in own}
        spare = [config for config in configs.naming if config.home not in homes]
        spare.sort(key=lambda config: not config.is_yaml)
        datasets: dict[Config | None, list[_Row]] = defaultdict(list)
        for folder, rows in self._rows.items():
            candidates = ruling[folder] or spare
            if not candidates:
                datasets[None] += rows
                continue
            config, *others = candidates
            datasets[config] += rows
            for other in others:
                if other.names != config.names:
                    self.found.doubts.append(
                        f"{other.path.name} names the classes otherwise than {config.path.name}, which was "
                        "used. Name it as the annotations to use it."
                    )
        return datasets

    def _add_boxes(self, rows: list[_Row], config: Config | None) -> None:
        names = config.names if config else {}
        rectangles_are_boxes = bool(config and config.rectangles_are_boxes)
        doubtful_rows = [] if rectangles_are_boxes else rows
        long_rows = [row.values for row in doubtful_rows if len(row.values) >= _TRIANGLE]
        has_key_points = bool(config and config.has_key_points)
        are_boxes = has_key_points or _start_with_boxes(long_rows)
        if not are_boxes and _hold_their_points(long_rows):
            are_boxes = True
            self.found.doubts.append(
                "The YOLO rows were read as boxes with key points, and not as polygons, "
                "since all are of one length and have their points inside the box."
            )
        if are_boxes and (has_key_points or not all(map(_is_tracked_box, long_rows))):
            self.found.unread.append("key points")
        elif any(len(row.values) % 2 or (are_boxes and len(row.values) > _BOX) for row in rows):
            self.found.unread.append("confidences or track ids")
        self.found.numbers.update(({row.kind: str(row.kind) for row in rows} | names).items())
        if _have_confidence_first([row.values for row in rows]):
            rows = [row._replace(values=row.values[1:]) for row in rows]
            self.found.doubts.append("The number after each YOLO class was taken for a confidence.")
        for row in rows:
            self.sources.progress.check()
            try:
                box = _box(names.get(row.kind, str(row.kind)), row.values, are_boxes)
                is_plain = rectangles_are_boxes and _is_rectangle(row.values)
                row.record.boxes.append(box._replace(shape=None) if is_plain else box)
            except ValueError as error:
                self.found.skip(row.record.source, f"line {row.line}", error, row.record)
        unnamed = [str(kind) for kind in sorted({row.kind for row in rows} - names.keys())]
        if unnamed and config:
            self.found.note(config.path, f"it has no name for class {listed(unnamed)}, so the number is used")
        elif unnamed:
            self.found.doubts.append(
                "The YOLO classes go by their numbers. Put their names in a data.yaml or a classes.txt."
            )


def _numbers(text: str) -> list[float]:
    text = text.partition("#")[0].strip()
    cells = _SEPARATOR.split(text) if "," in text or ";" in text else text.split()
    if len(cells) == 1:
        cells = text.split(",")
    return [number(cell) for cell in cells]


def _box(name: str, values: list[float], starts_with_box: bool) -> Box:
    """Return a row's object. A confidence may follow a box or a polygon."""
    if starts_with_box or len(values) < _TRIANGLE:
        box = Box(name, from_centre(*values[:_BOX]))
    else:
        coordinates = values[:-1] if len(values) % 2 else values
        box = outlined(name, paired(coordinates))
    if max(box.xyxy) > _LARGEST_SHARE:
        raise ValueError("YOLO boxes run from 0 to 1, not in pixels")
    return box


def _is_rectangle(values: list[float]) -> bool:
    """Say whether a row has just the four corners of an upright rectangle."""
    return len(values) == _TURNED_BOX and len(set(values[::2])) == len(set(values[1::2])) == 2


def _start_with_boxes(rows: list[list[float]]) -> bool:
    """Say whether rows that are long enough for polygons are really boxes with something after them."""
    if len({len(values) for values in rows}) != 1:
        return False
    are_tracked = all(map(_is_tracked_box, rows)) and any(values[-1] for values in rows)
    return are_tracked or all(map(_is_pose, rows))


def _is_inside_picture(values: list[float]) -> bool:
    """Say whether the box that these numbers start with lies in the picture, as a real one does."""
    x0, y0, x1, y1 = from_centre(*values[:_BOX])
    return min(x0, y0) >= -_OVERSHOOT and max(x1, y1) <= 1 + _OVERSHOOT


def _hold_their_points(rows: list[list[float]]) -> bool:
    """Say whether rows are boxes and then key points that have only an x and a y."""
    lengths = {len(values) for values in rows}
    if len(rows) < 2 or len(lengths) != 1 or lengths == {_TURNED_BOX} or lengths.pop() % 2:
        return False
    for values in rows:
        x0, y0, x1, y1 = from_centre(*values[:_BOX])
        seen = [point for point in paired(values[_BOX:]) if point != (0, 0)]
        beyond = max((max(x0 - x, x - x1, y0 - y, y - y1) for x, y in seen), default=0)
        if beyond > _OVERSHOOT or not _is_inside_picture(values):
            return False
    return True


def _have_confidence_first(rows: list[list[float]]) -> bool:
    """Say whether rows of five numbers give real boxes only if the first of them is left out."""
    if any(len(values) != _BOX + 1 for values in rows):
        return False
    return all(_is_inside_picture(values[1:]) for values in rows) and not all(map(_is_inside_picture, rows))


def _is_tracked_box(values: list[float]) -> bool:
    """Say whether a row could be a box, a confidence and the number of a track."""
    return len(values) == _BOX + 2 and values[-1].is_integer()


def _is_pose(values: list[float]) -> bool:
    """Say whether a row could be a box and then key points, each an x, a y and how visible it is."""
    key_points = values[_BOX:]
    if len(key_points) % 3 == 1:
        key_points = key_points[:-1]  # A prediction may end with its confidence.
    if len(key_points) % 3 or len(values) == _TURNED_BOX:
        return False
    visibilities = key_points[2::3]
    if set(visibilities) <= {0, 1, 2}:
        return True
    # A prediction has confidences in place of those flags, so only the number of its points tells.
    return len(visibilities) == _BODY_KEY_POINTS
