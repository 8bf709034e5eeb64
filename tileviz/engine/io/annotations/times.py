"""The times of events as people type them, and the frames that they stand for."""

import re
from typing import NamedTuple

from tileviz.engine.dataset.model import Event
from tileviz.engine.errors import UserError
from tileviz.engine.io.video.timing import Timing, timecode

_SMPTE = re.compile(r"(\d+):([0-5]?\d):([0-5]?\d)([:;])(\d{1,3})")

_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)\s*(?:s|secs?|seconds?)?")


class TypedEvent(NamedTuple):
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


def placed(typed: TypedEvent, timing: Timing) -> Event:
    """In frames, clipped to the video."""
    start, end = (seconds_of(text, timing.rate) for text in typed[1:])
    if end <= start:
        raise UserError("ends before it starts")
    if start >= timing.duration:
        raise UserError(f"starts after the video's end at {timecode(timing.duration)}")
    return Event(typed.label, timing.frame_at(start), timing.frame_at(max(end - 0.0012, start)) + 1)
