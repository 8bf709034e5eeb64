"""What features are computed from: an image, a frame, or for motion a frame with one just before it."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features import motion
from tileviz.engine.features.covering import covered
from tileviz.engine.features.kinds import Kind
from tileviz.engine.io.media import read_picture, sampled_frames
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.progress import QUIET, Progress

#: A longer video's motion is sampled, at this many evenly spaced frames.
_MOST_PAIRS = 1000


def described_frames(sample: Sample, kind: Kind) -> list[int]:
    """Return the frames whose words stand for a sample."""
    if not kind.moves:
        return sampled_frames(sample)
    first, end = sample.span
    start = min(first + motion.GAP, end - 1)
    step = max(motion.EVERY, (end - first) // _MOST_PAIRS)
    return list(range(start, end, step))


def read_pair(reader: Reader, frame: int, progress: Progress = QUIET) -> np.ndarray:
    """Return the frame `motion.GAP` before this one, and this one, as (2, height, width, 3).

    The first frames of a video have none before them, and borrow the motion of the next.
    """
    later = min(max(frame, motion.GAP), len(reader.timing) - 1)
    earlier = max(later - motion.GAP, 0)
    return np.stack([reader.read(number, motion.MAX_PIXELS, progress) for number in (earlier, later)])


def read_view(reader: Reader, frame: int, kind: Kind, progress: Progress = QUIET) -> np.ndarray:
    """Return what this kind of feature describes at a frame."""
    if kind.moves:
        return read_pair(reader, frame, progress)
    return reader.read(frame, kind.max_pixels, progress)


def covered_view(view: np.ndarray, kind: Kind, ignored: tuple[Area, ...]) -> np.ndarray:
    """Return a view that owes nothing to the pixels in the ignored areas.

    Dropping their words is not enough: a token attends to the whole picture, and a cue is compared with it.
    """
    if kind.moves and ignored:
        return np.stack([covered(frame, ignored) for frame in view])
    return covered(view, ignored)


def read_views(
    sample: Sample,
    frames: Sequence[int],
    kind: Kind,
    progress: Progress = QUIET,
    reader: Reader | None = None,
    ignored: tuple[Area, ...] = (),
) -> Iterator[np.ndarray]:
    """Yield the image, or the view at each of a video's `frames`. A `reader` is already open on its file."""
    if sample.frames is None:
        if kind.moves:
            raise UserError("a still picture has no motion; choose other features for it")
        yield covered(read_picture(sample, 0, kind.max_pixels, progress, ignored), ignored)
        return
    with nullcontext(reader) if reader else Reader(sample.path, progress) as source:
        for frame in frames:
            yield covered_view(read_view(source, frame, kind, progress), kind, ignored)
