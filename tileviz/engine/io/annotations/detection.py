"""The table of annotation formats, and the reading of a folder's files with it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tileviz.engine.dataset.model import Problem
from tileviz.engine.io.annotations.coco import Coco
from tileviz.engine.io.annotations.createml import CreateMl
from tileviz.engine.io.annotations.cub import Cub
from tileviz.engine.io.annotations.cvat import Cvat
from tileviz.engine.io.annotations.fiftyone import FiftyOne
from tileviz.engine.io.annotations.geojson import GeoJson
from tileviz.engine.io.annotations.hugging_face import HuggingFace, JsonLabels
from tileviz.engine.io.annotations.imagej import ImageJ, is_roi_set, read_rois
from tileviz.engine.io.annotations.label_studio import LabelStudio
from tileviz.engine.io.annotations.labelme import LabelMe
from tileviz.engine.io.annotations.lists import AttributeList, LabelList, SplitList
from tileviz.engine.io.annotations.loading import (
    MALFORMED,
    Line,
    malformed,
    read_json,
    read_json_lines,
    read_lines,
    read_text,
    read_xml,
)
from tileviz.engine.io.annotations.mot import Mot
from tileviz.engine.io.annotations.records import Annotations, Parser, Sources
from tileviz.engine.io.annotations.tables.parser import Table, TextTable
from tileviz.engine.io.annotations.voc import Voc
from tileviz.engine.io.annotations.yolo import Yolo
from tileviz.engine.io.annotations.yolo_configs import CONFIG_SUFFIXES, holds_names
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.progress import Progress


class Syntax(NamedTuple):
    """How files with one ending are loaded, and the formats that they may hold, in the order of trial."""

    load: Callable[[Path, Progress], Any]
    parsers: tuple[type[Parser], ...]


_DELIMITED = Syntax(lambda path, _: read_text(path), (Table,))
_ROIS = Syntax(read_rois, (ImageJ,))

FORMATS = {
    ".json": Syntax(
        read_json, (Coco, LabelMe, GeoJson, LabelStudio, FiftyOne, CreateMl, HuggingFace, JsonLabels)
    ),
    ".geojson": Syntax(read_json, (GeoJson,)),
    ".jsonl": Syntax(read_json_lines, (HuggingFace,)),
    ".xml": Syntax(lambda path, _: read_xml(path), (Voc, Cvat)),
    ".txt": Syntax(
        lambda path, _: read_lines(path), (Mot, Cub, AttributeList, TextTable, SplitList, LabelList, Yolo)
    ),
    ".csv": _DELIMITED,
    ".tsv": _DELIMITED,
    ".roi": _ROIS,
    ".zip": _ROIS,
}
ANNOTATION_SUFFIXES = CONFIG_SUFFIXES | frozenset(FORMATS)

NOT_UNDERSTOOD = (
    "it holds no annotations in a form that tileviz reads; if it has labels, "
    "export them as COCO, or as a CSV with a 'file' column and a 'label' column"
)
#: How the names of a dataset's documents start.
_DOCUMENTS = ("readme", "license", "licence", "notes", "copying", "citation", "changelog", "requirements")


class Detected(NamedTuple):
    """The labels in each format, the lists of the pictures in each split, and the files that are neither."""

    formats: list[Annotations]
    split_lists: Annotations
    problems: list[Problem]


def may_hold_annotations(folder: Path, file: str) -> bool:
    """Say whether a file in a folder is of a kind that is read as annotations. Most zips are not."""
    ending = suffix(file)
    return is_roi_set(folder / file) if ending == ".zip" else ending in ANNOTATION_SUFFIXES


def read_annotations(sources: Sources) -> Detected:
    """Give each file to the first parser that recognises it. A file that none takes is a problem."""
    parsers = {kind: kind(sources) for syntax in FORMATS.values() for kind in syntax.parsers}
    problems = list(sources.configs.problems)
    for path in sources.progress.track("Reading annotations", sources.files):
        syntax = FORMATS.get(path.suffix.lower())
        if path in sources.configs.foreign:
            problems.append(Problem(str(path), NOT_UNDERSTOOD))
        if syntax is None or _is_document(path, sources):
            continue
        try:
            content = syntax.load(path, sources.progress)
            candidates = (parsers[kind] for kind in syntax.parsers)
            parser = next((parser for parser in candidates if parser.recognises(content, path)), None)
        except MALFORMED as error:
            problems.append(Problem(str(path), malformed(error)))
            for kind in syntax.parsers:
                parsers[kind].unreadable(path)
            continue
        if parser:
            with parser.found.skipping(path):
                parser.read(content, path)
        elif not (holds_names(path) and _are_names(content)):
            problems.append(Problem(str(path), NOT_UNDERSTOOD))
    for parser in parsers.values():
        parser.finish()
    split_lists = parsers.pop(SplitList).found
    if sources.in_class_folders and not any(parser.found.records for parser in parsers.values()):
        for parser in parsers.values():
            parser.stand_in()
    formats = [parser.found for parser in parsers.values()]
    split_lists.records += [record for found in formats for record in found.split_records]
    return Detected(formats, split_lists, list(dict.fromkeys(problems)))


def _are_names(lines: list[Line]) -> bool:
    """Say whether a file such as labels.txt names classes, and does not describe pictures."""
    words = [word for line in lines for word in re.split(r"[\s,;]", line.text)]
    return not any(suffix(word) in MEDIA_SUFFIXES for word in words)


def _is_document(path: Path, sources: Sources) -> bool:
    """Say whether a file is a text for people, and not the labels of a picture such as license_plate.jpg."""
    is_text = path.suffix.lower() == ".txt" and path != sources.named
    return is_text and path.name.lower().startswith(_DOCUMENTS) and not sources.has_picture(path.stem)
