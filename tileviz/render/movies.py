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
from tileviz.render.legend import LEGEND_HEIGHT, Legend
from tileviz.render.panes import Drawing
from tileviz.render.picture import Picture, to_pixels
from tileviz.render.shapes import INK
from tileviz.render.style import on_paper

MOVIES = {"mp4": "MP4 video", "gif": "GIF animation"}
#: The longer side of a GIF, and the range of that of an MP4, which keeps names readable on a tiny video.
_GIF_SIDE = 480
_SHORTEST_SIDE = 480
_LONGEST_SIDE = 1920
_PANES_ROOM = 2
_MARGIN = 8


def stretch_title(frames: range, timing: Timing) -> str:
    """Name the part of a video that an export covers, which is what the timeline shows."""
    if len(frames) == len(timing):
        return "The video"
    start = timecode(timing.time(frames.start), 0)
    end = timecode(timing.time(frames.stop), 0)
    return f"The video from {start} to {end}"


def _even(length: float) -> int:
    """Round a length to an even number, as video encoders require."""
    return 2 * max(round(length / 2), 1)


def _rendered(picture: Picture, drawing: Drawing, legend: Legend | None, side: int) -> np.ndarray:
    """Return the pixels of one frame, whose longer side is `side`, above its legend. Panes get more room."""
    if len(drawing.panes) > 1:
        side = min(_PANES_ROOM * side, _LONGEST_SIDE)
    width = _even(side * min(picture.aspect, 1))
    height = _even(drawing.height_in(picture.aspect, width, side))
    legend_height = LEGEND_HEIGHT if legend else 0
    image = QImage(width, height + legend_height, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter, on_paper():
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if legend:
            legend.paint(painter, QRectF(_MARGIN, height, width - 2 * _MARGIN, legend_height), INK)
        drawing.paint(picture, painter, QRectF(0, 0, width, height))
    return to_pixels(image)


def write_movies(
    sample: Sample,
    frames: range,
    drawings: Iterable[Drawing],
    legend: Legend | None,
    paths: Sequence[Path],
    progress: Progress,
) -> None:
    """Write some frames of a video to each of `paths`. `drawings` gives that of each frame in turn.

    Frames keep their times. A GIF takes only the first frame of each of its own, slower, ticks.
    """
    gifs = [path for path in paths if path.suffix.lower() == ".gif"]
    videos = [path for path in paths if path not in gifs]
    video_side = min(max(sample.width, sample.height, _SHORTEST_SIDE), _LONGEST_SIDE)
    with ExitStack() as files:
        reader = files.enter_context(Reader(sample.path, progress))
        timing = reader.timing
        start = timing.time(frames.start)
        if gifs and timing.time(frames.stop) - start > GIF_SECONDS:
            raise UserError(f"A GIF can last {GIF_SECONDS} seconds. Zoom the timeline to a shorter stretch.")
        video_writers = [files.enter_context(writing_movie(path, timing.rate)) for path in videos]
        gif_writers = [files.enter_context(writing_movie(path, min(timing.rate, GIF_RATE))) for path in gifs]
        last_tick = -math.inf
        for frame, drawing in zip(frames, drawings, strict=True):
            picture = Picture(reader.read(frame, _LONGEST_SIDE**2, progress))
            seconds = timing.time(frame) - start
            for add_frame in video_writers:
                add_frame(_rendered(picture, drawing, legend, video_side), seconds)
            tick = int(seconds * GIF_RATE)
            if tick > last_tick:
                for add_frame in gif_writers:
                    add_frame(_rendered(picture, drawing, legend, _GIF_SIDE), seconds)
            last_tick = tick
