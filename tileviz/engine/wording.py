"""Small helpers for sentences that users read."""

import re
from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1 region" or "1,200 regions"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def natural_key(name: str) -> list[str | float]:
    """Return what sorts names without regard to case, and the numbers in them by value: 2 before 10."""
    parts = re.split(r"(\d+(?:\.\d+)?)", name.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def sentences(*parts: str | None) -> str:
    """Join sentences with spaces, passing over any that are empty or None."""
    return " ".join(part for part in parts if part)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a table's rows as lines of text, with the columns lined up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def listed(names: Sequence[str], most: int = 6, conjunction: str = "and") -> str:
    """Return names as in a sentence, such as "a, b and c". Those past the first `most` are only counted."""
    shown = list(names[:most])
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}"
