"""FiftyOne's labels.json: classes, detections or stretches of video for each name in the folder data."""

from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.times import TypedEvent
from tileviz.engine.io.annotations.values import from_corner, is_number, label, number


class FiftyOne(Parser):
    name = "FiftyOne"

    def recognises(self, content: Any, path: Path) -> bool:
        return isinstance(content, dict) and isinstance(content.get("labels"), dict) and len(content) <= 2

    def read(self, content: dict[str, Any], path: Path) -> None:
        classes = content.get("classes") or []
        for name, stated in content["labels"].items():
            self.sources.progress.check()
            if stated is None:
                continue  # The picture has not been labelled.
            record = Record(path, (name,), relative=True)
            for item in stated if isinstance(stated, list) else [stated]:
                with self.found.skipping(path, name, record):
                    _add(item if isinstance(item, dict) else {"label": item}, classes, record)
            self.found.records.append(record)


def _add(item: dict[str, Any], classes: list[str], record: Record) -> None:
    target = item["label"]
    is_place_in_list = classes and target not in classes and (isinstance(target, float) or is_number(target))
    name = label(classes[int(number(target))] if is_place_in_list else target)
    if "bounding_box" in item:
        record.boxes.append(Box(name, from_corner(*map(number, item["bounding_box"]))))
    elif "support" in item:
        first, last = item["support"]  # Its frames count from 1.
        record.events += (TypedEvent(name, str(first - 1), str(last), unit="frames"),)
    elif "timestamps" in item:
        start, end = item["timestamps"]
        record.events += (TypedEvent(name, str(start), str(end)),)
    else:
        record.labels.append(name)
