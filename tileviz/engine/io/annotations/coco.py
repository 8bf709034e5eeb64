"""COCO: one JSON file of images, categories and annotations, often one file for each split."""

from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import split_within
from tileviz.engine.io.annotations.loading import MALFORMED
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.values import bounds, label, number, paired, size, turned

_ANNOTATIONS_A_REPORT = 4096


class Coco(Parser):
    name = "COCO"
    names_are_paths = True

    def recognises(self, content: Any, path: Path) -> bool:
        return isinstance(content, dict) and "images" in content and "categories" in content

    def read(self, content: dict[str, Any], path: Path) -> None:
        names = self._categories(content["categories"], path)
        records = self._images(content["images"], path)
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
                _add_annotation(item, names, record)
            except MALFORMED as error:
                self.found.skip(path, f"annotation {place + 1}", error, record)
        self.found.records += records.values()

    def _categories(self, categories: list[Any], path: Path) -> dict[str, str]:
        """Return the classes' names by their ids."""
        names = {}
        for place, category in enumerate(categories, 1):
            with self.found.skipping(path, f"category {place}"):
                names[_id(category["id"])] = label(category["name"])
        return names

    def _images(self, images: list[Any], path: Path) -> dict[str, Record]:
        """Return an empty record for each picture, by its id."""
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
                records[key] = Record(path, (str(name),), stated_size, split=split)
        return records


def _add_annotation(item: dict[str, Any], names: dict[str, str], record: Record) -> None:
    """Add an object to its picture's record. An annotation with no geometry labels the whole picture."""
    name = names.get(_id(item["category_id"]))
    if name is None:
        raise ValueError(f"its category_id {item['category_id']} is not in the file")
    if bbox := item.get("bbox"):
        if len(bbox) != 4:
            raise ValueError(f"its bbox has {len(bbox)} numbers, not 4")
        x, y, width, height = map(number, bbox)
        corners = (x, y, x + width, y + height)
        if "attributes" in item and (degrees := _rotation(item["attributes"])):
            corners = bounds(turned(corners, degrees))
        record.boxes.append(Box(name, corners))
    elif polygons := item.get("segmentation"):
        points = [point for polygon in polygons for point in paired([number(value) for value in polygon])]
        record.boxes.append(Box(name, bounds(points)))
    else:
        record.labels.append(name)


def _rotation(attributes: Any) -> float:
    """Return the degrees by which CVAT says that a box is turned about its centre."""
    return number(attributes.get("rotation") or 0) if isinstance(attributes, dict) else 0


def _id(value: Any) -> str:
    """Return an id as text, so that 1, 1.0 and "1" are the same."""
    return str(value).removesuffix(".0")
