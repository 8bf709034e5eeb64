"""LabelMe: a JSON file for each picture. A shape becomes its bounding box, and a ticked flag a label."""

import math
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.records import Annotations, Record, bounds, label, number, size


def is_labelme(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content


def add_labelme(content: dict[str, Any], path: Path, found: Annotations) -> None:
    record = Record(
        path,
        (str(content.get("imagePath") or path.stem), path.stem),
        size(content.get("imageWidth"), content.get("imageHeight")),
        labels=[label(name) for name, ticked in (content.get("flags") or {}).items() if ticked],
        embedded=bool(content.get("imageData")),
    )
    for place, shape in enumerate(content["shapes"], 1):
        with found.skipping(path, f"shape {place}"):
            xs, ys = ([number(point[axis]) for point in shape["points"]] for axis in (0, 1))
            if shape.get("shape_type") == "circle":
                radius = math.hypot(xs[1] - xs[0], ys[1] - ys[0])
                xs, ys = [xs[0] - radius, xs[0] + radius], [ys[0] - radius, ys[0] + radius]
            record.boxes.append(Box(label(shape["label"]), bounds(xs, ys)))
    found.records.append(record)
