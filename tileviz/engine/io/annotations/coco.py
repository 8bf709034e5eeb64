"""COCO: one JSON file of images, categories and annotations, often one for each split."""

import re
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.io.annotations.records import MALFORMED, Annotations, Record, label, number, size
from tileviz.engine.progress import Progress


def is_coco(content: Any) -> bool:
    return isinstance(content, dict) and "images" in content and "categories" in content


def add_coco(content: dict[str, Any], path: Path, found: Annotations, progress: Progress) -> None:
    split = next(filter(None, map(split_named, re.split(r"[\W_]+", path.stem))), None)
    names: dict[str, str] = {}
    records: dict[str, Record] = {}
    for place, category in enumerate(content["categories"], 1):
        with found.skipping(path, f"category {place}"):
            names[_id(category["id"])] = label(category["name"])
    for place, image in enumerate(content["images"], 1):
        progress.check()
        with found.skipping(path, f"image {place}"):
            if _id(image["id"]) in records:
                raise ValueError(f"its id {image['id']} is used twice")
            stated = size(image.get("width"), image.get("height"))
            records[_id(image["id"])] = Record(path, (str(image["file_name"]),), stated, split=split)
    items = content.get("annotations") or []
    for place in range(len(items)):
        # Let go of each as it is read: freeing a million at once would hold up the window.
        item, items[place] = items[place], None
        if not place % 4096:
            progress.update("Reading boxes", place, len(items))
        try:
            record, name = records.get(_id(item["image_id"])), names.get(_id(item["category_id"]))
            if record is None or name is None:
                unknown = "image_id" if record is None else "category_id"
                raise ValueError(f"its {unknown} {item[unknown]} is not in the file")
            if not item.get("bbox"):
                record.labels.append(name)
            elif len(item["bbox"]) != 4:
                raise ValueError(f"its bbox has {len(item['bbox'])} numbers, not 4")
            else:
                x, y, width, height = map(number, item["bbox"])
                record.boxes.append(Box(name, (x, y, x + width, y + height)))
        except MALFORMED as error:
            found.skip(path, f"annotation {place + 1}", error)
    found.records += records.values()


def _id(value: Any) -> str:
    """1, 1.0 and "1" are the same id."""
    return str(value).removesuffix(".0")
