"""Hugging Face's metadata.jsonl, and any other list of JSON objects that is a table in all but syntax."""

import json
from pathlib import Path
from typing import Any

from tileviz.engine.io.annotations.tables.columns import FILE_HEADINGS
from tileviz.engine.io.annotations.tables.parser import Table
from tileviz.engine.io.annotations.tables.sheet import Row, Sheet, plain


class HuggingFace(Table):
    name = "JSON table"

    def recognises(self, content: Any, path: Path) -> bool:
        first = content[0] if isinstance(content, list) and content else None
        return isinstance(first, dict) and any(plain(key) in FILE_HEADINGS for key in first)

    def read(self, content: list[dict[str, Any]], path: Path) -> None:
        if path.stem == "metadata":
            self.found.format = "Hugging Face"
        headings = list(dict.fromkeys(key for entry in content for key in entry))
        rows = [
            Row(place, [_cell(entry.get(heading)) for heading in headings])
            for place, entry in enumerate(content, 1)
        ]
        self.read_sheet(Sheet(headings, rows), path)


def _cell(value: Any) -> str:
    """Return a value as it would stand in a CSV file."""
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value)
