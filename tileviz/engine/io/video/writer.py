"""Write frames as MP4 or GIF, each at its own time, with only one in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.storage import replacing

#: A GIF shows at most this many frames a second.
GIF_RATE = 12.5
#: A GIF lasts at most this many seconds.
GIF_SECONDS = 120

#: The numbers of two colour standards in ITU-T H.273.
BT709 = 1
BT601 = 6
#: Television's rates, such as 30000/1001, have the largest denominator.
_RATE_DENOMINATOR = 1001
_PALETTE_SIZE = 256


def state_colours(coding: VideoCodecContext, matrix: int) -> None:
    """Have a stream say that it holds ordinary RGB, converted by `matrix` to the limited range.

    A player that is not told guesses from the frame's size, and shifts the colours if it guesses wrong.
    """
    coding.colorspace = matrix
    coding.color_range = ColorRange.MPEG
    coding.color_primaries = BT709
    coding.color_trc = BT709


def _as_bt709(pixels: np.ndarray) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
    return frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)


def _with_palette(pixels: np.ndarray) -> av.VideoFrame:
    # One entry stays free, for the encoder to mark the pixels that do not change.
    image = Image.fromarray(pixels).quantize(
        _PALETTE_SIZE - 1, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE
    )
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    argb = np.full((_PALETTE_SIZE, 4), 255, np.uint8)
    argb[: len(colours), 1:] = colours
    return av.VideoFrame.from_ndarray((np.asarray(image), argb), format="pal8")  # type: ignore[arg-type]


class _Format(NamedTuple):
    """A kind of movie file. `tick` is the unit of its times, in seconds."""

    container: str
    codec: str
    options: dict[str, str]
    pixel_format: str
    tick: Fraction
    convert: Callable[[np.ndarray], av.VideoFrame]


_GIF = _Format("gif", "gif", {}, "pal8", Fraction(1, 100), _with_palette)
_MP4 = _Format(
    "mp4", "libx264", {"crf": "20", "preset": "veryfast"}, "yuv420p", Fraction(1, 90_000), _as_bt709
)


class _Encoder:
    def __init__(self, container: av.container.OutputContainer, form: _Format, rate: float) -> None:
        exact_rate = Fraction(rate).limit_denominator(_RATE_DENOMINATOR)
        stream = container.add_stream(form.codec, exact_rate, dict(form.options))
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.pix_fmt = form.pixel_format
        stream.codec_context.time_base = form.tick
        if form is _MP4:
            state_colours(stream.codec_context, BT709)
        self._container = container
        self._stream = stream
        self._form = form
        self._earliest_stamp = 0

    def add(self, pixels: np.ndarray, seconds: float) -> None:
        coding = self._stream.codec_context
        if not coding.is_open:
            coding.height, coding.width = pixels.shape[:2]
        stamp = max(round(seconds / self._form.tick), self._earliest_stamp)
        self._earliest_stamp = stamp + 1
        frame = self._form.convert(pixels)
        frame.pts = stamp
        frame.time_base = self._form.tick
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._container.mux(self._stream.encode())


@contextmanager
def writing_movie(path: Path, rate: float) -> Iterator[Callable[[np.ndarray, float], None]]:
    """Give a function that adds a frame: RGB pixels, with even sides, and their time in seconds."""
    form = _GIF if path.suffix.lower() == ".gif" else _MP4
    with replacing(path) as file:
        try:
            with av.open(file, "w", format=form.container) as container:
                encoder = _Encoder(container, form, rate)
                yield encoder.add
                encoder.finish()
        except av.FFmpegError as error:
            raise UserError(f"Cannot write {path}: {reason(error)}.") from error
