"""LabelMe: a JSON file for each picture, whose shapes are objects and whose ticked flags are labels."""

import base64
import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.run_lengths import from_pixels
from tileviz.engine.io.annotations.records import PictureParser, Record
from tileviz.engine.io.annotations.values import Corners, bounds, ellipse, label, number, outlined, size


class LabelMe(PictureParser):
    name = "LabelMe"
    typed = True

    def recognises(self, content: Any, path: Path) -> bool:
        return isinstance(content, dict) and "shapes" in content and content.get("format") != "tileviz-mask"

    def read(self, content: dict[str, Any], path: Path) -> None:
        flags = content.get("flags") or {}
        record = Record(
            path,
            names=(str(content.get("imagePath") or path.stem), path.stem),
            size=size(content.get("imageWidth"), content.get("imageHeight")),
            labels=[label(name) for name, ticked in flags.items() if ticked],
            embedded=bool(content.get("imageData")),
        )
        for place, shape in enumerate(content["shapes"], 1):
            with self.found.skipping(path, f"shape {place}", record):
                box = _box(shape)
                if box.label == "__ignore__":
                    record.unknown += (box,)
                elif box.label != "_background_":
                    record.boxes.append(box)
        self.found.records.append(record)


def _box(shape: dict[str, Any]) -> Box:
    """Return an object. Rectangles, lines and points are only their bounds."""
    name = label(shape["label"])
    points = [(number(x), number(y)) for x, y, *_ in shape["points"]]
    kind = shape.get("shape_type") or "polygon"
    if kind == "circle":
        (x, y), on_rim = points
        radius = math.dist((x, y), on_rim)
        return outlined(name, ellipse((x - radius, y - radius, x + radius, y + radius)))
    if kind in ("polygon", "rotation", "oriented_rectangle"):
        return outlined(name, points)
    if kind == "mask":
        return _painted(name, shape["mask"], bounds(points))
    return Box(name, bounds(points))


def _painted(name: str, encoded: str, corners: Corners) -> Box:
    """Return the object of a mask, which is a PNG in base 64 whose first pixel is at the first corner."""
    pixels = cv2.imdecode(np.frombuffer(base64.b64decode(encoded) or b" ", np.uint8), cv2.IMREAD_GRAYSCALE)
    if pixels is None:
        raise ValueError("its mask cannot be decoded")
    height, width = pixels.shape
    left, top, _, _ = map(int, corners)
    return Box(name, (left, top, left + width, top + height), from_pixels(pixels > 0, (0, 0, width, height)))
