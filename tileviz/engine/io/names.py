"""Names of files: forms in which to compare them, and names for exports that are safe on any system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from tileviz.engine.dataset.model import Origin, Sample
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix

#: The most characters that an exported file's name takes from its picture's.
_LONGEST_STEM = 70
#: A picture's name of more bytes leaves no room for an ending.
_LONGEST_NAME = 220
#: What tells the file of one channel from the others of its field, as in field0_ch01. It gives the
#: channel's name and its number.
CHANNEL_MARK = re.compile(r"[_ .-]?(?<![a-z])(ch(?:annel)?[_-]?(\d\d?))(?!\d)", re.IGNORECASE)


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


def bare_stem(stem: str) -> str:
    """Return a folded stem without what is left of a double extension, such as .ome.tif or .nii.gz."""
    return media_stem(stem).removesuffix(".ome").removesuffix(".nii")


def without_zeros(stem: str) -> str:
    """Return a name that is a number as a spreadsheet saves it, which is without its leading zeros."""
    return stem.lstrip("0") or "0" if stem.isdecimal() else stem


def file_stem(text: str) -> str:
    """Return the end of a text with only letters, digits, hyphens and underscores."""
    safe = re.sub(r"[^\w-]+", "_", text).strip("_-")
    return safe[-_LONGEST_STEM:] or "picture"


def own_file_name(sample: Sample) -> str:
    """Return a sample's id as a file of its own would have it, which for a slice is as in v0-frame2.tif."""
    if sample.slice is None:
        return sample.id
    stem = media_stem(sample.file_id)
    return f"{stem}-frame{sample.slice_number}{sample.file_id.removeprefix(stem)}"


def mirrored_stems(samples: Sequence[Sample]) -> dict[Origin, str]:
    """Return, by each sample's origin, its name and folders in its dataset, for a file that belongs to it.

    A name keeps its extension only where that tells it from another. No stem leads out of its folder.
    """
    names = {sample.origin: _downwards(own_file_name(sample)) for sample in samples}
    namesakes = Counter(folded(media_stem(name)) for name in names.values())
    repeats = Counter(map(folded, names.values()))
    used: set[str] = set()
    stems = {}
    for origin, name in names.items():
        differs_in_extension = namesakes[folded(media_stem(name))] > repeats[folded(name)]
        base = name if differs_in_extension else media_stem(name)
        stem = base
        copy = 1
        while folded(stem) in used:
            copy += 1
            stem = f"{base}-{copy}"
        used.add(folded(stem))
        stems[origin] = stem
    return stems


def _downwards(path: str) -> str:
    """Return a path without the parts that lead up, to a drive, or to a name that is too long."""
    parts = [re.sub(r"[\\:]", "_", part) for part in path.split("/") if part not in ("", ".", "..")]
    *folders, name = parts or ["picture"]
    if len(name.encode(errors="replace")) > _LONGEST_NAME:
        name = file_stem(media_stem(name))[-_LONGEST_NAME // 4 :]
    return "/".join([*folders, name])


class FileNames:
    """Gives safe stems for the files of heatmaps, all different even where letter case is ignored."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def __call__(self, sample: Sample, frame: int | None = None) -> str:
        name = own_file_name(sample)
        without_extension, _, _ = name.rpartition(".")
        base = file_stem(without_extension or name)
        if sample.frames is not None and frame is not None:
            base += f"-frame{frame}"
        stem = f"{base}-heatmap"
        copy = 1
        while folded(stem) in self._used:
            copy += 1
            stem = f"{base}-{copy}-heatmap"
        self._used.add(folded(stem))
        return stem
