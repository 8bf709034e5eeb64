"""Read new pictures as a model's examples were read, and say when they are unlike those."""

from collections.abc import Sequence
from dataclasses import replace

from tileviz.engine.dataset.levels import COLOURS, Levels, Range
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.wording import counted, listed

#: The levels of a model's examples, one for each number of channels. None stands for ordinary pictures.
LearnedLevels = Sequence[Levels | None]

#: With these numbers of channels a deep picture is grey or colour, as an ordinary one is.
_GREY_OR_COLOUR = (1, len(COLOURS))
#: Pictures are far dimmer if their background has halved, and they use less than this share of the range.
_DIM_SHARE = 0.25


def levels_of(samples: Sequence[Sample]) -> tuple[Levels | None, ...]:
    return tuple({len(sample.channels): sample.levels for sample in samples}.values())


def adopted(sample: Sample, learned: LearnedLevels) -> Sample:
    """Return a sample with the learned levels. Raise `UserError` if it has other channels."""
    count = len(sample.channels)
    by_count = {len(levels.channels) if levels else 0: levels for levels in learned}
    if count not in by_count:
        if _differs_only_in_depth(count, list(by_count)):
            return sample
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


def range_notes(samples: Sequence[Sample], learned: LearnedLevels, ignored: tuple[Area, ...]) -> list[str]:
    """Return a sentence for each way in which the samples' values lie far outside the learned ranges."""
    notes = []
    for sample in {sample.levels: sample for sample in samples}.values():
        try:
            levels = adopted(sample, learned).levels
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


def _is_far(own: Range, known: Range) -> bool:
    """An empty field uses little of the range too, but it keeps its background."""
    span = known.high - known.low
    is_dimmer = own.high < known.low + _DIM_SHARE * span and own.low < known.low - abs(known.low) / 2
    return is_dimmer or own.high < known.low or own.high > known.high + span or own.low < known.low - span
