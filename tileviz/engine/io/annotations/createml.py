"""Create ML's JSON, which Roboflow and LabelImg also write: pictures with boxes by their centres."""

from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.values import from_centre, label, number


class CreateMl(Parser):
    name = "Create ML"

    def recognises(self, content: Any, path: Path) -> bool:
        first = content[0] if isinstance(content, list) and content else None
        return isinstance(first, dict) and "image" in first and isinstance(first.get("annotations"), list)

    def read(self, content: list[dict[str, Any]], path: Path) -> None:
        for entry in self.sources.progress.track("Reading annotations", content):
            record = Record(path, (str(entry["image"]),))
            for item in entry["annotations"]:
                with self.found.skipping(path, str(entry["image"]), record):
                    place = [number(item["coordinates"][key]) for key in ("x", "y", "width", "height")]
                    record.boxes.append(Box(label(item["label"]), from_centre(*place)))
            self.found.records.append(record)
