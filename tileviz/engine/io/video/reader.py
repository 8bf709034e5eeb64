"""Read any frame of a video, exactly, through PyAV."""

import math
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.video.timing import opened, packets, read_timing
from tileviz.engine.progress import QUIET, Progress

_KEPT = 4  # Decoded frames, since motion looks a little way back.


class Reader:
    """Decodes onward where that is quicker than a seek. For one thread at a time."""

    def __init__(self, path: Path, progress: Progress = QUIET) -> None:
        self.path, self.timing = path, read_timing(path, progress)
        self._files = ExitStack()
        self.close = weakref.finalize(self, self._files.close)
        self._recent: deque[tuple[int, av.VideoFrame]] = deque(maxlen=_KEPT)
        self._scalers: dict[tuple[int, str], VideoReformatter] = {}
        self._rewind()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rewind(self) -> None:
        self._files.close()
        self._container, self._stream = self._files.enter_context(opened(self.path))
        self._frames, self._position = _decoded(self._container, self._stream), -1

    def _seek(self, keyframe: int) -> None:
        """Some containers land late, so this backs off until the first frame is early enough."""
        while keyframe:
            with suppress(av.FFmpegError):
                self._container.seek(int(self.timing.stamps[keyframe]), stream=self._stream)
                self._frames = _decoded(self._container, self._stream)
                if self._advance() and self._position <= keyframe:
                    return
            keyframe = self.timing.keyframe(keyframe - 1)
        self._rewind()

    def _advance(self) -> bool:
        if (frame := next(self._frames, None)) is None:
            return False
        stamps = self.timing.stamps
        if not len(self.timing.keyframes) or frame.pts is None:
            self._position += 1
        else:
            self._position = int(stamps.searchsorted(frame.pts)) if frame.pts >= stamps[0] else -1
        self._recent.append((self._position, frame))
        return True

    def _find(self, number: int, progress: Progress) -> av.VideoFrame:
        """A frame that is too damaged to decode gives way to the next."""
        for place, frame in self._recent:
            if place == number:
                return frame
        keyframe = self.timing.keyframe(number)
        if number <= self._position or keyframe > self._position + 1:
            self._seek(keyframe)
        while self._position < number:
            progress.check()
            if not self._advance():
                self._position = len(self.timing)
                raise UserError(f"the video ends before frame {number + 1:,}")
        return self._recent[-1][1]

    def read(
        self, number: int, max_pixels: float = math.inf, progress: Progress = QUIET, form: str = "rgb24"
    ) -> np.ndarray:
        """Upright uint8 RGB, or "gray", shrunk to about `max_pixels` if it has more."""
        frame = self._find(number, progress)
        # Every frame takes the stream's size, even if that changes part of the way through.
        width, height = self._stream.width * float(self._stream.sample_aspect_ratio or 1), self._stream.height
        scale = min(math.sqrt(max_pixels / (width * height)), 1)
        width, height = max(round(width * scale), 1), max(round(height * scale), 1)
        scaler = self._scalers.setdefault((width, form), VideoReformatter())
        try:
            pixels = scaler.reformat(frame, width, height, form, interpolation="AREA").to_ndarray()
        except av.FFmpegError as error:
            raise UserError(f"frame {number + 1:,} cannot be shown ({reason(error)})") from error
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def _decoded(container: av.container.InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    for packet in packets(container, stream):
        with suppress(av.FFmpegError):
            yield from stream.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.decode(None)
