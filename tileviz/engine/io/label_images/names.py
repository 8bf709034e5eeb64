"""Read the files that name the values of label images: plain lists, tables with numbers or colours, JSON."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tileviz.engine.io.annotations.loading import MALFORMED, read_json, read_lines
from tileviz.engine.io.annotations.values import label, number
from tileviz.engine.io.annotations.yolo_configs import YAML_SUFFIXES, read_config
from tileviz.engine.io.label_images.writing import own_classes
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.progress import QUIET

_NAMES_FILE = re.compile(
    r"_?(class(es)?|labels?|names|codes|categories|colou?rs?|palette|legend|id2label|label2id|objectinfo\d*)"
    r"([ _-]?(class(es)?|names?|list|map(ping)?|dict|colou?rs?|ids?|seg))*\.(txt|csv|tsv|json)"
    r"|.*\.(names|labels)|data(set)?\.(ya?ml|json)"
)
_NAME_HEADING = re.compile(r"((class|label|category)[ _]?)?names?|class|label|category|title")
_VALUE_HEADING = re.compile(r"((class|label|category|pixel)[ _]?)?(id|idx|index|value|number)")
_PICTURE_HEADING = re.compile(r"(file|image|img|picture|path)[ _]?(name|id|path)?")
_COLOUR_HEADINGS = (("r", "g", "b"), ("red", "green", "blue"))
#: What stands between the numbers and the name in a line with no headings.
_BETWEEN = r"[\s,;:=()\[\]\"]+"
_NUMBERS = rf"(?:#[0-9a-fA-F]{{6}}|\d+)(?:{_BETWEEN}(?:#[0-9a-fA-F]{{6}}|\d+))*"
_NUMBERS_AROUND_NAME = re.compile(rf"(?:\(?({_NUMBERS}){_BETWEEN})?(.+?)(?:{_BETWEEN}({_NUMBERS})[\W]*)?")
_HEX_COLOUR = re.compile(r"#([0-9a-fA-F]{6})")


class Entry(NamedTuple):
    """A class's `name`, and the `value` and the `colour`, as 0xRRGGBB, that its file states for it."""

    name: str
    value: int | None = None
    colour: int | None = None


def read_lists_of_classes(root: Path, files: Iterable[str]) -> dict[str, list[Entry]]:
    """Return the entries of those files below `root` that are named like a list of classes, and are one."""
    lists = {}
    for file in files:
        if suffix(file) not in MEDIA_SUFFIXES and _NAMES_FILE.fullmatch(file.rpartition("/")[2].lower()):
            with suppress(*MALFORMED):  # The parsers of annotations say what is wrong with it.
                entries = _read_entries(root / file)
                if listed_by_tileviz(entries) or _are_classes(entries):
                    lists[file] = entries
    return lists


def listed_by_tileviz(entries: Sequence[Entry]) -> dict[int, str]:
    """Return the classes by their values if tileviz wrote this list, which leaves nothing to guess."""
    return own_classes({entry.value: entry.name for entry in entries})


def _are_classes(entries: list[Entry]) -> bool:
    """Say whether entries name classes, and are not the labels of pictures, which repeat or name files."""
    names = {entry.name for entry in entries}
    words = {word for name in names for word in re.split(r"[\s,;]", name)}
    return 2 * len(names) > len(entries) and not any(suffix(word) in MEDIA_SUFFIXES for word in words)


def _read_entries(path: Path) -> list[Entry]:
    ending = path.suffix.lower()
    if ending in YAML_SUFFIXES:
        return [Entry(name, value) for value, name in read_config(path).names.items()]
    if ending == ".json":
        return _from_json(read_json(path, QUIET))
    lines = [line.text for line in read_lines(path, comments=False)]
    lines = [line for line in lines if line.strip(" ,;\t") and (line[0] != "#" or _HEX_COLOUR.match(line))]
    if lines and _NAME_HEADING.fullmatch(lines[0].strip('"').lower()) and ending != ".txt":
        return _from_lines(lines[1:])  # A table of one column.
    return _from_table(lines) or _from_lines(lines)


def _from_table(lines: list[str]) -> list[Entry]:
    """Return the rows below a header that has a column of names, or nothing if there is no such header."""
    for place, line in enumerate(lines):
        separator = next((mark for mark in "\t;,|" if mark in line), None)
        headings = [cell.strip(' "').lower() for cell in line.split(separator)]
        if len(headings) > 1 and any(map(_NAME_HEADING.fullmatch, headings)) and not re.search(r"\d", line):
            # A cell in quotes may hold the separator.
            cells = re.compile(rf'{re.escape(separator)}(?=(?:[^"]*"[^"]*")*[^"]*$)' if separator else r"\s+")
            rows = [[cell.strip(' "') for cell in cells.split(row)] for row in lines[place + 1 :]]
            return [_from_fields(dict(zip(headings, row, strict=False))) for row in rows]
    return []


def _from_fields(fields: dict[str, Any]) -> Entry:
    """Return the entry of a table's row or a JSON object, whose keys are in lower case."""
    names = [key for key in fields if _NAME_HEADING.fullmatch(key)]
    if not names or any(map(_PICTURE_HEADING.fullmatch, fields)):
        raise ValueError("it is not a list of classes")
    name_key = max(names, key=lambda key: "name" in key)
    numbers = [fields[key] for key in fields if _VALUE_HEADING.fullmatch(key)]
    numbers += [fields[key] for key in names if key != name_key and str(fields[key]).isdecimal()]
    colours = [" ".join(str(fields[key]) for key in keys) for keys in _COLOUR_HEADINGS if keys[0] in fields]
    colours += [str(fields[key]) for key in fields if re.search("colou?r|rgb|hex", key)]
    colour = _entry("", colours[0]).colour if colours else None
    return Entry(label(fields[name_key]), int(number(numbers[0])) if numbers else None, colour)


def _from_lines(lines: list[str]) -> list[Entry]:
    """Return an entry for each line. Numbers are a value or a colour only if every line has its own."""
    entries = []
    for line in lines:
        parts = _NUMBERS_AROUND_NAME.fullmatch(line)
        assert parts is not None
        before, name, after = parts.groups("")
        entries.append(_entry(label(name.strip('"')), f"{before} {after}"))
    stated = {(entry.value, entry.colour) for entry in entries}
    # In a list of "type 1" and "type 2", the numbers are part of the names.
    if (None, None) in stated or len({entry.name for entry in entries}) == 1 < len(entries):
        return [Entry(label(line.strip(",;"))) for line in lines]
    return entries


def _entry(name: str, numbers: str) -> Entry:
    """Return an entry from text that holds a value, a colour, or a value and then a colour."""
    in_hex = _HEX_COLOUR.search(numbers)
    plain = [int(digits) for digits in re.findall(r"\d+", _HEX_COLOUR.sub("", numbers))]
    colour = int(in_hex[1], 16) if in_hex else None
    if len(plain) >= 3:
        *plain, red, green, blue = plain
        colour = red << 16 | green << 8 | blue
    return Entry(name, plain[0] if plain else None, colour)


def _from_json(content: Any) -> list[Entry]:
    if isinstance(content, dict):
        for key in ("id2label", "labels", "classes", "categories", "names"):
            if isinstance(content.get(key), dict | list):
                return _from_json(content[key])
        return list(_from_mapping(content))
    return [
        _from_fields({key.lower(): value for key, value in item.items()})
        if isinstance(item, dict)
        else Entry(label(item))
        for item in content
    ]


def _from_mapping(content: dict[str, Any]) -> Iterable[Entry]:
    """Yield the entries of a mapping from values to names, or from names to values or colours."""
    for key, value in content.items():
        if key.isdecimal() and isinstance(value, str):
            yield Entry(label(value), int(key))
        else:
            entry = _entry(label(key), str(value))
            if entry.value is None and entry.colour is None:
                raise ValueError(f"it gives “{key}” no value or colour")
            yield entry
