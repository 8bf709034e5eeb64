"""Join the files that each hold one channel of a field, such as field0_ch00.tif and field0_ch01.tif."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import UNLISTED, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import read_stored, suffix
from tileviz.engine.io.names import CHANNEL_MARK, media_stem
from tileviz.engine.wording import counted, listed

#: These marks also number cameras, classes and weeks, so they count only in files of more than 8 bits.
_WEAK_MARK = re.compile(r"^(c(\d))-|[_ -]([cw](\d\d?))(?=$|[_ .-])", re.IGNORECASE)
#: What may be a well of a plate, by its row and column.
_WELL = re.compile(r"(?:^|(?<=[_ -]))([a-p])\d\d?(?=$|[_ .-])", re.IGNORECASE)
_SUFFIXES = (".tif", ".tiff", ".png")


class _Mark(NamedTuple):
    """What a file's name says: its `field`, which is the name without the mark, and its channel."""

    field: str
    number: int
    channel: str


def _around(stem: str, found: re.Match[str]) -> tuple[str, str]:
    """Return what stands before and after a mark in a name, without the separators beside it."""
    return stem[: found.start()].strip("_ -"), stem[found.end() :].strip("_ -")


def _plate_rows(samples: Sequence[Sample]) -> set[tuple[str, str]]:
    """Return the places in the files' names that hold a well of another row than C."""
    stems = {media_stem(sample.path.name) for sample in samples if sample.channels}
    return {_around(stem, well) for stem in stems for well in _WELL.finditer(stem) if well[1] not in "cC"}


def _mark(name: str, is_deep: bool, plate_rows: Collection[tuple[str, str]] = ()) -> _Mark | None:
    """Read a file's mark. Beside wells such as B1 or D1, C1 is a well too."""
    if suffix(name) not in _SUFFIXES:
        return None
    stem = media_stem(name)
    weak = (found for found in _WEAK_MARK.finditer(stem) if _around(stem, found) not in plate_rows)
    found = CHANNEL_MARK.search(stem) or (next(weak, None) if is_deep else None)
    if not found:
        return None
    channel, number = filter(None, found.groups())
    return _Mark(f"{name[: found.start()]}*{name[found.end() :]}", int(number), channel)


def files_of_field(path: Path) -> list[str]:
    """Return the names of the files that hold the channels of this file's field, with its own among them."""
    own = _mark(path.name, is_deep=False)
    if own:
        with suppress(OSError):
            marks = {name: _mark(name, is_deep=False) for name in sorted(os.listdir(path.parent))}
            return [name for name, mark in marks.items() if mark and mark.field == own.field]
    return [path.name]


def with_channels_joined(samples: Sequence[Sample], doubts: list[str]) -> list[Sample]:
    """Return the samples with one for each field, under the id of its first file."""
    fields: dict[object, list[tuple[_Mark, Sample]]] = defaultdict(list)
    rows = _plate_rows(samples)
    for sample in samples:
        mark = _mark(sample.path.name, bool(sample.channels), rows)
        if len(sample.channels) <= 1 and mark:
            fields[sample.path.parent, mark.field, sample.slice].append((mark, sample))
    whole = [sorted(files, key=lambda file: file[0]) for files in fields.values() if _are_one_field(files)]
    if not whole or not all(_is_one_tint(sample) for _, sample in whole[0]):
        return list(samples)

    joined = {files[0][1].id: _joined(files) for files in whole}
    others = {sample.id for files in whole for _, sample in files[1:]}
    most = max(map(len, whole))
    if short := list(dict.fromkeys(files[0][1].file_id for files in fields.values() if len(files) < most)):
        doubts.append(
            f"Some of the {most} files of channels are missing for {counted(len(short), 'field')}: "
            f"{listed(short)}."
        )
    return [joined.get(sample.id, sample) for sample in samples if sample.id not in others]


def joined_files(samples: Sequence[Sample]) -> set[str]:
    """Return the relative paths of the files that were joined to another."""
    return {
        posixpath.join(posixpath.dirname(sample.file_id), name)
        for sample in samples
        for name in sample.channel_files
    }


def _are_one_field(files: list[tuple[_Mark, Sample]]) -> bool:
    forms = {(sample.width, sample.height, sample.channels) for _, sample in files}
    labels = {sample.labels for _, sample in files if sample.labels}
    return len(files) > 1 and len(forms) == 1 and len(labels) <= 1


def _is_one_tint(sample: Sample) -> bool:
    """Say whether a picture is grey, or in one pure colour. A photograph is no channel, whatever its name."""
    if sample.channels:
        return True
    try:
        colours = np.moveaxis(read_stored(sample).pixels[::4, ::4], -1, 0)
    except UserError:
        return False
    brightest = colours.max(axis=0)
    return all(not colour.any() or np.array_equal(colour, brightest) for colour in colours)


def _joined(files: list[tuple[_Mark, Sample]]) -> Sample:
    """Return the field's sample. Labels may have been given for any of its files."""
    samples = [sample for _, sample in files]
    first = samples[0]
    described = max(samples, key=lambda sample: (sample.split != UNLISTED, sample.has_places, sample.labels))
    return replace(
        described,
        id=first.id,
        path=first.path,
        stamp=first.stamp,
        boxes=tuple(dict.fromkeys(box for sample in samples for box in sample.boxes)),
        label_images=tuple(dict.fromkeys(image for sample in samples for image in sample.label_images)),
        channels=tuple(mark.channel for mark, _ in files),
        channel_files=tuple(sample.path.name for sample in samples[1:]),
    )
