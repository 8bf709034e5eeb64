"""Labelled stretches of a recording, and the windows that it is cut into for learning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tileviz.engine.data.model import Event, Sample
from tileviz.engine.data.timing import Timing, timecode
from tileviz.engine.errors import UserError

#: Frames in a window, as in the tiling paper.
WINDOW = 60
#: With fewer recordings than this, each is split into this many blocks of time.
_ENOUGH_RECORDINGS, _BLOCKS = 3, 10
_SMPTE = re.compile(r"(\d+):([0-5]?\d):([0-5]?\d)([:;])(\d{1,3})")
_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)\s*(?:s|secs?|seconds?)?")


class Typed(NamedTuple):
    """An event as a table has it."""

    label: str
    start: str
    end: str


def seconds_of(text: str, rate: float) -> float:
    """From seconds, [hours:]minutes:seconds, or SMPTE's hours:minutes:seconds:frames."""
    if found := _SMPTE.fullmatch(text):
        hours, minutes, seconds, frames = map(int, found.group(1, 2, 3, 5))
        nominal, minutes = max(round(rate), 1), 60 * hours + minutes
        if frames >= nominal:
            raise UserError(f"has the time {text}, but the video has only {nominal} frames a second")
        dropped = (found[4] == ";") * (nominal // 15) * (minutes - minutes // 10)
        return ((60 * minutes + seconds) * nominal + frames - dropped) / rate
    if found := _CLOCK.fullmatch(text.casefold()):
        rest = float(found[3].replace(",", "."))
        if not (found[2] and rest >= 60) and not (found[1] and int(found[2]) >= 60):
            return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0) + rest
    raise UserError(f"has the time {text!r}; write seconds, or a timecode such as 1:02:03.5")


def placed(typed: Typed, timing: Timing) -> Event:
    """In frames, clipped to the video."""
    start, end = (seconds_of(text, timing.rate) for text in typed[1:])
    if end <= start:
        raise UserError("ends before it starts")
    if start >= timing.duration:
        raise UserError(f"starts after the video's end at {timecode(timing.duration)}")
    return Event(typed.label, timing.frame_at(start), timing.frame_at(max(end - 0.0012, start)) + 1)


def in_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(set(events), key=lambda event: (*event[1:], event.label)))


def window_count(recording: Sample) -> int:
    """A remainder of less than half a window joins the last one."""
    return max(int((recording.frames or 0) / WINDOW + 0.5), 1)


def window(recording: Sample, number: int, labels: tuple[str, ...] = (), group: str | None = None) -> Sample:
    """Windows lie on a fixed grid, so marking an event never calls for new features."""
    count, first = window_count(recording), number * WINDOW
    return replace(
        recording,
        id=f"{recording.id}#{first}",
        interval=(first, first + WINDOW if number < count - 1 else recording.frames or 1),
        labels=labels,
        events=(),
        group=group or f"{recording.id}@{number * _BLOCKS // count}",
    )


def touched(recording: Sample, event: Event) -> range:
    """The numbers of the windows that an event reaches into."""
    last = window_count(recording) - 1
    return range(min(event.first // WINDOW, last), min((event.end - 1) // WINDOW, last) + 1)


@lru_cache(maxsize=64)  # An edit of one recording must not cut all the others anew.
def _windows(recording: Sample, group: str | None) -> list[Sample]:
    """A window is an event's if it is half filled by it, or holds more of it than any other window.

    One that an event only grazes is neither positive nor negative. An event's windows share a group.
    """
    labels: dict[int, dict[str, None]] = {}
    groups: dict[int, str | None] = {}
    for event in in_order(recording.events):
        numbers = touched(recording, event)
        shared = [min(event.end, (n + 1) * WINDOW) - max(event.first, n * WINDOW) for n in numbers]
        own = groups.get(numbers[0]) or window(recording, numbers[0], group=group).group
        for number, frames in zip(numbers, shared, strict=True):
            groups[number] = own
            labels.setdefault(number, {}).update(
                [(event.label, None)] * (frames >= min(WINDOW / 2, max(shared)))
            )
    return [
        window(
            recording, n, tuple(dict.fromkeys([*recording.labels, *labels.get(n, ())])), groups.get(n, group)
        )
        for n in range(window_count(recording))
        if labels.get(n, True)
    ]


def in_windows(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """Each recording with events gives way to its windows. Those that no event touches are negatives.

    An unmarked recording beside them is left out, since it may hold any event.
    """
    recordings = sum(bool(sample.events) for sample in samples)
    if not recordings:
        return tuple(samples)
    found: list[Sample] = []
    for sample in samples:
        if sample.events:
            found += _windows(
                sample, sample.group or (sample.id if recordings >= _ENOUGH_RECORDINGS else None)
            )
        elif sample.frames is None or sample.all_classes:
            found.append(sample)
    return tuple(found)
