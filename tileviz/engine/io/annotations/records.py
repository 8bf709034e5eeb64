"""What every reader produces, and the little that they share."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.model import Box, Problem
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.annotations.times import TypedEvent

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
    OverflowError,
)


@dataclass(slots=True)
class Record:
    """What `source` says of one picture, which goes by the first of `names` that can be found.

    Boxes are in pixels of a picture of `size`, where that is given, or shares of it if `relative`.
    `embedded` means that `source` holds a copy of the picture.
    """

    source: Path
    names: tuple[str, ...]
    size: tuple[float, float] | None = None
    labels: list[str] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    events: tuple[TypedEvent, ...] = ()
    split: str | None = None
    group: str | None = None
    relative: bool = False
    embedded: bool = False


@dataclass
class Annotations:
    """Everything read in one format.

    `split_folders` maps the ends of folder paths to splits. If `rest_is_background`, a picture with
    no record is known to hold nothing. `typed` labels were typed one by one, so their case may vary.
    """

    format: str
    records: list[Record] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    split_folders: dict[str, str] = field(default_factory=dict)
    rest_is_background: bool = False
    typed: bool = False

    def skip(self, source: Path, place: str, error: Exception) -> None:
        cause = malformed(error)
        self.problems.append(Problem(str(source), f"{place}: {cause}" if place else cause))

    @contextmanager
    def skipping(self, source: Path, place: str = "") -> Iterator[None]:
        """List a malformed part as a problem, and go on with the rest."""
        try:
            yield
        except MALFORMED as error:
            self.skip(source, place, error)


def malformed(error: Exception) -> str:
    """What is wrong with a file, from the exception that reading it raised."""
    return f"{error} is missing" if isinstance(error, KeyError) else reason(error)


def read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    if size > MAX_ANNOTATION_BYTES:
        raise UserError(
            f"{size / 1e9:.1f} GB is past the limit of {MAX_ANNOTATION_BYTES / 1e9:g} GB for annotations"
        )
    return path.read_bytes()


def read_text(path: Path) -> str:
    """UTF-8, or what a byte-order mark says."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"line {line} is not UTF-8 text; save the file with the UTF-8 encoding") from None


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are neither blank nor comments, stripped, with their numbers."""
    lines = enumerate(map(str.strip, read_text(path).splitlines()), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def number(value: Any) -> float:
    """A coordinate, which may be text with a decimal comma."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        raise ValueError(f"{value!r} is not a number") from None


def label(value: Any) -> str:
    text = "" if value is None else " ".join(str(value).split())
    if not text:
        raise ValueError("the label is empty")
    return text


def size(width: Any, height: Any) -> tuple[float, float] | None:
    """A stated picture size, which tools often leave out or write as zero."""
    stated = number(width or 0), number(height or 0)
    return stated if all(0 < side < math.inf for side in stated) else None


def bounds(xs: list[float], ys: list[float]) -> tuple[float, float, float, float]:
    return min(xs), min(ys), max(xs), max(ys)
