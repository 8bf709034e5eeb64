"""Write frames as MP4 or GIF, each at its own time, with only one in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.storage import replacing

#: A GIF shows at most this many frames a second, and lasts at most this many seconds.
GIF_RATE, GIF_SECONDS = 12.5, 120


def _with_palette(pixels: np.ndarray) -> av.VideoFrame:
    image = Image.fromarray(pixels).quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette, colours = np.full((256, 4), 255, np.uint8), np.reshape(image.getpalette() or [], (-1, 3))
    palette[: len(colours), 1:] = colours
    return av.VideoFrame.from_ndarray((np.asarray(image), palette), format="pal8")  # type: ignore[arg-type]


@contextmanager
def writing_movie(path: Path, rate: float) -> Iterator[Callable[[np.ndarray, float], None]]:
    """Gives a function that takes RGB pixels, with even sides, and their time in seconds."""
    gif, last = path.suffix.lower() == ".gif", -1
    tick = Fraction(1, 100 if gif else 90_000)
    with replacing(path) as file:
        try:
            with av.open(file, "w", format="gif" if gif else "mp4") as container:
                options = {} if gif else {"crf": "20", "preset": "veryfast"}
                stream = container.add_stream(
                    "gif" if gif else "libx264", Fraction(rate).limit_denominator(1001), options
                )
                assert isinstance(stream, av.VideoStream)
                stream.pix_fmt, stream.codec_context.time_base = "pal8" if gif else "yuv420p", tick

                def add(pixels: np.ndarray, seconds: float) -> None:
                    nonlocal last
                    if last < 0:
                        stream.height, stream.width = pixels.shape[:2]
                    frame = (
                        _with_palette(pixels) if gif else av.VideoFrame.from_ndarray(pixels, format="rgb24")
                    )
                    last = max(round(seconds / tick), last + 1)
                    frame.pts, frame.time_base = last, tick
                    container.mux(stream.encode(frame))

                yield add
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise UserError(f"Cannot write {path}: {reason(error)}.") from error
