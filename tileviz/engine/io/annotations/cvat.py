"""CVAT's XML: one file with the shapes and tags of every picture, or with tracks through numbered frames."""

from pathlib import Path
from xml.etree.ElementTree import Element

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.run_lengths import from_pixels, run_lengths, to_pixels
from tileviz.engine.dataset.shapes import RunLengths
from tileviz.engine.dataset.splits import split_within
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.regions import Layered, visible_parts
from tileviz.engine.io.annotations.values import (
    ellipse,
    from_centre,
    from_corner,
    label,
    number,
    outlined,
    size,
    turned,
    turned_points,
)


class Cvat(Parser):
    name = "CVAT"
    names_are_paths = True

    def recognises(self, content: Element, path: Path) -> bool:
        return content.tag == "annotations" and any(item.tag in ("image", "track") for item in content)

    def read(self, content: Element, path: Path) -> None:
        for image in self.sources.progress.track("Reading annotations", content.findall("image")):
            with self.found.skipping(path, f"image {image.get('id')}"):
                self._read_image(image, path)
        self._read_tracks(content.findall("track"), path)

    def _read_image(self, image: Element, path: Path) -> None:
        name = image.attrib["name"]
        stated_size = size(image.get("width"), image.get("height"))
        record = Record(path, (name,), stated_size, split=split_within(image.get("subset", "")))
        objects = []
        for shape in image:
            with self.found.skipping(path, f"a {shape.tag} of {name}", record):
                if shape.tag == "tag":
                    record.labels.append(label(shape.get("label")))
                else:
                    objects.append(_layered(label(shape.get("label")), shape))
        record.boxes += visible_parts(objects)
        self.found.records.append(record)

    def _read_tracks(self, tracks: list[Element], path: Path) -> None:
        """Give each track's shapes to the frames that CVAT exports beside it, as frame_000000 and so on."""
        frames: dict[str, list[Layered]] = {}
        for track in self.sources.progress.track("Reading annotations", tracks):
            for shape in track:
                with self.found.skipping(path, f"track {track.get('id')}"):
                    name = f"frame_{int(shape.attrib['frame']):06}"
                    if shape.get("outside") != "1":
                        frames.setdefault(name, []).append(_layered(label(track.get("label")), shape))
        if frames and not any(map(self.sources.has_picture, frames)):
            raise ValueError("its tracks need the video's frames as pictures; export it with “Save images”")
        for name, objects in frames.items():
            self.found.records.append(Record(path, (name,), boxes=visible_parts(objects)))


def _layered(name: str, shape: Element) -> Layered:
    """Return an object in the layer of its z_order. A box is in none, even if it is turned."""
    return Layered(_box(name, shape), None if shape.tag == "box" else number(shape.get("z_order") or 0))


def _box(name: str, shape: Element) -> Box:
    def stated(*keys: str) -> list[float]:
        return [number(shape.attrib[key]) for key in keys]

    degrees = number(shape.get("rotation", 0))
    if shape.tag == "box":
        x0, y0, x1, y1 = stated("xtl", "ytl", "xbr", "ybr")
        return outlined(name, turned((x0, y0, x1, y1), degrees)) if degrees else Box(name, (x0, y0, x1, y1))
    if shape.tag == "ellipse":
        x, y, across, down = stated("cx", "cy", "rx", "ry")
        return outlined(name, turned_points(ellipse(from_centre(x, y, 2 * across, 2 * down)), degrees))
    if shape.tag == "mask":
        left, top, width, height = stated("left", "top", "width", "height")
        painted = _painted(shape.attrib["rle"], int(width), int(height)) if shape.get("rle") else None
        return Box(name, from_corner(left, top, width, height), painted)
    if shape.tag == "polygon":
        pairs = [point.split(",") for point in shape.attrib["points"].split(";")]
        return outlined(name, [(number(x), number(y)) for x, y in pairs])
    raise ValueError("only boxes, ellipses, polygons, masks and tags are read")


def _painted(runs: str, width: int, height: int) -> RunLengths:
    """Return the shape of a mask's runs, which go along its rows and so are COCO's of its transpose."""
    transposed = run_lengths([int(run) for run in runs.split(",")], height, width, (0, 0, height, width))
    return from_pixels(to_pixels(transposed).T, (0, 0, width, height))
