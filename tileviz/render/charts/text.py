"""Text for matplotlib's charts, which is shown as it was typed, in any script. Sizes are in points."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

from matplotlib import get_data_path
from matplotlib.font_manager import FontEntry, FontProperties, fontManager, get_font
from matplotlib.textpath import text_to_path

#: The font that matplotlib brings, so that a chart looks the same everywhere.
FAMILY = "DejaVu Sans"
NORMAL = 9
SMALL = 8
_REGULAR_WEIGHT = 400
_CONTROLS_AND_SURROGATES = ("Cc", "Cs")


def _has_glyph(entry: FontEntry, character: str) -> bool:
    try:
        return get_font(entry.fname).get_char_index(ord(character)) != 0
    except (OSError, RuntimeError):  # matplotlib's list can name a font that has since been removed.
        return False


@cache
def _regular_fonts() -> list[FontEntry]:
    """Return our font, then the system's, then matplotlib's others, of which one has a sign for anything."""

    def preference(entry: FontEntry) -> tuple[bool, bool, str]:
        return entry.name != FAMILY, entry.fname.startswith(get_data_path()), entry.name

    upright = [entry for entry in fontManager.ttflist if entry.style == "normal"]
    return sorted((entry for entry in upright if entry.weight == _REGULAR_WEIGHT), key=preference)


@cache
def _family_with(character: str) -> str:
    return next((entry.name for entry in _regular_fonts() if _has_glyph(entry, character)), FAMILY)


def _font(text: str, size: float, bold: bool) -> FontProperties:
    """Return our font, followed by one for each character of the text that it lacks."""
    needed = {_family_with(character) for character in text if not character.isascii()}
    fallbacks = dict.fromkeys(entry.name for entry in _regular_fonts() if entry.name in needed)
    families = [FAMILY, *(family for family in fallbacks if family != FAMILY)]
    return FontProperties(family=[*families, "sans-serif"], size=size, weight="bold" if bold else "normal")


def plain(text: str, size: float = NORMAL, bold: bool = False) -> dict[str, Any]:
    """Return the properties with which matplotlib shows this text as it is, and never as mathematics."""
    return {"fontproperties": _font(text, size, bold), "parse_math": False, "usetex": False}


def printable(text: str) -> str:
    """Return the text with a space for each character that neither a font nor an SVG file can hold."""
    return "".join(
        " " if unicodedata.category(character) in _CONTROLS_AND_SURROGATES else character
        for character in text
    )


@lru_cache(maxsize=1024)
def text_width(text: str, size: float = NORMAL, bold: bool = False) -> float:
    """Return the width of one line of text."""
    text = printable(text)
    width, _, _ = text_to_path.get_text_width_height_descent(text, _font(text, size, bold), ismath=False)
    return width


def elided(text: str, room: float, size: float = NORMAL) -> str:
    """Return the text on one line, cut short with an ellipsis if it is wider than `room`."""
    text = printable(text)
    while len(text) > 2 and (width := text_width(text, size)) > room:
        fitting = int(len(text) * room / width)
        text = text[: max(fitting - 1, 1)] + "…"
    return text


def wrapped(text: str, room: float, size: float = NORMAL, bold: bool = False) -> list[str]:
    """Break text between its words, into lines no wider than `room`."""
    lines: list[str] = []
    for word in printable(text).split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
