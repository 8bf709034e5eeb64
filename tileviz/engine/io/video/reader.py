"""Read any frame of a video, exactly."""

import math
import weakref
from collections import deque
from contextlib import ExitStack, suppress
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from tileviz.engine.errors import UserError
from tileviz.engine.io.video.container import blaming_the_file, decoded, opened, packets
from tileviz.engine.io.video.timing import surveyed
from tileviz.engine.progress import QUIET, Progress

#: This many decoded frames are kept, since motion looks a little way back.
_KEPT_FRAMES = 4
#: The position of a reader that has not yet come to frame 0.
_BEFORE_START = -1


class Reader:
    """An open video, for one thread at a time. It decodes onward where that is quicker than a seek."""

    def __init__(self, path: Path, progress: Progress = QUIET) -> None:
        self.path = path
        self.timing, self._survey = surveyed(path, progress)
        self._open_files = ExitStack()
        self.close = weakref.finalize(self, self._open_files.close)
        self._recent: deque[tuple[int, av.VideoFrame]] = deque(maxlen=_KEPT_FRAMES)
        self._scalers: dict[tuple[tuple[int, int], str], VideoReformatter] = {}
        self._position = _BEFORE_START
        self._rewind()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(
        self, number: int, max_pixels: float = math.inf, progress: Progress = QUIET, form: str = "rgb24"
    ) -> np.ndarray:
        """Return a frame as upright uint8 RGB, or "gray", shrunk to about `max_pixels` if it has more.

        Every frame has the size of the first. Any trouble with the file is a `UserError`.
        """
        display = self._survey.display
        with blaming_the_file(f"frame {number + 1:,} cannot be shown"):
            frame = self._find(number, progress)
            size = display.stored_size(max_pixels)
            scaler = self._scalers.setdefault((size, form), VideoReformatter())
            return display.pixels(frame, size, form, scaler)

    def _find(self, number: int, progress: Progress) -> av.VideoFrame:
        """Return the frame with this number or, if that is too damaged to decode, the next."""
        for position, frame in self._recent:
            if position == number:
                return frame
        keyframe = self.timing.keyframe(number)
        if number <= self._position or keyframe > self._position + 1:
            self._seek(keyframe)
        while self._position < number:
            progress.check()
            if not self._advance():
                self._position = len(self.timing)
                raise UserError(f"the video ends before frame {number + 1:,}")
        _, latest = self._recent[-1]
        return latest

    def _rewind(self) -> None:
        self._open_files.close()
        self._container, self._stream = self._open_files.enter_context(opened(self.path))
        self._frames = decoded(self._stream, packets(self._container, self._stream))
        self._position = _BEFORE_START

    def _seek(self, keyframe: int) -> None:
        """Go to a keyframe or before it. Some containers land late, so this backs off until one does not."""
        target = keyframe
        while target:
            with suppress(av.FFmpegError):
                self._container.seek(int(self.timing.stamps[target]), stream=self._stream)
                source = packets(self._container, self._stream)
                if self._survey.landmarks:
                    source = self._survey.landmarks.restamped(source)
                self._frames = decoded(self._stream, source)
                if self._advance() and self._position <= keyframe:
                    return
            target = self.timing.keyframe(target - 1)
        self._rewind()

    def _advance(self) -> bool:
        """Decode the next frame, and return whether there was one."""
        frame = next(self._frames, None)
        if frame is None:
            return False
        counting = not len(self.timing.keyframes)
        if counting or frame.pts is None:
            self._position += 1
        elif frame.pts < self.timing.stamps[0]:
            self._position = _BEFORE_START
        else:
            self._position = int(self.timing.stamps.searchsorted(frame.pts))
        self._recent.append((self._position, frame))
        return True
