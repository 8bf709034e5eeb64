"""The times of events as people type them, and the frames that they stand for."""

import re
from typing import Literal, NamedTuple

from tileviz.engine.dataset.model import Event
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.values import is_number, number
from tileviz.engine.io.video.timing import Timing, timecode

Unit = Literal["seconds", "milliseconds", "minutes", "frames"]
#: What an event's `end` is: the moment that it stops, the start of its last frame, or its length.
Ending = Literal["stop", "last", "length"]

_SECONDS_IN = {"seconds": 1, "milliseconds": 0.001, "minutes": 60}
_SMPTE = re.compile(r"(\d+):([0-5]?\d):([0-5]?\d)([:;])(\d{1,3})")
_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)\s*(?:s|secs?|seconds?)?")
_TIME = r"\d[\d:.]*(?:\s*s)?"
#: A span in one cell, such as "2-4", "0:02 to 0:04" or "[2, 4]".
SPAN = re.compile(rf"[\[(]?\s*({_TIME})\s*(?:to|-+>?|–|,\s|,(?=.*[\])]))\s*({_TIME})\s*[\])]?")
#: How many seconds before its end an event's last frame is looked for. Times are typed to the millisecond.
_JUST_BEFORE = 0.0012


class TypedEvent(NamedTuple):
    """An event as an annotation file has it. Frames count from 0."""

    label: str
    start: str
    end: str
    unit: Unit = "seconds"
    ending: Ending = "stop"


def seconds_of(text: str, rate: float) -> float:
    """Return a time in seconds, from seconds, [hours:]minutes:seconds, or an SMPTE timecode."""
    if is_number(text) and number(text) >= 0:
        return number(text)
    if match := _SMPTE.fullmatch(text):
        return _smpte_frames(match, rate) / rate
    if match := _CLOCK.fullmatch(text.casefold()):
        hours, minutes, seconds = match.groups()
        too_many_seconds = minutes and number(seconds) >= 60
        too_many_minutes = hours and int(minutes) >= 60
        if not too_many_seconds and not too_many_minutes:
            return 3600 * int(hours or 0) + 60 * int(minutes or 0) + number(seconds)
    raise UserError(f"has the time {text!r}; write seconds, or a timecode such as 1:02:03.5")


def _smpte_frames(match: re.Match[str], rate: float) -> int:
    """Return the number of frames before an SMPTE timecode."""
    hours, minutes, seconds, separator, frames = match.groups()
    nominal_rate = max(round(rate), 1)
    if int(frames) >= nominal_rate:
        raise UserError(f"has the time {match[0]}, but the video has only {nominal_rate} frames a second")
    all_minutes = 60 * int(hours) + int(minutes)
    count = (60 * all_minutes + int(seconds)) * nominal_rate + int(frames)
    if separator == ";":
        # Drop-frame timecode skips 2 numbers in 30 at the start of every minute but each tenth.
        count -= (nominal_rate // 15) * (all_minutes - all_minutes // 10)
    return count


def placed(typed: TypedEvent, timing: Timing) -> Event:
    """Return an event in frames, clipped to the video. Raises `UserError` if it is impossible."""
    start = _amount(typed.start, typed.unit, timing)
    end = _amount(typed.end, typed.unit, timing)
    if typed.ending == "length":
        end += start
    includes_end = typed.ending == "last"
    if end < start or (end == start and not includes_end):
        raise UserError("ends before it starts")
    if typed.unit == "frames":
        if start >= len(timing):
            raise UserError(f"starts after the video's last frame, {len(timing) - 1}")
        past_last = int(end) + 1 if includes_end else int(end)
        return Event(typed.label, int(start), min(past_last, len(timing)))
    if start >= timing.duration:
        could_be_frames = typed.start.isdecimal() and int(typed.start) < len(timing)
        hint = "; if these are frames, head the columns start_frame and end_frame" if could_be_frames else ""
        raise UserError(f"starts after the video's end at {timecode(timing.duration)}{hint}")
    last = end if includes_end else max(end - _JUST_BEFORE, start)
    return Event(typed.label, timing.frame_at(start), timing.frame_at(last) + 1)


def _amount(text: str, unit: Unit, timing: Timing) -> float:
    """Return a time in frames if that is its unit, and otherwise in seconds."""
    if unit == "frames":
        if not is_number(text) or number(text) < 0 or not number(text).is_integer():
            raise UserError(f"has the frame {text!r}; write a whole number from 0")
        return number(text)
    seconds = seconds_of(text, timing.rate)
    return seconds * _SECONDS_IN[unit] if is_number(text) else seconds
