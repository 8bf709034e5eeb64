"""Read the cells of a table that hold more than one word: lists of labels, regions, spans and boxes."""

import ast
import json
import re
from typing import Any

from tileviz.engine.dataset.model import Box
from tileviz.engine.io.annotations.label_studio import add_region
from tileviz.engine.io.annotations.records import Record
from tileviz.engine.io.annotations.tables.box_columns import BoxForm, numbers_in
from tileviz.engine.io.annotations.times import TypedEvent
from tileviz.engine.io.annotations.values import (
    Corners,
    bounds,
    from_centre,
    from_corner,
    label,
    number,
    paired,
)

_TIME = r"\d[\d:.]*\s*s?"
#: An event within a label, such as "peck[2 to 4]".
_TIMED_LABEL = re.compile(rf"(.+?)\s*\[\s*({_TIME})\s*(?:to|-|–)\s*({_TIME})\s*\]")
_NO_NUMBER = frozenset({"", "nan", "NaN", "NA"})
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def is_structured(cell: str) -> bool:
    """Say whether a cell holds JSON objects, or Python's printing of them."""
    return re.match(r"""\[?\s*\{\s*['"][^'"]*['"]\s*:""", cell) is not None


def split_labels(cell: str, separators: str) -> list[str]:
    """Return the labels in a cell, which has `separators` between them or is a list in brackets."""
    is_list = cell.startswith("[") and cell.endswith("]")
    is_tuple_or_set = cell.startswith(("('", '("', "{'", '{"'))
    if not is_list and not is_tuple_or_set:
        names = re.split(f"[{separators}]", cell)
    elif '"' in cell and "\\" in cell:
        names = json.loads(cell)
    elif quoted := _QUOTED.findall(cell):
        return [label(single or double) for single, double in quoted if (single or double).strip()]
    else:
        inside = cell[1:-1]
        are_numbers = all(word.isdecimal() for word in inside.split())
        names = inside.split() if are_numbers else re.split("[,;]", inside)
    return [label(_whole(name)) for name in names if str(name).strip()]


def _whole(name: Any) -> Any:
    """Return a class's number without the ".0" that it gets in a column of floats."""
    return name[:-2] if isinstance(name, str) and name.endswith(".0") and name[:-2].isdecimal() else name


def timed_event(name: str) -> TypedEvent | None:
    """Return the event that a label such as "peck[2 to 4]" stands for, or None for a plain label."""
    match = _TIMED_LABEL.fullmatch(name)
    return TypedEvent(match[1], match[2].strip(), match[3].strip()) if match else None


def add_structured(cell: str, record: Record) -> None:
    """Add the objects in a cell to a record. They are Label Studio's regions or Hugging Face's lists."""
    content = _parsed(cell)
    for item in content if isinstance(content, list) else [content]:
        if "bbox" not in item:
            add_region(item, record)
            continue
        names = next(
            (item[key] for key in ("label", "category", "categories", "labels") if key in item), None
        )
        if names is None:
            raise ValueError("its boxes have no 'category'")
        pairs = zip(names, item["bbox"], strict=True) if isinstance(names, list) else [(names, item["bbox"])]
        record.boxes += [Box(label(name), from_corner(*map(number, bbox))) for name, bbox in pairs]


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell)
    except json.JSONDecodeError:
        return ast.literal_eval(cell)


def boxes_in(cells: list[str], form: BoxForm) -> list[Corners]:
    """Return the box whose numbers are in these cells, or the boxes that a single cell lists."""
    if len(cells) > 1:
        is_empty = _NO_NUMBER.issuperset(cells)
        return [] if is_empty else [_corners([_coordinate(cell) for cell in cells], form)]
    values = [_coordinate(cell) for cell in numbers_in(cells[0])]
    if len(values) % 4:
        raise ValueError(f"its box has {len(values)} numbers, not 4")
    return [_corners(values[start : start + 4], form) for start in range(0, len(values), 4)]


def _coordinate(cell: str) -> float:
    return number(cell[:-1]) / 100 if cell.endswith("%") else number(cell)


def _corners(values: list[float], form: BoxForm) -> Corners:
    if form == "corner":
        return from_corner(*values)
    if form == "centre":
        return from_centre(*values)
    if form == "quad":
        return bounds(paired(values))
    x0, y0, x1, y1 = values
    return x0, y0, x1, y1
