"""LabelMe: a JSON file for each picture, whose shapes are objects and whose ticked flags are labels."""

import math
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.records import PictureParser, Record
from tileviz.engine.io.annotations.values import bounds, label, number, size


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
                record.boxes.append(_box(shape))
        self.found.records.append(record)


def _box(shape: dict[str, Any]) -> Box:
    points = [(number(x), number(y)) for x, y, *_ in shape["points"]]
    if shape.get("shape_type") == "circle":
        (x, y), on_rim = points
        radius = math.dist((x, y), on_rim)
        points = [(x - radius, y - radius), (x + radius, y + radius)]
    return Box(label(shape["label"]), bounds(points))
