"""Recognise the annotation formats among a folder's files, and read them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.coco import add_coco, is_coco
from tileviz.engine.io.annotations.labelme import add_labelme, is_labelme
from tileviz.engine.io.annotations.records import Annotations, read_text
from tileviz.engine.io.annotations.table import read_tables
from tileviz.engine.io.annotations.voc import read_voc
from tileviz.engine.io.annotations.yolo import holds_names, read_yolo
from tileviz.engine.progress import Progress

YOLO_SUFFIXES = frozenset({".yaml", ".yml", ".names", ".labels", ".data"})
ANNOTATION_SUFFIXES = YOLO_SUFFIXES | {".json", ".xml", ".txt", ".csv", ".tsv"}


def read_annotations(files: list[Path], split_lists: list[Path], progress: Progress) -> Iterator[Annotations]:
    """What `files` hold in each format. `split_lists` are VOC's."""
    by_suffix = defaultdict(list)
    for path in files:
        by_suffix[path.suffix.lower()].append(path)
    coco, labelme = Annotations("COCO"), Annotations("LabelMe", typed=True)
    for path in progress.track("Reading annotations", by_suffix[".json"]):
        with coco.skipping(path):
            content = _load_json(path, progress)
            if is_coco(content):
                add_coco(content, path, coco, progress)
            elif is_labelme(content):
                add_labelme(content, path, labelme)
    yield coco
    yield read_voc(by_suffix[".xml"], split_lists, progress)
    yield read_yolo([path for path in files if holds_names(path)], by_suffix[".txt"], progress)
    yield labelme
    # A text file that is named alone can only be a table, as spreadsheets save "Unicode text".
    yield read_tables(by_suffix[".csv"] + by_suffix[".tsv"] + by_suffix[".txt"] * (len(files) == 1), progress)


def _load_json(path: Path, progress: Progress) -> Any:
    def slim(item: dict[str, Any]) -> dict[str, Any]:
        """Drops the bulk of a COCO file. Any hook also lets other threads run during the parse."""
        progress.check()
        item.pop("segmentation", None)
        return item

    try:
        return json.loads(read_text(path), object_hook=slim)
    except json.JSONDecodeError as error:
        raise UserError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
