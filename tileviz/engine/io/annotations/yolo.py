"""YOLO: a text file of boxes for each picture, with class names in data.yaml or a names file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from tileviz.engine.dataset.model import Box, Problem
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.records import (
    Annotations,
    Record,
    bounds,
    label,
    number,
    read_lines,
    read_text,
)
from tileviz.engine.progress import Progress

_BOX = re.compile(r"\d+(\s+[\d.,eE+-]+){4}")
_NOT_BOXES = ("readme", "license", "licence", "notes")


def holds_names(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith((".yaml", ".yml", ".names", ".labels")) or name in (
        "classes.txt",
        "names.txt",
        "labels.txt",
    )


def read_config(path: Path) -> dict[str, Any]:
    """The keys of a data.yaml; a names file gives just "names". All values are text, so "no" is a name."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return {"names": [line for _, line in read_lines(path)]}
    try:
        content = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise UserError(f"not valid YAML: {error}") from None
    return {key.lower(): value for key, value in content.items()} if isinstance(content, dict) else {}


def read_yolo(configs: list[Path], texts: list[Path], progress: Progress) -> Annotations:
    """Boxes take the names of the config in their own folder, or else of the first that names classes."""
    found = Annotations("YOLO")
    named: dict[Path, dict[str, Any]] = {}
    for path in configs:
        with found.skipping(path):
            config = read_config(path)
            if names := config.get("names"):
                if isinstance(names, str):
                    raise ValueError("'names' must be a list of classes")
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                named.setdefault(
                    path.parent, config | {"names": {int(key): label(name) for key, name in pairs}}
                )
    if named:
        with found.skipping(configs[0]):
            _read(named, texts, found, progress)
    elif not found.problems and (boxes := next(filter(_holds_boxes, texts[:20]), None)):
        found.problems.append(
            Problem(str(boxes), "YOLO boxes need their class names, in data.yaml or classes.txt")
        )
    return found


def _holds_boxes(path: Path) -> bool:
    with suppress(OSError, UserError):
        return any(_BOX.match(line) for _, line in read_lines(path)[:1])
    return False


def _read(
    named: dict[Path, dict[str, Any]], texts: list[Path], found: Annotations, progress: Progress
) -> None:
    config = next(iter(named.values()))
    lists: dict[str, str] = {}
    for split in ("test", "val", "train"):  # Where two splits are one folder, it is for training.
        places = config.get(split) or (config.get("valid") if split == "val" else None) or []
        for place in [places] if isinstance(places, str) else places:
            parts = [part for part in re.split(r"[\\/]", place.lower()) if part.strip(".")] or [""]
            if parts[-1].endswith(".txt"):
                lists[parts[-1]] = split
            else:
                found.split_folders["/".join(parts[-2:])] = split
    listed = False
    for path in progress.track("Reading annotations", texts):
        if holds_names(path) or path.name.lower().startswith(_NOT_BOXES):
            continue
        with found.skipping(path):
            lines = read_lines(path)
            listing = lists.get(path.name.lower()) or split_named(path.stem)
            if listing and not (lines and _BOX.match(lines[0][1])):
                found.records += [Record(path, (line,), split=listing) for _, line in lines]
                listed = True
            else:
                found.records.append(_boxes(path, lines, named.get(path.parent, config), found))
    found.rest_is_background = not listed


def _boxes(path: Path, lines: list[tuple[int, str]], config: dict[str, Any], found: Annotations) -> Record:
    names = config["names"]
    folders = ["images" if part.lower() == "labels" else part for part in path.parts[-3:-1]]
    record = Record(path, ("/".join([*folders, path.stem]),), relative=True)
    for place, line in lines:
        with found.skipping(path, f"line {place}"):
            cells = re.split(r"\s*;\s*|,?\s+", line.partition("#")[0].strip())
            kind, *values = map(number, cells if len(cells) > 1 else line.split(","))
            if kind not in names:
                raise ValueError(f"class {kind:g} is not among the {len(names)} names")
            if len(values) in (4, 5) or "kpt_shape" in config:  # A confidence, or key points, may follow.
                x, y, width, height = values[:4]
                xyxy = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            elif len(values) >= 6 and len(values) % 2 == 0:
                xyxy = bounds(values[::2], values[1::2])
            else:
                raise ValueError("expected a class and then 4 numbers, or the corners of a polygon")
            if max(xyxy) > 2:
                found.problems.append(
                    Problem(str(path), f"line {place}: YOLO boxes run from 0 to 1, not in pixels")
                )
            else:
                record.boxes.append(Box(names[int(kind)], xyxy))
    return record
