"""Label Studio's JSON: a list of tasks, each a picture with its annotations. Places are in percent.

Its CSV and its short JSON have the same regions in their cells, which `add_region` reads too.
"""

from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.times import TypedEvent
from tileviz.engine.io.annotations.values import (
    UNNAMED,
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
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.wording import counted

#: Kinds of result that say nothing of a class.
_REMARKS = ("textarea", "rating", "number", "datetime", "relation")


class LabelStudio(Parser):
    name = "Label Studio"

    def recognises(self, content: Any, path: Path) -> bool:
        task = content[0] if isinstance(content, list) and content else content
        has_results = isinstance(task, dict) and ("annotations" in task or "completions" in task)
        return has_results and isinstance(task.get("data"), dict)

    def read(self, content: Any, path: Path) -> None:
        tasks = content if isinstance(content, list) else [content]
        repeated = 0
        for place, task in enumerate(self.sources.progress.track("Reading annotations", tasks), 1):
            with self.found.skipping(path, f"task {place}"):
                every = task.get("annotations") or task.get("completions") or []
                finished = [annotation for annotation in every if not annotation.get("was_cancelled")]
                if len(finished) > 1:
                    repeated += 1
                if finished:
                    # An annotation that a reviewer marked as the truth comes first, and then the latest.
                    best = max(
                        reversed(finished), key=lambda annotation: bool(annotation.get("ground_truth"))
                    )
                    self._read_task(_picture_of(task["data"]), best["result"], path)
        if not any(task.get("annotations") or task.get("completions") for task in tasks):
            raise ValueError("none of its tasks has been annotated")
        if repeated:
            self.found.doubts.append(
                f"{path.name} has several annotations for {counted(repeated, 'picture')}; "
                "the one marked as ground truth was used, or else the last."
            )

    def _read_task(self, name: str, results: list[dict[str, Any]], path: Path) -> None:
        record = Record(path, (name,))
        # Where shapes and their labels are separate controls, a region has a result from each, under one id.
        regions: dict[object, dict[str, Any]] = {}
        for place, result in enumerate(results):
            if result.get("type") not in _REMARKS:
                region = regions.setdefault(result.get("id", place), {})
                region.update(result)
                region.update(result["value"])
        for region in regions.values():
            with self.found.skipping(path, f"a region of {name}", record):
                add_region(region, record)
        self.found.records.append(record)


def _picture_of(data: dict[str, Any]) -> str:
    """Return the address of a task's picture, under whatever key the project gave it."""
    for value in data.values():
        if isinstance(value, str) and MEDIA_SUFFIXES & {suffix(value), suffix(value.partition("?")[0])}:
            return value
    raise ValueError("it names no picture")


def add_region(region: dict[str, Any], record: Record) -> None:
    """Add a shape, a stretch of a video or a choice for the whole picture to the picture's record."""
    stated = [name for key, names in region.items() if key.endswith("labels") for name in names]
    chosen = [*region.get("choices", []), *(branch[-1] for branch in region.get("taxonomy", []))]
    names = [label(name) for name in stated or chosen]
    if "ranges" in region:
        # Its frames count from 1 and include the last.
        spans = [(str(span["start"] - 1), str(span["end"])) for span in region["ranges"]]
        record.events += tuple(TypedEvent(name, *span, unit="frames") for name in names for span in spans)
    elif "start" in region:
        record.events += tuple(TypedEvent(name, str(region["start"]), str(region["end"])) for name in names)
    elif chosen and not stated and not region.keys() & {"x", "points"}:
        record.labels += names
    else:
        box = _shape(region)
        record.relative = True
        record.boxes += [box._replace(label=name) for name in names or [UNNAMED]]


def _shape(region: dict[str, Any]) -> Box:
    """Return a shape, with coordinates from 0 to 1 and no name."""
    # A rotation is in pixels, and so depends on the picture's shape.
    width, height = size(region.get("original_width"), region.get("original_height")) or (100, 100)

    def in_pixels(x: Any, y: Any) -> tuple[float, float]:
        return number(x) * width / 100, number(y) * height / 100

    degrees = number(region.get("rotation") or 0)
    if "points" in region:
        points = [in_pixels(x, y) for x, y in region["points"]]
    elif "height" in region or "radiusX" in region:
        # A rectangle turns about its first corner, and an ellipse about its centre.
        anchor = in_pixels(region["x"], region["y"])
        if "height" in region:
            upright = from_corner(*anchor, *in_pixels(region["width"], region["height"]))
            points = turned(upright, degrees, anchor)
        else:
            across, down = in_pixels(region["radiusX"], region["radiusY"])
            points = turned_points(ellipse(from_centre(*anchor, 2 * across, 2 * down)), degrees, anchor)
    else:
        raise ValueError("only rectangles, ellipses, polygons and choices are read; export brushes as PNG")
    box = outlined("", [(x / width, y / height) for x, y in points])
    return box._replace(shape=None) if "height" in region and not degrees else box
