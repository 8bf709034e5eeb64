"""PASCAL VOC: an XML file for each picture, and split lists under ImageSets/Main."""

from pathlib import Path
from xml.etree import ElementTree

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.io.annotations.records import (
    Annotations,
    Record,
    label,
    number,
    read_bytes,
    read_lines,
    size,
)
from tileviz.engine.progress import Progress


def read_voc(files: list[Path], lists: list[Path], progress: Progress) -> Annotations:
    found = Annotations("VOC", typed=True)
    splits: dict[str, str] = {}
    # "trainval" goes first, so that "train" and "val" overrule it.
    for path in sorted(lists, key=lambda path: path.stem.lower() != "trainval"):
        split = split_named(path.stem.lower().replace("trainval", "train"))
        if split:
            with found.skipping(path):
                splits |= {_key(line): split for _, line in read_lines(path)}
    for path in progress.track("Reading annotations", files):
        with found.skipping(path):
            root = ElementTree.fromstring(read_bytes(path).lstrip())
            for element in root.iter():
                element.tag = element.tag.rpartition("}")[2].lower()
            if root.tag == "annotation":
                found.records.append(_record(root, path, splits.get(_key(path.stem)), found))
    return found


def _key(name: str) -> str:
    return name.casefold().removesuffix(".jpg")


def _record(root: ElementTree.Element, path: Path, split: str | None, found: Annotations) -> Record:
    # The file's own name comes first: <filename> goes stale when people rename their pictures.
    stated = (root.findtext("filename") or "").strip()
    names = (stated,) if Path(stated).stem == path.stem else (path.stem, stated or path.stem)
    record = Record(path, names, size(root.findtext("size/width"), root.findtext("size/height")), split=split)
    # Only an object's own box counts, not those of its <part>s.
    for place, item in enumerate(root.findall("object"), 1):
        with found.skipping(path, f"object {place}"):
            edges = {edge.tag: edge.text for edge in item.findall("bndbox/*")}
            x0, y0, x1, y1 = (number(edges[edge]) for edge in ("xmin", "ymin", "xmax", "ymax"))
            record.boxes.append(Box(label(item.findtext("name")), (x0, y0, x1, y1)))
    return record
