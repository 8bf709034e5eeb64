"""Strokes of paint: how they are drawn and erased, and the frames of a video that they teach with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from tileviz.engine.dataset.model import THINNEST_RADIUS, Paint, Sample

NO_BACKGROUND = "No Background (key 0) is painted, so the whole picture is shared among your classes."
#: A stroke may stray from the mouse's path by this share of its radius, which spares most of its points.
_STRAYING = 0.05
#: The brush's widths in pixels. They are odd, so that a stroke lies evenly about the pixels of its path.
_WIDTHS = (1, 3, 5, 9, 15, 25, 41, 65, 101, 161, 255, 401, 641, 1001, 1601)
#: The brush starts as wide as the first of these shares of a picture's longer side, and ends at the second.
_USUAL_SHARE = 0.02
_WIDEST_SHARE = 0.125


def usual_width(sample: Sample) -> int:
    """Return the width, in pixels, that the brush has on a picture until the user chooses one."""
    half = _USUAL_SHARE * max(sample.width, sample.height) / 2
    return 2 * int(half) + 1


def brush_widths(sample: Sample) -> list[int]:
    """Return the widths that suit a picture, in pixels, from one up."""
    widest = _WIDEST_SHARE * max(sample.width, sample.height)
    return sorted({1, usual_width(sample), *(width for width in _WIDTHS if width <= widest)})


def _path(points: Sequence[Sequence[float]] | np.ndarray) -> shapely.Geometry:
    """Return a line through the points, or a dot if they do not move."""
    line = shapely.LineString([points[0], *points])
    return line if line.length else shapely.Point(points[0])


def _rounded(path: shapely.Geometry) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in shapely.get_coordinates(path).round(1).tolist())


def paint_along(label: str | None, points: Sequence[Sequence[float]], radius: float, frame: int) -> Paint:
    """Return the stroke that follows a mouse's path. The thinnest runs through the centres of pixels."""
    if radius <= THINNEST_RADIUS:
        points = (np.floor(points) + 0.5).tolist()
    path = _path(points).simplify(_STRAYING * radius)
    return Paint(label, _rounded(path), round(radius, 2), frame)


def erased(strokes: Iterable[Paint], eraser: Paint) -> tuple[Paint, ...]:
    """Return what is left of the strokes once an eraser has passed. One that it crosses falls into pieces."""
    erasers_path = _path(eraser.points)
    left = []
    for stroke in strokes:
        path = _path(stroke.points)
        reach = eraser.radius + stroke.radius
        if stroke.frame != eraser.frame or path.distance(erasers_path) >= reach:
            left.append(stroke)
            continue
        for piece in shapely.get_parts(path - erasers_path.buffer(reach)):
            if not piece.is_empty:
                left.append(stroke._replace(points=_rounded(piece)))
    return tuple(left)


def paint_on(sample: Sample, frame: int) -> tuple[Paint, ...]:
    """Return the strokes on one frame of a sample, in the order in which they were painted."""
    return tuple(stroke for stroke in sample.paint if stroke.frame == frame)


def lacks_contrast(samples: Sequence[Sample]) -> bool:
    """Say whether all that has been marked is one kind of paint, so that there is nothing to tell it from."""
    if any(sample.is_annotated for sample in samples):
        return False
    return len({stroke.label for sample in samples for stroke in sample.paint}) == 1


def lacks_background(samples: Sequence[Sample]) -> bool:
    """Say whether classes are painted, while neither paint nor annotations show what belongs to none."""
    labels = {stroke.label for sample in samples for stroke in sample.paint}
    return bool(labels) and None not in labels and not any(sample.is_annotated for sample in samples)


def with_painted_frames(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Yield the samples, but with a video's paint taken off it and put on a sample for each painted frame."""
    for sample in samples:
        first, end = sample.span
        if end - first == 1 or not sample.paint:
            yield sample
            continue
        yield replace(sample, paint=())
        for frame in sorted({stroke.frame for stroke in sample.paint}):
            yield replace(
                sample,
                id=f"{sample.id}#frame{frame}",
                interval=(frame, frame + 1),
                events=(),
                group=sample.group or sample.id,
                paint=paint_on(sample, frame),
            )
