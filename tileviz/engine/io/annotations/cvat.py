"""CVAT's XML: one file with the shapes and tags of every picture, or with tracks through numbered frames."""

from pathlib import Path
from xml.etree.ElementTree import Element

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import split_within
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.values import (
    Corners,
    bounds,
    from_centre,
    from_corner,
    label,
    number,
    size,
    turned,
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
        for shape in image:
            with self.found.skipping(path, f"a {shape.tag} of {name}", record):
                if shape.tag == "tag":
                    record.labels.append(label(shape.get("label")))
                else:
                    record.boxes.append(_box(label(shape.get("label")), shape))
        self.found.records.append(record)

    def _read_tracks(self, tracks: list[Element], path: Path) -> None:
        """Give each track's shapes to the frames that CVAT exports beside it, as frame_000000 and so on."""
        frames: dict[str, Record] = {}
        for track in self.sources.progress.track("Reading annotations", tracks):
            for shape in track:
                with self.found.skipping(path, f"track {track.get('id')}"):
                    name = f"frame_{int(shape.attrib['frame']):06}"
                    if shape.get("outside") != "1":
                        record = frames.setdefault(name, Record(path, (name,)))
                        record.boxes.append(_box(label(track.get("label")), shape))
        if frames and not any(map(self.sources.has_picture, frames)):
            raise ValueError("its tracks need the video's frames as pictures; export it with “Save images”")
        self.found.records += frames.values()


def _box(name: str, shape: Element) -> Box:
    corners = _corners(shape)
    if degrees := number(shape.get("rotation", 0)):
        corners = bounds(turned(corners, degrees))
    return Box(name, corners)


def _corners(shape: Element) -> Corners:
    """Return a shape's bounds before any rotation."""

    def stated(*keys: str) -> list[float]:
        return [number(shape.attrib[key]) for key in keys]

    if shape.tag == "box":
        x0, y0, x1, y1 = stated("xtl", "ytl", "xbr", "ybr")
        return x0, y0, x1, y1
    if shape.tag == "ellipse":
        x, y, across, down = stated("cx", "cy", "rx", "ry")
        return from_centre(x, y, 2 * across, 2 * down)
    if shape.tag == "mask":
        return from_corner(*stated("left", "top", "width", "height"))
    if shape.tag == "polygon":
        pairs = [point.split(",") for point in shape.attrib["points"].split(";")]
        return bounds([(number(x), number(y)) for x, y in pairs])
    raise ValueError("only boxes, ellipses, polygons, masks and tags are read")
