"""PASCAL VOC: an XML file for each picture. Its lists of splits are read by `lists.SplitList`."""

from pathlib import Path
from xml.etree.ElementTree import Element

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.records import PictureParser, Record
from tileviz.engine.io.annotations.values import bounds, label, number, size, turned


class Voc(PictureParser):
    name = "VOC"
    typed = True

    def recognises(self, content: Element, path: Path) -> bool:
        return content.tag == "annotation"

    def read(self, content: Element, path: Path) -> None:
        stated_size = size(content.findtext("size/width"), content.findtext("size/height"))
        record = Record(path, _names(content, path), stated_size)
        easy = set()
        for place, item in enumerate(content.findall("object"), 1):
            with self.found.skipping(path, f"object {place}", record):
                box = _box(item)
                record.boxes.append(box)
                if (item.findtext("difficult") or "").strip().lower() not in ("1", "true"):
                    easy.add(box.label)
        record.difficult = tuple(sorted({box.label for box in record.boxes} - easy))
        self.found.records.append(record)


def _names(root: Element, path: Path) -> tuple[str, ...]:
    """Return the picture's names. The XML file's own comes first, as <filename> goes stale on renaming."""
    stated = (root.findtext("filename") or "").strip()
    if not stated:
        return (path.stem,)
    if Path(stated).stem == path.stem:
        return (stated,)
    return (path.stem, stated)


def _box(item: Element) -> Box:
    """Return an object's own box, and not one of those of its <part>s."""
    edges = {edge.tag: edge.text for edge in item.findall("bndbox/*")}
    x0, y0, x1, y1 = (number(edges[edge]) for edge in ("xmin", "ymin", "xmax", "ymax"))
    corners = (x0, y0, x1, y1)
    for attribute in item.iterfind("attributes/attribute"):
        if attribute.findtext("name") == "rotation":  # CVAT turns a box about its centre.
            corners = bounds(turned(corners, number(attribute.findtext("value") or 0)))
    return Box(label(item.findtext("name")), corners)
