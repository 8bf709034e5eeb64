"""Write a video with an overlay on each frame. No widget is involved, so it works in any thread."""

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QImage, QPainter

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing, timecode
from tileviz.engine.io.video.writer import GIF_RATE, GIF_SECONDS, writing_movie
from tileviz.engine.progress import Progress
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture, to_pixels
from tileviz.render.shapes import INK, Overlay, paint_each

MOVIES = {"mp4": "MP4 video", "gif": "GIF animation"}
#: The longer side of a GIF, and the range of that of an MP4, which keeps names readable on a tiny video.
_GIF_SIDE, _SHORTEST, _LONGEST = 480, 480, 1920
_LEGEND = 26


def stretch_title(frames: range, timing: Timing) -> str:
    """Exports cover what the timeline shows."""
    times = " to ".join(timecode(timing.time(frame), 0) for frame in (frames.start, frames.stop))
    return "The video" if len(frames) == len(timing) else f"The video from {times}"


def _rendered(picture: Picture, overlays: Sequence[Overlay], legend: Legend | None, side: int) -> np.ndarray:
    width, height = (
        2 * max(round(side * min(ratio, 1) / 2), 1) for ratio in (picture.aspect, 1 / picture.aspect)
    )
    image = QImage(width, height + _LEGEND * bool(legend), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if legend:
            legend.paint(painter, QRectF(8, height, width - 16, _LEGEND), INK)
        paint_each([picture.paint, *overlays], painter, QRectF(0, 0, width, height))
    return to_pixels(image)


def write_movies(
    sample: Sample,
    frames: range,
    overlays: Iterable[Sequence[Overlay]],
    legend: Legend | None,
    paths: Sequence[Path],
    progress: Progress,
) -> None:
    """`overlays` gives those of each of `frames` in turn. Frames keep their times."""
    with ExitStack() as files:
        reader = files.enter_context(Reader(sample.path, progress))
        timing, gifs = reader.timing, [path.suffix.lower() == ".gif" for path in paths]
        start, shown = timing.time(frames.start), -math.inf
        if any(gifs) and timing.time(frames.stop) - start > GIF_SECONDS:
            raise UserError(f"A GIF can last {GIF_SECONDS} seconds. Zoom the timeline to a shorter stretch.")
        writers = [
            files.enter_context(writing_movie(path, min(timing.rate, GIF_RATE) if gif else timing.rate))
            for path, gif in zip(paths, gifs, strict=True)
        ]
        side = min(max(sample.width, sample.height, _SHORTEST), _LONGEST)
        for frame, drawn in zip(frames, overlays, strict=True):
            picture, seconds = Picture(reader.read(frame, _LONGEST**2, progress)), timing.time(frame) - start
            for add, gif in zip(writers, gifs, strict=True):
                if not gif or int(seconds * GIF_RATE) > shown:
                    add(_rendered(picture, drawn, legend, _GIF_SIDE if gif else side), seconds)
            shown = int(seconds * GIF_RATE)
