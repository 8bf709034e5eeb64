"""Where and when a recording changes, from small grey frames. It needs no labels and no words."""

import io
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from tileviz.engine.dataset.model import Area, Sample, outside
from tileviz.engine.errors import UserError
from tileviz.engine.features.change import NOISE_LEVEL, changed
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing, read_timing
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

ACTIVITY_GRID = 32
_CENTRES = (np.mgrid[:ACTIVITY_GRID, :ACTIVITY_GRID][::-1].reshape(2, -1).T + 0.5) / ACTIVITY_GRID
#: A recording is cut into steps of this many seconds, or into this many steps if that is fewer.
_STEP, _MOST_STEPS = 0.3, 16_000
#: The first pass looks at this many steps, each just after a keyframe.
_PROBES = 900
_PIXELS = 160 * 120


def has_fixed_camera(sample: Sample, progress: Progress = QUIET) -> bool:
    """Over half a second, many of the frame's textured parts stay as they are. A moving camera shifts all."""

    def by_part(image: np.ndarray) -> np.ndarray:
        return cv2.resize(image.astype(np.float32), (6, 6), interpolation=cv2.INTER_AREA)

    shares: list[float] = []
    with Reader(sample.path, progress) as reader:
        last = len(reader.timing) - 1
        gap = min(math.ceil(reader.timing.rate / 2), last)
        for first in np.linspace(0, last - gap, 5).astype(int).tolist():
            before, after = (reader.read(n, _PIXELS, progress, "gray") for n in (first, first + gap))
            textured = by_part(np.square(before, dtype=float)) - by_part(before) ** 2 > NOISE_LEVEL**2 / 2
            moved = by_part(changed(before, after))[textured] > 0.08
            shares.append(float(moved.mean()) if len(moved) > 2 else 1)
    return last > 0 and float(np.median(shares)) < 0.7


@dataclass(frozen=True, eq=False)
class Activity:
    """For each `step` frames, a bit for each cell of the grid that changed, if that step is `known`.

    Cells in the `ignored` areas count for nothing.
    """

    step: int
    bits: np.ndarray
    known: np.ndarray
    ignored: tuple[Area, ...] = ()

    @cached_property
    def _heeded(self) -> np.ndarray:
        return self.bits & np.packbits(outside(self.ignored, _CENTRES, 0.5 / ACTIVITY_GRID))

    @cached_property
    def levels(self) -> np.ndarray:
        """The share of the frame that changes in each step. One not yet known takes its nearest known."""
        places = np.flatnonzero(self.known)
        nearest = np.searchsorted((places[1:] + places[:-1]) / 2, np.arange(len(self.known)))
        return np.bitwise_count(self._heeded[places]).sum(axis=1)[nearest] / ACTIVITY_GRID**2

    @cached_property
    def busy(self) -> np.ndarray:
        """The steps that stand well above the recording's own quiet level."""
        quiet, high = np.percentile(self.levels, [20, 99.5])
        return self.levels > quiet + max(0.15 * (high - quiet), 1.5 / ACTIVITY_GRID**2)

    def next_start(self, frame: int, by: int) -> int | None:
        """Where the next busy stretch begins, or with a negative `by` the last. A short lull ends none."""
        steps = np.flatnonzero(self.busy)
        starts = steps[np.diff(steps, prepend=-9) > 3] * self.step
        found = starts[starts > frame] if by > 0 else starts[starts < frame][::-1]
        return int(found[0]) if len(found) else None

    def where(self, intervals: Iterable[tuple[int, int]] | None = None) -> np.ndarray:
        """Map how much of the time each cell changes, in these intervals of frames or in all."""
        chosen = np.full(len(self.known), intervals is None)
        for first, end in intervals or ():
            chosen[first // self.step : -(-end // self.step)] = True
        rows = self._heeded[chosen & self.known]
        counts = np.column_stack([(rows >> 7 - bit & 1).sum(axis=0) for bit in range(8)])
        return counts.reshape(ACTIVITY_GRID, ACTIVITY_GRID) / max(len(rows), 1)


def _probes(timing: Timing, step: int, steps: int) -> np.ndarray:
    """The steps of the first pass: all of a short recording's."""
    even = np.linspace(0, len(timing) - 1, _PROBES).astype(int).tolist()
    if steps <= _PROBES // 2 or not len(timing.keyframes):
        return np.arange(steps)
    after_keyframes = np.unique([min(-(-timing.keyframe(frame) // step), steps - 1) for frame in even])
    return after_keyframes if len(after_keyframes) >= _PROBES // 20 else np.arange(steps)


def _measure(reader: Reader, step: int, numbers: np.ndarray, progress: Progress) -> np.ndarray:
    found = np.zeros((len(numbers), ACTIVITY_GRID**2 // 8), np.uint8)
    last, kept = len(reader.timing) - 1, (-1, np.empty(0))
    for row, number in zip(found, numbers.tolist(), strict=True):
        first, second = number * step, min((number + 1) * step, last)
        try:
            before = kept[1] if kept[0] == first else reader.read(first, _PIXELS, progress, "gray")
            kept = second, reader.read(second, _PIXELS, progress, "gray")
        except UserError:  # A damaged stretch counts as still.
            continue
        shares = cv2.resize(
            changed(before, kept[1]).astype(np.float32),
            (ACTIVITY_GRID, ACTIVITY_GRID),
            interpolation=cv2.INTER_AREA,
        )
        row[:] = np.packbits(shares > 0.12)
    return found


def _measure_runs(
    path: Path, step: int, runs: list[np.ndarray], stage: str, progress: Progress
) -> Iterator[np.ndarray]:
    """On all cores, unless each would have to decode all that comes before its run."""

    def alone(run: np.ndarray) -> np.ndarray:
        with Reader(path, progress) as reader:
            return _measure(reader, step, run, progress)

    if read_timing(path).seekable:
        yield from parallel_map(alone, runs, progress, stage)
    else:
        with Reader(path, progress) as reader:
            yield from (_measure(reader, step, run, progress) for run in progress.track(stage, runs))


def measure_activity(sample: Sample, whole: bool = True, progress: Progress = QUIET) -> Activity:
    """A sparse pass, then if `whole` a full one. What is known so far goes out as partial results."""
    timing = read_timing(sample.path, progress)
    step = max(round(_STEP * timing.rate), math.ceil(len(timing) / _MOST_STEPS), 1)
    steps = max(math.ceil((len(timing) - 1) / step), 1)
    bits, known = np.zeros((steps, ACTIVITY_GRID**2 // 8), np.uint8), np.zeros(steps, bool)
    passes = [
        ("Looking for activity", _probes(timing, step, steps), 30),
        ("Refining the activity", np.arange(steps), 200),
    ]
    for place, (stage, numbers, length) in enumerate(passes[: 1 + whole]):
        if known.all():
            break
        entry = cache_root() / "activity" / key(str(sample.path), sample.stamp, step) / str(place)
        if (data := read_entry(entry)) is not None:
            bits[numbers], known[numbers] = np.load(io.BytesIO(data)), True
        else:
            runs, shown = np.array_split(numbers, math.ceil(len(numbers) / length)), time.monotonic()
            measured = _measure_runs(sample.path, step, runs, stage, progress)
            for run, found in zip(runs, measured, strict=True):
                bits[run], known[run] = found, True
                if place and time.monotonic() > shown + 2:
                    shown = time.monotonic()
                    progress.partial(Activity(step, bits.copy(), known.copy()))
            stream = io.BytesIO()
            np.save(stream, bits[numbers])
            write_entry(entry, stream.getvalue())
        progress.partial(Activity(step, bits.copy(), known.copy()))
    return Activity(step, bits, known)
