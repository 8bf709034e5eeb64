"""Decode a video in step with the clock. Frames are dropped, never delayed, when that is too slow."""

from collections.abc import Iterator
from time import monotonic

from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress

#: Frames are decoded this many seconds before they are due, which gives their analysis a head start.
LEAD = 0.25
_MOST_A_SECOND = 60


def schedule(
    timing: Timing, first: int, stretch: range, speed: float, loop: bool, progress: Progress
) -> Iterator[tuple[int, float]]:
    """Each frame of `stretch` to decode now, from `first`, with the monotonic time at which it is due."""
    frame, origin = first, monotonic() + LEAD / 2 - timing.time(first) / speed
    while True:
        due = origin + timing.time(frame) / speed
        progress.sleep(due - LEAD - monotonic())
        yield frame, due
        if frame >= stretch[-1]:
            if not loop:
                return
            frame = stretch[0]
            origin = max(origin + timing.time(stretch.stop) / speed, monotonic()) - timing.time(frame) / speed
            continue
        wanted = timing.frame_at((max(due + 1 / _MOST_A_SECOND, monotonic()) - origin) * speed)
        # A keyframe on the way is reached at once; what follows it would have to be decoded.
        keyframe = timing.keyframe(wanted)
        frame = min(keyframe if keyframe > frame + 1 else max(wanted, frame + 1), stretch[-1])
