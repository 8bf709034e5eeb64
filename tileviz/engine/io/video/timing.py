"""When each frame of a video is shown. Frames are numbered from the packets, since headers only estimate."""

import math
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from tileviz.engine.errors import UserError, reason
from tileviz.engine.progress import QUIET, Progress

_FAR = 6000  # Frames


@dataclass(frozen=True, eq=False)
class Timing:
    """`stamps` are the frames' times in display order, in `tick` seconds. A seek can reach `keyframes`.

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
        """The last frame lasts as long as the one before it."""
        last = self.stamps[-1] - self.stamps[-2] if len(self) > 1 else 1
        return float(self.stamps[-1] + last - self.stamps[0]) * self.tick

    @property
    def rate(self) -> float:
        return len(self) / self.duration

    @property
    def seekable(self) -> bool:
        """Whether every frame is within a few seconds of decoding from a keyframe."""
        return int(np.diff([0, *self.keyframes.tolist(), len(self)]).max()) <= _FAR

    @property
    def shortfall(self) -> str | None:
        if self.promised is None:
            return None
        return f"the file is cut short, and plays for {timecode(self.duration)} of {timecode(self.promised)}"

    def time(self, frame: int) -> float:
        """Seconds from the start. Past the last frame, that is the duration."""
        return float(self.stamps[frame] - self.stamps[0]) * self.tick if frame < len(self) else self.duration

    def frame_at(self, seconds: float) -> int:
        """The frame that is on show at this time. Times are often typed to the millisecond."""
        stamp = math.floor(self.stamps[0] + (seconds + 0.0006) / self.tick)
        return max(int(self.stamps.searchsorted(stamp, "right")) - 1, 0)

    def keyframe(self, frame: int) -> int:
        """The last one at or before this frame."""
        place = self.keyframes.searchsorted(frame, "right")
        return int(self.keyframes[place - 1]) if place else 0


def timecode(seconds: float, decimals: int = 1) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    start = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{start}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        # An open file, so that no name or playlist can make FFmpeg read anything else.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.video:
                raise UserError("the file holds no video")
            yield container, container.streams.video[0]
    except (av.FFmpegError, OSError) as error:
        raise UserError(f"not a readable video ({reason(error)})") from error


def packets(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """The whole ones, as far as the file goes."""
    with suppress(av.InvalidDataError, av.EOFError):
        yield from (packet for packet in container.demux(stream) if packet.size and not packet.is_corrupt)


@lru_cache(maxsize=256)
def _slot(path: Path, size: int, changed: int) -> list[Timing]:
    """Where the timing of this version of a file is remembered."""
    return []


def read_timing(path: Path, progress: Progress = QUIET) -> Timing:
    try:
        slot = _slot(path, path.stat().st_size, path.stat().st_mtime_ns)
    except OSError as error:
        raise UserError(reason(error)) from error
    if not slot:
        with opened(path) as (container, stream):
            slot.append(_measure(container, stream, progress))
    return slot[0]


def _measure(container: InputContainer, stream: VideoStream, progress: Progress) -> Timing:
    found, keys, count = array("q"), array("q"), 0
    for packet in packets(container, stream):
        progress.check()
        count += not packet.is_discard
        if packet.pts is not None:
            found.extend([] if packet.is_discard else [packet.pts])
            keys.extend([packet.pts] * packet.is_keyframe)
    if not count:
        raise UserError("the video has no frames")
    stamps, tick = np.unique(found), float(stream.time_base or 1)
    rate = float(stream.average_rate or stream.guessed_rate or 25)
    stated = (stream.duration or 0) * tick
    if container.format.name == "avi":
        stated = max(stated, stream.frames * tick)
    elif not stated and len(container.streams) == 1 and len(stamps):  # Sound may outlast the picture.
        stated = (container.duration or 0) / av.time_base - float(stamps[0]) * tick
    # AVI's stamps are in decoding order; without usable stamps, frames are counted from the start.
    if len(stamps) != count or (container.format.name == "avi" and stream.codec_context.has_b_frames):
        stamps, tick, keys = np.arange(count), 1 / rate, array("q")
    timing = Timing(stamps, tick, np.unique(stamps.searchsorted(keys)))
    short = timing.duration < stated - max(0.3, 3 / timing.rate) and stream.frames != count
    return Timing(stamps, tick, timing.keyframes, stated) if short else timing
