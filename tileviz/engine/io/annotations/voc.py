"""PASCAL VOC: an XML file for each picture. Its lists of splits are read by `lists.SplitList`."""

from pathlib import Path
from xml.etree.ElementTree import Element

from tileviz.engine.dataset.model import Box, Flag
from tileviz.engine.io.annotations.records import PictureParser, Record
from tileviz.engine.io.annotations.values import bounds, label, number, size, turned

#: The flags that a VOC object has, each as an element of that name.
FLAGS: tuple[Flag, ...] = ("truncated", "difficult")


class Voc(PictureParser):
    name = "VOC"
    typed = True

    def recognises(self, content: Element, path: Path) -> bool:
        return content.tag == "annotation"

    def read(self, content: Element, path: Path) -> None:
        stated_size = size(content.findtext("size/width"), content.findtext("size/height"))
        record = Record(path, _names(content, path), stated_size)
        for place, item in enumerate(content.findall("object"), 1):
            with self.found.skipping(path, f"object {place}", record):
                record.boxes.append(_box(item))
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
    are_shares = x1 <= 1 and y1 <= 1 and (x1, y1) != (1, 1)
    # VOC names a box's first and last pixel, counting from 1. Pixel n lies between the edges n - 1 and n.
    corners = (x0, y0, x1, y1) if are_shares else (x0 - 1, y0 - 1, x1, y1)
    for attribute in item.iterfind("attributes/attribute"):
        if attribute.findtext("name") == "rotation":  # CVAT turns a box about its centre.
            corners = bounds(turned(corners, number(attribute.findtext("value") or 0)))
    flags = tuple(flag for flag in FLAGS if (item.findtext(flag) or "").strip().lower() in ("1", "true"))
    return Box(label(item.findtext("name")), corners, flags=flags)
