"""Hugging Face's metadata.jsonl, and any other JSON that is a table in all but syntax."""

import json
from pathlib import Path
from typing import Any

from tileviz.engine.io.annotations.tables.columns import FILE_HEADINGS, LABEL_HEADINGS
from tileviz.engine.io.annotations.tables.parser import Table
from tileviz.engine.io.annotations.tables.sheet import Row, Sheet, plain
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix


class HuggingFace(Table):
    name = "JSON table"

    def recognises(self, content: Any, path: Path) -> bool:
        first = content[0] if isinstance(content, list) and content else None
        if not isinstance(first, dict) or {"image_id", "category_id", "score"} <= first.keys():
            return False  # The latter are a detector's results, in COCO's form.
        return any(plain(key) in FILE_HEADINGS for key in first)

    def read(self, content: list[dict[str, Any]], path: Path) -> None:
        if path.stem == "metadata":
            self.found.format = "Hugging Face"
        headings = list(dict.fromkeys(key for entry in content for key in entry))
        # A label that is null or left out is unknown, unlike an empty list of labels.
        missing = {heading: "null" if plain(heading) in LABEL_HEADINGS else "" for heading in headings}
        if "annotation_id" in headings:
            missing = dict.fromkeys(headings, "")  # Label Studio leaves out whatever control was not used.
        rows = [
            Row(place, [_cell(entry.get(heading), missing[heading]) for heading in headings])
            for place, entry in enumerate(content, 1)
        ]
        self.read_sheet(Sheet(headings, rows), path)


class JsonLabels(Table):
    """An object whose keys are the names of pictures, and whose values are their labels."""

    name = "JSON label"

    def recognises(self, content: Any, path: Path) -> bool:
        if not isinstance(content, dict) or not content:
            return False
        name, labels = next(iter(content.items()))
        are_plain = all(
            isinstance(one, str | int) for one in (labels if isinstance(labels, list) else [labels])
        )
        return are_plain and suffix(name) in MEDIA_SUFFIXES

    def read(self, content: dict[str, Any], path: Path) -> None:
        rows = [
            Row(place, [name, _cell(labels, "null")])
            for place, (name, labels) in enumerate(content.items(), 1)
        ]
        self.read_sheet(Sheet(["file", "label"], rows), path)


def _cell(value: Any, missing: str) -> str:
    """Return a value as it would stand in a CSV file."""
    if value is None:
        return missing
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
