"""Load annotation files as text, lines, JSON or XML, whatever format they turn out to hold."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from tileviz.engine.dataset.shapes import pack_points
from tileviz.engine.errors import UserError, reason
from tileviz.engine.progress import QUIET, Progress

MAX_ANNOTATION_BYTES = 1_000_000_000
#: What parsing a file of the wrong shape can raise.
MALFORMED = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    SyntaxError,
    RecursionError,
    ArithmeticError,
)


class Line(NamedTuple):
    """A line of a text file without the spaces around it, and its number from 1."""

    number: int
    text: str


def malformed(error: Exception) -> str:
    """Say what is wrong with a file, from the exception that reading it raised."""
    return f"{error} is missing" if isinstance(error, KeyError) else reason(error)


def check_size(size: int) -> None:
    """Raise `UserError` if this many bytes of annotations are past the limit."""
    if size > MAX_ANNOTATION_BYTES:
        raise UserError(
            f"{size / 1e9:.1f} GB is past the limit of {MAX_ANNOTATION_BYTES / 1e9:g} GB for annotations"
        )


def read_bytes(path: Path) -> bytes:
    check_size(path.stat().st_size)
    return path.read_bytes()


def read_text(path: Path) -> str:
    """Return a file's text, which is UTF-8 unless a byte-order mark says otherwise."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"line {line} is not UTF-8 text; save the file with the UTF-8 encoding") from None


def read_lines(path: Path, comments: bool = True) -> list[Line]:
    """Return the lines that are not blank. Where a format has `comments`, lines with a # in front go too."""
    lines = []
    for number, text in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if text and not (comments and text.startswith("#")):
            lines.append(Line(number, text))
    return lines


def read_json(path: Path, progress: Progress = QUIET) -> Any:
    def slim(item: dict[str, Any]) -> dict[str, Any]:
        """Pack COCO's polygons, which are its bulk. Any hook also lets other threads run during the parse."""
        progress.check()
        if "category_id" in item and isinstance(polygons := item.get("segmentation"), list):
            with suppress(TypeError, OverflowError):  # The parser looks further into these.
                item["segmentation"] = pack_points(polygons) or polygons
        return item

    try:
        return json.loads(read_text(path), object_hook=slim)
    except json.JSONDecodeError as error:
        raise UserError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None


def read_json_lines(path: Path, progress: Progress = QUIET) -> list[Any]:
    """Return the values of a file that has one JSON value on each line."""
    values = []
    for line in read_lines(path):
        progress.check()
        try:
            values.append(json.loads(line.text))
        except json.JSONDecodeError as error:
            raise UserError(f"not valid JSON at line {line.number}: {error.msg}") from None
    return values


def read_xml(path: Path) -> ElementTree.Element:
    """Return an XML file's root, with every tag in lower case and without its namespace."""
    root = ElementTree.fromstring(read_bytes(path).lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root
