"""Names of files: forms in which to compare them, and names for exports that are safe on any system."""

import re
import unicodedata
from collections.abc import Iterable

from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix

#: The most characters that an exported file's name takes from its picture's.
_LONGEST_STEM = 70


def composed(text: str) -> str:
    """Return text with each accent joined to its letter, which macOS keeps apart in the names of files."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Return text in a form that is the same whatever its letter case and however its accents are stored."""
    return composed(text).casefold()


def media_stem(name: str) -> str:
    """Return a name without its extension, if that is a picture's or a video's."""
    ending = suffix(name)
    return name[: -len(ending)] if ending in MEDIA_SUFFIXES else name


def without_zeros(stem: str) -> str:
    """Return a name that is a number as a spreadsheet saves it, which is without its leading zeros."""
    return stem.lstrip("0") or "0" if stem.isdecimal() else stem


def file_stem(text: str) -> str:
    """Return the end of a text with only letters, digits, hyphens and underscores."""
    safe = re.sub(r"[^\w-]+", "_", text).strip("_-")
    return safe[-_LONGEST_STEM:] or "picture"


class FileNames:
    """Gives safe stems for the files of heatmaps, all different even where letter case is ignored.

    None of them is among the `taken` stems.
    """

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._used = {folded(stem) for stem in taken}

    def __call__(self, sample: Sample, frame: int | None = None) -> str:
        without_extension, _, _ = sample.id.rpartition(".")
        base = file_stem(without_extension or sample.id)
        if sample.frames is not None and frame is not None:
            base += f"-frame{frame}"
        stem = f"{base}-heatmap"
        copy = 1
        while folded(stem) in self._used:
            copy += 1
            stem = f"{base}-{copy}-heatmap"
        self._used.add(folded(stem))
        return stem
