"""The values of well-known datasets that ship without a list of their classes.

The facts are from the PASCAL VOC development kit, cityscapesScripts, the SegNet tutorial's copy of CamVid,
the Oxford-IIIT Pet dataset and the ADE20K toolkit.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from tileviz.engine.io.annotations.loading import read_json, read_lines
from tileviz.engine.io.annotations.values import label
from tileviz.engine.io.label_images.names import Entry
from tileviz.engine.progress import QUIET


def _listed(names: str) -> list[Entry]:
    return [Entry(name.strip(), value) for value, name in enumerate(names.split(","))]


def _voc_colour(value: int) -> int:
    """Return a value's colour in VOC's palette, which deals its bits out to red, green and blue in turn."""
    colour = 0
    for bit in range(8):
        channel_shift = 16 - 8 * (bit % 3)
        colour |= (value >> bit & 1) << (channel_shift + 7 - bit // 3)
    return colour


#: The colour of each index in VOC's palette, which many tools use too.
VOC_PALETTE = [_voc_colour(value) for value in range(256)]

_VOC = _listed(
    """background, aeroplane, bicycle, bird, boat, bottle, bus, car, cat, chair, cow, diningtable, dog, horse,
    motorbike, person, pottedplant, sheep, sofa, train, tvmonitor"""
)
_CITYSCAPES = _listed(
    """void, void, void, void, void, void, void, road, sidewalk, parking, rail track, building, wall, fence,
    guard rail, bridge, tunnel, pole, polegroup, traffic light, traffic sign, vegetation, terrain, sky,
    person, rider, car, truck, bus, caravan, trailer, train, motorcycle, bicycle"""
)
_CITYSCAPES_FOR_TRAINING = _listed(
    """road, sidewalk, building, wall, fence, pole, traffic light, traffic sign, vegetation, terrain, sky,
    person, rider, car, truck, bus, train, motorcycle, bicycle"""
)
_CAMVID = _listed("sky, building, pole, road, pavement, tree, sign, fence, car, pedestrian, bicyclist, void")
_PET_TRIMAPS = _listed("void, pet, background, void")

#: ADE20K's own label images, whose colours are explained by a file beside each.
ADE_FILE = re.compile(r"(?i)(ADE_\w+_\d+)_seg\.png")
#: The files that ADE20K and Cityscapes keep beside each label image.
COMPANION = re.compile(r"(?i)ADE_\w+_\d+(\.json|_atr\.txt)|.*_gt(fine|coarse)_polygons\.json")


def published_names(file: str, values: Collection[int], box_classes: Collection[str]) -> list[Entry]:
    """Return the classes of the dataset that a label image with this path is from, or none if it is unknown.

    `values` are those of all its label images, and `box_classes` the classes of its boxes.
    """
    path = f"/{file.lower()}"
    has_voc_boxes = bool(box_classes) and set(box_classes) <= {entry.name for entry in _VOC}
    has_voc_path = re.search(r"/voc20\d\d/|/20\d\d_\d{6}\.png", path) is not None
    if "/segmentationclass" in path and (has_voc_boxes or (has_voc_path and not box_classes)):
        return _VOC
    if re.search(r"_gt(fine|coarse)_labelids\.", path):
        return _CITYSCAPES
    if re.search(r"_gt(fine|coarse)_labeltrainids\.", path):
        return _CITYSCAPES_FOR_TRAINING
    if re.search(r"/(train|val|test)annot/(0001tp|0006r0|0016e5|seq05vd)_", path):
        return _CAMVID
    if "/trimaps/" in path and set(values) <= {1, 2, 3}:
        return _PET_TRIMAPS
    return []


def ade_names(path: Path, colours: Sequence[int]) -> tuple[Path, dict[int, str | None]]:
    """Return the file that explains one of ADE20K's label images, and the class of each of its colours.

    Red and green number the class, and blue the object. It may raise any of `MALFORMED`.
    """
    stem = path.name[: -len("_seg.png")]
    known = [colour for colour in colours if colour >> 8]
    source = path.with_name(f"{stem}.json")
    if source.exists():
        objects = read_json(source, QUIET)["annotation"]["object"]
        names = {int(item["name_ndx"]): label(item["name"]) for item in objects}
        numbers = {colour: (colour >> 16) // 10 * 256 + (colour >> 8 & 0xFF) for colour in known}
        return source, {colour: names[number] for colour, number in numbers.items() if number in names}

    # The edition of 2016 has a line for each object, in the order of their blues.
    source = path.with_name(f"{stem}_atr.txt")
    rows = [line.text.split("#") for line in read_lines(source, comments=False)]
    in_order = [label(name) for _, part_level, _, name, *_ in rows if int(part_level) == 0]
    by_blue = sorted(known, key=lambda colour: colour & 0xFF)
    return source, dict(zip(by_blue, in_order, strict=True))
