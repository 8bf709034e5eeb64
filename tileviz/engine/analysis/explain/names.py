"""A classifier's class names: from a file, from its metadata or from the dataset, in its outputs' order."""

import csv
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.annotations.loading import read_text
from tileviz.engine.io.annotations.tables.sheet import SEPARATORS, Row, split_rows
from tileviz.engine.io.names import folded

NAMES_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".yaml", ".yml", ".names")
#: The keys under which a file or a model's metadata may hold the names.
_KEYS = ("id2label", "names", "class_names", "classes", "labels", "label_names", "class_to_idx", "label2id")
_HEADINGS = {"class", "classes", "label", "labels", "name", "names", "class name", "classname"}
_MAX_BYTES = 5_000_000
#: A table's headings are sought in this many rows, since a title may come first.
_HEADER_ROWS = 5
_NUMBER_FIRST = re.compile(r'"?(\d+)"?[\s,;:.=]+(\S.*)')
_NUMBER_LAST = re.compile(r'(.*?\S)[\s,;:=]+"?(\d+)"?')
_WORDNET_ID = re.compile(r"^(n\d{8})\s+")
_QUOTED = re.compile(r""""(\\.|[^"\\])*"|'[^']*'""")
_NOT_PLAIN_JSON = "it has comments, code fences or other text that JSON does not allow; take them out"


def read_names(path: Path) -> tuple[str, ...]:
    """Return the names in a text, CSV, JSON or YAML file."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UserError("it is larger than 5 MB, which is the limit")
        text = read_text(path)
        if path.suffix.lower() == ".json" and not _is_bracketed(text):
            raise UserError(_NOT_PLAIN_JSON)
        return parse_names(text)
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"Cannot read class names from {path.name}: {reason(error).rstrip('.')}.") from error


def stated_names(stated: str | os.PathLike[str] | Sequence[str] | None) -> tuple[str, ...]:
    """Return the names that a user gave: in a file, as a list, or as a text that parts them with commas."""
    if isinstance(stated, str) and "," in stated and not os.path.exists(stated):
        return parse_names(stated)
    if isinstance(stated, str | os.PathLike):
        return read_names(Path(stated))
    return () if stated is None else tuple(map(str, stated))


def names_in_metadata(metadata: Mapping[str, str]) -> tuple[str, ...]:
    try:
        return next((parse_names(metadata[key]) for key in _KEYS if key in metadata), ())
    except UserError:
        return ()


def parse_names(text: str) -> tuple[str, ...]:
    """Return the names in a list or a mapping, in a table, on lines that may be numbered, or on one line."""
    if _has_comments_or_fences(text):
        raise UserError(_NOT_PLAIN_JSON)
    is_structured = _is_bracketed(text) or re.search(r"\A\s*- |^names\s*:", text, re.MULTILINE)
    names = _from_structure(_loaded(text)) if is_structured else _from_table(text) or _from_lines(text)
    if not (names and all(names)):
        raise UserError("it must have a name for each class, such as one on each line")
    # JSON escapes a character such as an emoji in two halves, which the YAML reader leaves apart.
    return tuple(name.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for name in names)


def _is_bracketed(text: str) -> bool:
    """Say whether a text opens a list or a mapping, perhaps below comments that YAML can pass over."""
    return re.match(r"\s*(#.*\n\s*)*[\[{]", text) is not None


def _has_comments_or_fences(text: str) -> bool:
    """Say whether a text has Markdown's fences or JavaScript's comments, which would be taken for names."""
    if _is_bracketed(text) and re.search(r"//|/\*", _QUOTED.sub("", text)):
        return True
    return any(line.lstrip().startswith(("```", "//", "/*")) for line in text.splitlines())


def _loaded(text: str) -> Any:
    try:
        return yaml.load(text.expandtabs(), yaml.BaseLoader)  # It makes only text, so "no" stays a name.
    except yaml.YAMLError as error:
        raise UserError("it is neither valid JSON nor valid YAML") from error


def _from_structure(content: Any) -> list[str]:
    if isinstance(content, list):
        return list(map(_name, content))
    if not isinstance(content, dict):
        return []
    for key in _KEYS:
        if isinstance(content.get(key), list | dict):
            return _from_structure(content[key])
    if all(key.isdecimal() for key in content) and not all(map(_is_number, content.values())):
        return _in_order([(int(number), _name(name)) for number, name in content.items()])
    if all(map(_is_number, content.values())):
        return _in_order([(int(number), name) for name, number in content.items()])
    return []


def _is_number(entry: Any) -> bool:
    return isinstance(entry, str) and entry.isdecimal()


def _name(entry: Any) -> str:
    """Return an entry's name. Keras has a pair for each class, of its WordNet id and its name."""
    if isinstance(entry, list) and all(isinstance(part, str) for part in entry):
        return " ".join(entry)
    if isinstance(entry, dict):
        entry = entry.get("name")
    return entry.strip() if isinstance(entry, str) else ""


def _in_order(numbered: list[tuple[int, str]]) -> list[str]:
    """Return the names by their numbers, or none unless those count up from 0 or 1."""
    numbers = sorted(number for number, _ in numbered)
    if numbers not in (list(range(len(numbers))), list(range(1, len(numbers) + 1))):
        return []
    return [name for _, name in sorted(numbered)]


def _from_table(text: str) -> list[str]:
    """Return the names in a table of several columns, or none unless a heading says which holds them."""
    for separator in SEPARATORS:
        rows = split_rows(text, separator)
        for place, header in enumerate(rows[:_HEADER_ROWS]):
            has_columns = sum(map(bool, header.cells)) > 1
            if has_columns and (names := _named_column(header, rows[place + 1 :])):
                return names
    return []


def _named_column(header: Row, rows: list[Row]) -> list[str]:
    """Return the names under a header, in the order of a column that numbers them if there is one."""
    if any(len(row.cells) > len(header.cells) for row in rows):
        return []
    columns = [[row.cell(column) for row in rows] for column in range(len(header.cells))]
    named = [
        cells for heading, cells in zip(header.cells, columns, strict=True) if _key(heading) in _HEADINGS
    ]
    if not named:
        return []
    names = next((cells for cells in named if not _numbers_in(cells)), named[-1])
    for numbers in (_numbers_in(cells) for cells in columns if cells is not names):
        if numbers and (ordered := _in_order(list(zip(numbers, names, strict=True)))):
            return list(map(_unquoted, ordered))
    return list(map(_unquoted, names))


def _numbers_in(cells: list[str]) -> list[int]:
    """Return a column's whole numbers, or none if it holds anything else."""
    digits = [cell.removesuffix(".0") for cell in cells]
    return list(map(int, digits)) if all(map(_is_number, digits)) else []


def _from_lines(text: str) -> list[str]:
    lines = [line.strip() for line in text.splitlines() if not line.startswith("# ")]
    lines = [line for line in lines if line.strip(SEPARATORS)]
    if len(lines) == 1:
        [cells] = csv.reader([re.sub(r"[;\t]", ",", lines[0])], skipinitialspace=True)
        return [cell.strip() for cell in cells if cell.strip()]
    has_heading = bool(lines) and any(_key(cell) in _HEADINGS for cell in re.split(r"[,;\t]", lines[0]))
    rows = lines[has_heading:]
    first = [match for row in rows if (match := _NUMBER_FIRST.fullmatch(row))]
    if len(first) == len(rows) and (names := _in_order([(int(match[1]), match[2]) for match in first])):
        return list(map(_unquoted, names))
    # "grade 1" is a name, but "cat,0" is a name and its number.
    last = [match for row in rows if re.search(r"[,;:=\t]", row) and (match := _NUMBER_LAST.fullmatch(row))]
    if len(last) == len(rows) and (names := _in_order([(int(match[2]), match[1]) for match in last])):
        return list(map(_unquoted, names))
    return list(map(_unquoted, rows))


def _unquoted(name: str) -> str:
    return name.rstrip(",;").strip().strip("\"'")


def _key(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", folded(_unquoted(name))))


def in_datasets_words(names: Sequence[str], classes: Sequence[str]) -> tuple[str, ...]:
    """Return the names, each once, with the dataset's spelling for those that mean one of its classes.

    Letter case, underscores and hyphens do not count, and any one of "n01440764 tench, Tinca tinca" will do.
    """
    spelled = list(names)
    keys = list(map(_key, names))
    synonyms = [set(map(_key, _WORDNET_ID.sub(r"\1,", name).split(","))) for name in names]
    taken = {number for number, name in enumerate(names) if name in classes}
    for name in (name for name in classes if name not in names):
        key = _key(name)
        matches = [number for number, own in enumerate(keys) if own == key]
        matches += [number for number, own in enumerate(synonyms) if key in own]
        if (number := next((number for number in matches if number not in taken), None)) is not None:
            spelled[number] = name
            taken.add(number)
    seen: set[str] = set()
    for number, name in enumerate(spelled):  # ImageNet has two classes that are called "crane".
        spelled[number] = f"{name} ({number})" if name in seen else name
        seen.add(name)
    return tuple(spelled)
