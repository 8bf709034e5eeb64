"""When each frame of a video is shown."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.video.survey import Survey, survey
from tileviz.engine.progress import QUIET, Progress

#: Decoding this many frames from a keyframe takes a few seconds.
_FARTHEST_SEEK = 6000
#: A time that was rounded to the millisecond may be this many seconds before its frame.
_ROUNDING_SECONDS = 0.0006
#: A file is cut short if it lacks more than this many seconds and this many frames of its stated length.
_SHORT_SECONDS = 0.3
_SHORT_FRAMES = 3


@dataclass(frozen=True, eq=False)
class Timing:
    """The times of a video's frames.

    `stamps` are in display order, in `tick` seconds. `keyframes` are the frames that a seek can reach.
    `promised` is the length in seconds that the header states, if the file ends well before that.
    """

    stamps: np.ndarray
    tick: float
    keyframes: np.ndarray
    promised: float | None = None

    def __len__(self) -> int:
        return len(self.stamps)

    @property
    def duration(self) -> float:
        """The length in seconds, where the last frame lasts as long as the one before it."""
        last_ticks = self.stamps[-1] - self.stamps[-2] if len(self) > 1 else 1
        return float(self.stamps[-1] + last_ticks - self.stamps[0]) * self.tick

    @property
    def rate(self) -> float:
        """The mean number of frames a second."""
        return len(self) / self.duration

    @property
    def seekable(self) -> bool:
        """Whether every frame is within a few seconds of decoding from a keyframe."""
        gaps = np.diff([0, *self.keyframes.tolist(), len(self)])
        return int(gaps.max()) <= _FARTHEST_SEEK

    @property
    def shortfall(self) -> str | None:
        """What to tell the user, if the file is cut short."""
        if self.promised is None:
            return None
        return f"the file is cut short, and plays for {timecode(self.duration)} of {timecode(self.promised)}"

    def time(self, frame: int) -> float:
        """Return a frame's seconds from the start. Past the last frame, that is the duration."""
        if frame >= len(self):
            return self.duration
        return float(self.stamps[frame] - self.stamps[0]) * self.tick

    def frame_at(self, seconds: float) -> int:
        """Return the frame that is on show at this time."""
        stamp = math.floor(self.stamps[0] + (seconds + _ROUNDING_SECONDS) / self.tick)
        return max(int(self.stamps.searchsorted(stamp, "right")) - 1, 0)

    def keyframe(self, frame: int) -> int:
        """Return the last keyframe at or before this frame, or 0 if there is none."""
        passed = self.keyframes.searchsorted(frame, "right")
        return int(self.keyframes[passed - 1]) if passed else 0


def timecode(seconds: float, decimals: int = 1) -> str:
    """Return a time as 1:05.5, or from an hour on as 1:01:05.5."""
    whole_minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(whole_minutes), 60)
    width = len("00.") + decimals if decimals else len("00")
    rest_text = f"{rest:0{width}.{decimals}f}"
    if hours:
        return f"{hours}:{minutes:02}:{rest_text}"
    return f"{minutes}:{rest_text}"


def read_timing(path: Path, progress: Progress = QUIET) -> Timing:
    """Return a video's timing. Raises `UserError` with the cause if it cannot be read."""
    timing, _ = surveyed(path, progress)
    return timing


def surveyed(path: Path, progress: Progress = QUIET) -> tuple[Timing, Survey]:
    """Return a video's timing and the survey behind it, which is made once for each version of the file."""
    try:
        status = path.stat()
    except OSError as error:
        raise UserError(reason(error)) from error
    remembered = _memory_for(path, status.st_size, status.st_mtime_ns)
    if not remembered:
        found = survey(path, progress)
        remembered.append((_timing_of(found), found))
    return remembered[0]


@lru_cache(maxsize=256)
def _memory_for(path: Path, size: int, changed: int) -> list[tuple[Timing, Survey]]:
    """Return the list that keeps the survey of this version of a file. It is empty at first."""
    return []


def _timing_of(found: Survey) -> Timing:
    keyframes = np.unique(found.stamps.searchsorted(found.key_stamps))
    timing = Timing(found.stamps, found.tick, keyframes[keyframes < len(found.stamps)])
    allowance = max(_SHORT_SECONDS, _SHORT_FRAMES / timing.rate)
    if timing.duration < found.stated_seconds - allowance and found.stated_frames != len(timing):
        return replace(timing, promised=found.stated_seconds)
    return timing
