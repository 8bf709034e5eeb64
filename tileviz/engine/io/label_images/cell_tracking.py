"""The layout of the Cell Tracking Challenge, whose label images are named quite unlike their pictures.

The frames of a sequence are ``01/t000.tif`` and so on. ``01_GT/SEG/man_seg000.tif`` outlines cells of that
frame by hand, perhaps only some, and ``01_ST/SEG`` outlines them all by machine. ``01_GT/TRA`` has only a
marker in each cell, and ``01_RES`` and ``01_ERR_SEG`` have the results of programs.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tileviz.engine.io.label_images.pairing import File, Pair

#: The patterns of the outlines by machine and by hand, the more complete first.
SILVER = "*_ST/SEG/man_seg*"
GOLD = "*_GT/SEG/man_seg*"
DOUBTS = {
    SILVER: f"The label images of {SILVER} were used. Programs drew them, and not people.",
    GOLD: f"The label images of {GOLD} were used. Any cell that they leave out counts as background.",
}
#: The files that say which cell came from which.
LINEAGES = ("man_track.txt", "res_track.txt")

_FRAME = re.compile(r"t(\d+)")
_REFERENCE_FOLDER = re.compile(r"(.+)_(GT/SEG|ST/SEG|GT/TRA|RES|ERR_SEG)", re.IGNORECASE)
_REFERENCE_NAME = re.compile(r"(?:man_seg|man_track|mask)(\d+|_\d+_\d+)")
_PATTERNS = {"ST/SEG": SILVER, "GT/SEG": GOLD}


class References(NamedTuple):
    """All the `files` that describe frames, and the `outlines` among them that have one, by their pattern."""

    files: list[File]
    outlines: dict[str, list[Pair]]


def find_references(stills: Sequence[File]) -> References:
    folders = {file.folder for file in stills}
    matches = filter(None, map(_REFERENCE_FOLDER.fullmatch, folders))
    beside_sequence = {match[0]: match for match in matches if match[1] in folders}
    found = References([], defaultdict(list))
    if not beside_sequence:
        return found

    frames = {(file.folder, int(time[1])): file for file in stills if (time := _FRAME.fullmatch(file.stem))}
    sequences = {folder for folder, _ in frames}
    for file in stills:
        folder = beside_sequence.get(file.folder)
        name = folder and _REFERENCE_NAME.fullmatch(file.stem)
        if not (folder and name and folder[1] in sequences):
            continue
        found.files.append(file)
        pattern = _PATTERNS.get(folder[2].upper())
        # A name such as man_seg_000_012 is that of one slice of a volume.
        frame = frames.get((folder[1], int(name[1]))) if name[1].isdecimal() else None
        if pattern and frame:
            found.outlines[pattern].append(Pair(file, frame))
    return found
