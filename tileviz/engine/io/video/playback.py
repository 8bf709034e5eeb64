"""Decode a video in step with the clock. Frames are dropped, never delayed, when that is too slow."""

from collections.abc import Iterator
from time import monotonic

from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress

#: Frames are decoded this many seconds before they are due, which gives their analysis a head start.
LEAD = 0.25
_MOST_FRAMES_A_SECOND = 60


def schedule(
    timing: Timing, first: int, stretch: range, speed: float, loop: bool, progress: Progress
) -> Iterator[tuple[int, float]]:
    """Yield each frame of `stretch` to decode now, from `first`, with the monotonic time when it is due."""

    def played_seconds(frame: int) -> float:
        return timing.time(frame) / speed

    frame = first
    last = stretch[-1]
    origin = monotonic() + LEAD / 2 - played_seconds(first)  # When frame 0 would have been due.
    while True:
        due = origin + played_seconds(frame)
        progress.sleep(due - LEAD - monotonic())
        yield frame, due

        if frame < last:
            next_due = max(due + 1 / _MOST_FRAMES_A_SECOND, monotonic())
            wanted = timing.frame_at((next_due - origin) * speed)
            frame = min(_next_frame(timing, frame, wanted), last)
        elif loop:
            restart = max(origin + played_seconds(stretch.stop), monotonic())
            frame = stretch.start
            origin = restart - played_seconds(frame)
        else:
            return


def _next_frame(timing: Timing, current: int, wanted: int) -> int:
    """Return `wanted`, or a keyframe on the way to it, which is reached without decoding what follows it."""
    keyframe = timing.keyframe(wanted)
    if keyframe > current + 1:
        return keyframe
    return max(wanted, current + 1)
