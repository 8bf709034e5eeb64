"""Read new pictures as a model's examples were read, and say when they are unlike those, or the same."""

import filecmp
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.levels import COLOURS, Levels, Range
from tileviz.engine.dataset.model import Area, Origin, Sample, Stamp
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import stamp_of
from tileviz.engine.io.storage import open_regular
from tileviz.engine.wording import counted, listed

#: The levels of a model's examples, one for each number of channels. None stands for ordinary pictures.
LearnedLevels = Sequence[Levels | None]

#: With these numbers of channels a deep picture is grey or colour, as an ordinary one is.
_GREY_OR_COLOUR = (1, len(COLOURS))
#: Pictures are far dimmer if their background has halved, and they use less than this share of the range.
_DIM_SHARE = 0.25
#: Things look different to a model in pixels that are this many times as large or as small.
_FAR_PIXEL_RATIO = 1.25
#: A picture is far larger if its longer side is this many times the examples' longest.
_FAR_LARGER = 2.5


class Content(NamedTuple):
    """A picture, whatever its name: its file's size in bytes and SHA-256 digest, and its slice's number."""

    size: int
    digest: str
    slice_number: int


def content_of(origin: Origin, sizes: Collection[int] | None = None) -> Content | None:
    """Return a picture's content, or None if its file is gone, or has none of these `sizes`."""
    path, slice_number = origin
    try:
        size, _ = stamp = stamp_of(path)
        return Content(size, _digest(path, stamp), slice_number) if sizes is None or size in sizes else None
    except OSError:
        return None


@lru_cache(maxsize=64)
def _digest(path: Path, stamp: Stamp) -> str:
    with open_regular(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


@lru_cache(maxsize=4)
def has_copy_among(origin: Origin, stamp: Stamp, others: frozenset[Origin]) -> bool:
    """Say whether a picture has a copy. The answer is kept, since each move of a slider asks again."""
    return any(_are_copies(origin, other) for other in others)


def _are_copies(one: Origin, other: Origin) -> bool:
    """Say whether two pictures have the same content. Files are read only up to their first difference."""
    (path, slice_number), (other_path, other_slice_number) = one, other
    try:
        return slice_number == other_slice_number and filecmp.cmp(path, other_path, shallow=False)
    except OSError:
        return False


def levels_of(samples: Sequence[Sample]) -> tuple[Levels | None, ...]:
    return tuple({len(sample.channels): sample.levels for sample in samples}.values())


def adopted(sample: Sample, learned: LearnedLevels, any_depth: bool = True) -> Sample:
    """Return a sample with the learned levels. Raise `UserError` if it has other channels.

    With `any_depth`, grey or colour of 8 bits may stand for deeper grey or colour, and the other way round.
    """
    count = len(sample.channels)
    by_count = {len(levels.channels) if levels else 0: levels for levels in learned}
    if count not in by_count:
        if _differs_only_in_depth(count, list(by_count)):
            if any_depth:
                return sample
            raise UserError("it has another bit depth than the pictures that the classes were learned from")
        raise UserError(
            f"it has {_described(count)}, but the classes were learned from pictures with "
            + " or ".join(map(_described, by_count))
        )
    levels = by_count[count]
    if levels and levels.channels != sample.channels and set(levels.channels) == set(sample.channels):
        raise UserError(
            f"its channels are in the order {listed(sample.channels)}, "
            f"but the classes were learned from {listed(levels.channels)}"
        )
    return sample if sample.levels == levels else replace(sample, levels=levels)


def _differs_only_in_depth(count: int, learned: list[int]) -> bool:
    if count == 0:
        return any(each in _GREY_OR_COLOUR for each in learned)
    return count in _GREY_OR_COLOUR and 0 in learned


def _described(count: int) -> str:
    return counted(count, "channel") if count else "ordinary grey or colour"


def range_notes(
    samples: Sequence[Sample], learned: LearnedLevels, ignored: tuple[Area, ...], any_depth: bool = True
) -> list[str]:
    """Return a sentence for each way in which the samples' values lie far outside the learned ranges."""
    notes = []
    for sample in {sample.levels: sample for sample in samples}.values():
        try:
            levels = adopted(sample, learned, any_depth).levels
        except UserError:
            continue  # Each such picture is skipped, with the reason.
        if levels not in learned:
            notes.append(
                "The new pictures have another bit depth than those that the classes were learned from, "
                "so their brightness cannot be compared, and the results may be wrong."
            )
        elif levels and sample.levels:
            channels = zip(
                levels.channels,
                sample.levels.separate_ranges(ignored),
                levels.separate_ranges(ignored),
                strict=True,
            )
            far = [
                f"{own.low:g} to {own.high:g} against {known.low:g} to {known.high:g}"
                + (f" in {name}" if len(levels.channels) > 1 else "")
                for name, own, known in channels
                if _is_far(own, known)
            ]
            if far:
                notes.append(
                    "The values of the new pictures lie far outside the range that the classes were "
                    f"learned from ({listed(far)}), so the results may be wrong."
                )
    return list(dict.fromkeys(notes))


def pixel_size_notes(samples: Sequence[Sample], learned: float | None) -> list[str]:
    """Return a sentence if some samples state a pixel size that is far from the learned one."""
    if not learned:
        return []
    sizes = sorted({sample.pixel_size for sample in samples if sample.pixel_size})
    far = [f"{size:.3g}" for size in sizes if max(size / learned, learned / size) > _FAR_PIXEL_RATIO]
    if not far:
        return []
    return [
        f"The new pictures have pixels of {listed(far)} µm, but the classes were learned from pixels "
        f"of {learned:.3g} µm, so the results may be wrong."
    ]


def shrinking_notes(samples: Sequence[Sample], longest_side: int | None) -> list[str]:
    """Return a sentence if coarse evidence would shrink some samples far more than it did the examples."""
    if not longest_side:
        return []
    large = [sample for sample in samples if max(sample.width, sample.height) > _FAR_LARGER * longest_side]
    if not large:
        return []
    names = listed(list(dict.fromkeys(sample.path.name for sample in large)), most=3)
    return [
        f"Coarse evidence shrinks {names} far more than the pictures that the classes were learned from, "
        "so small things are missed. For a mosaic, learn with fine evidence, which keeps the magnification."
    ]


def _is_far(own: Range, known: Range) -> bool:
    """An empty field uses little of the range too, but it keeps its background."""
    span = known.high - known.low
    is_dimmer = own.high < known.low + _DIM_SHARE * span and own.low < known.low - abs(known.low) / 2
    return is_dimmer or own.high < known.low or own.high > known.high + span or own.low < known.low - span
