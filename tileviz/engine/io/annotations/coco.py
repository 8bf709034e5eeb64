"""COCO: one JSON file of images, categories and annotations, often one file for each split."""

from pathlib import Path
from typing import Any

import numpy as np

from tileviz.engine.dataset.model import Box, Flag
from tileviz.engine.dataset.run_lengths import run_lengths
from tileviz.engine.dataset.shapes import Polygons, Segment, Shape, pack_points
from tileviz.engine.dataset.splits import split_within
from tileviz.engine.io.annotations.loading import MALFORMED
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.values import Corners, bounds, label, number, outlined, size, turned

#: The flags that are among an annotation's `attributes`, as CVAT has them, and all that COCO can hold.
ATTRIBUTES: tuple[Flag, ...] = ("truncated", "difficult")
FLAGS: tuple[Flag, ...] = ("crowd", *ATTRIBUTES)
# tileviz adds these keys, which other tools pass over.
#: In an image: the ids of the categories that label the whole picture.
PICTURE_LABELS = "label_category_ids"
#: Beside `images`: those that have such labels, but whose objects nobody has marked.
UNBOXED_IMAGES = "unboxed_images"
#: In an annotation: its segmentation only repeats its box.
IS_BOX = "is_box"

_ANNOTATIONS_A_REPORT = 4096
#: The keys of each list's entries that are read, or that follow from what is.
_READ_KEYS = {
    "images": {"id", "file_name", "width", "height", PICTURE_LABELS},
    "categories": {"id", "name"},
    "annotations": {
        *("image_id", "category_id", "bbox", "area", "iscrowd", "segmentation", "segments_info"),
        IS_BOX,
    },
}


class Coco(Parser):
    name = "COCO"
    names_are_paths = True

    def recognises(self, content: Any, path: Path) -> bool:
        return isinstance(content, dict) and "images" in content and "categories" in content

    def read(self, content: dict[str, Any], path: Path) -> None:
        if self.sources.in_full:
            self.found.unread += _unread(content)
        names = self._categories(content["categories"], path)
        records = self._images([*content["images"], *content.get(UNBOXED_IMAGES, ())], names, path)
        items = content.get("annotations") or []
        if not items:
            # Such a file only lists a test set, whose labels are withheld.
            for listed in records.values():
                listed.incomplete = "annotations" not in content or listed.split == "test"
        for place, item in enumerate(items):
            items[place] = None  # Freeing a million at once, at the end, would hold up the window.
            if place % _ANNOTATIONS_A_REPORT == 0:
                self.sources.progress.update("Reading boxes", place, len(items))
            record = None
            try:  # This loop is too hot for `skipping`.
                record = records.get(_id(item["image_id"]))
                if record is None:
                    raise ValueError(f"its image_id {item['image_id']} is not in the file")
                for part in item.get("segments_info", (item,)):
                    _add_annotation(part, names, record, is_segment=part is not item)
            except MALFORMED as error:
                self.found.skip(path, f"annotation {place + 1}", error, record)
        self.found.records += records.values()

    def _categories(self, categories: list[Any], path: Path) -> dict[str, str]:
        """Return the classes' names by their ids."""
        names = {}
        for place, category in enumerate(categories, 1):
            with self.found.skipping(path, f"category {place}"):
                names[_id(category["id"])] = label(category["name"])
        self.found.numbers.update((int(key), name) for key, name in names.items() if key.isdecimal())
        return names

    def _images(self, images: list[Any], names: dict[str, str], path: Path) -> dict[str, Record]:
        """Return a record with no objects for each picture, by its id."""
        split = split_within(path.stem)
        records: dict[str, Record] = {}
        for place, image in enumerate(images, 1):
            self.sources.progress.check()
            with self.found.skipping(path, f"image {place}"):
                key = _id(image["id"])
                if key in records:
                    raise ValueError(f"its id {image['id']} is used twice")
                stated_size = size(image.get("width"), image.get("height"))
                name = (
                    image.get("file_name") or image.get("coco_url") or image["file_name"]
                )  # LVIS has the URL.
                labels = [names[_id(category)] for category in image.get(PICTURE_LABELS, ())]
                records[key] = Record(
                    path, (str(name),), stated_size, labels, split=split, image_id=image["id"]
                )
        return records


def _unread(content: dict[str, Any]) -> list[str]:
    """Return words for the fields of a file that hold something, and that are not read."""
    unread = [
        f"“{key}”" for key, value in content.items() if value and key not in (*_READ_KEYS, UNBOXED_IMAGES)
    ]
    for part, read in _READ_KEYS.items():
        entries = (entry for entry in content.get(part) or () if isinstance(entry, dict))
        keys = {key for entry in entries for key in entry.keys() - read if _holds_more(key, entry[key])}
        unread += [f"the {part}' “{key}”" for key in sorted(keys)]
    return unread


def _holds_more(key: str, value: Any) -> bool:
    """Say whether a field holds anything but the flags that are read from `attributes`."""
    if key == "attributes" and isinstance(value, dict):
        return bool(value.keys() - {*ATTRIBUTES})
    return value not in (None, "", [], {})


def _add_annotation(item: dict[str, Any], names: dict[str, str], record: Record, is_segment: bool) -> None:
    """Add an object, or a segment of a panoptic image, to its picture's record.

    An annotation with no geometry labels the whole picture.
    """
    name = names.get(_id(item["category_id"]))
    if name is None:
        raise ValueError(f"its category_id {item['category_id']} is not in the file")
    corners = None
    if bbox := item.get("bbox"):
        if len(bbox) != 4:
            raise ValueError(f"its bbox has {len(bbox)} numbers, not 4")
        x, y, width, height = map(number, bbox)
        corners = (x, y, x + width, y + height)
    if corners and is_segment:
        box = Box(name, corners, Segment(_segment_colour(int(item["id"])), corners))
    elif corners and "attributes" in item and (degrees := _rotation(item["attributes"])):
        box = outlined(name, turned(corners, degrees))
    elif not item.get(IS_BOX) and (shape := _shape(item.get("segmentation"), corners)):
        box = Box(name, shape.frame, shape)
    elif corners:
        box = Box(name, corners)
    elif item.get("segmentation"):
        raise ValueError("it has no bbox, and its polygons have fewer than three corners")
    else:
        record.labels.append(name)
        return
    may_have_flags = item.get("iscrowd") or "attributes" in item
    record.boxes.append(box._replace(flags=_flags(item)) if may_have_flags else box)


def _flags(item: dict[str, Any]) -> tuple[Flag, ...]:
    attributes = item.get("attributes")
    stated = (attributes if isinstance(attributes, dict) else {}) | {"crowd": item.get("iscrowd")}
    return tuple(flag for flag in FLAGS if str(stated.get(flag)).lower() in ("1", "1.0", "true"))


def _shape(segmentation: Any, corners: Corners | None) -> Shape | None:
    """Return an object's run lengths or polygons, framed by its stated `corners` or else by their bounds."""
    if not segmentation:
        return None
    if corners and (corners[2] <= corners[0] or corners[3] <= corners[1]):
        corners = None  # Some tools write zeros beside a shape.
    if isinstance(segmentation, dict):
        height, width = map(int, segmentation["size"])
        return run_lengths(segmentation["counts"], width, height, corners)
    if not isinstance(segmentation, bytes):  # Loading has packed all but unusual ones.
        parts = segmentation if isinstance(segmentation[0], list) else [segmentation]
        segmentation = pack_points([[number(value) for value in np.ravel(part)] for part in parts])
    if corners:
        return Polygons(segmentation, corners) if segmentation else None
    points = [(x, y) for part in Polygons(segmentation, (0, 0, 1, 1)).parts for x, y in part.tolist()]
    return Polygons(segmentation, bounds(points)) if points else None


def _segment_colour(segment: int) -> int:
    """Return a panoptic segment's colour as 0xRRGGBB. Its id has red in the lowest byte."""
    return int.from_bytes(segment.to_bytes(3, "little"), "big")


def _rotation(attributes: Any) -> float:
    """Return the degrees by which CVAT says that a box is turned about its centre."""
    return number(attributes.get("rotation") or 0) if isinstance(attributes, dict) else 0


def _id(value: Any) -> str:
    """Return an id as text, so that 1, 1.0 and "1" are the same."""
    return str(value).removesuffix(".0")
