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
from tileviz.engine.features.covering import covered
from tileviz.engine.features.sift import lattice
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.media import DECODING_REVISION
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing, read_timing
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Activity is measured on a grid with this many cells a side.
ACTIVITY_GRID = 32
_CELLS = ACTIVITY_GRID**2
_CENTRES = lattice(ACTIVITY_GRID, ACTIVITY_GRID)
#: A cell has changed if more than this share of its pixels have.
_CHANGED_SHARE = 0.12
#: Frames are shrunk to this many pixels.
_PIXELS = 160 * 120

#: A recording is cut into steps of this many seconds, or into `_MOST_STEPS` if that is fewer.
_STEP_SECONDS = 0.3
_MOST_STEPS = 16_000
#: The first pass looks at this many steps, each just after a keyframe.
_PROBES = 900
#: A lull of up to this many steps does not end a busy stretch.
_LULL = 3
_SECONDS_BETWEEN_PARTIALS = 2

#: The camera is judged by this many pairs of frames, each cut into this many parts a side.
_CAMERA_PAIRS = 5
_CAMERA_PARTS = 6


def has_fixed_camera(sample: Sample, progress: Progress = QUIET) -> bool:
    """Say whether many textured parts of the frame stay put for half a second. A moving camera shifts all."""
    shares = []
    with Reader(sample.path, progress) as reader:
        last = len(reader.timing) - 1
        gap = min(math.ceil(reader.timing.rate / 2), last)
        for first in np.linspace(0, last - gap, _CAMERA_PAIRS).astype(int).tolist():
            before = reader.read(first, _PIXELS, progress, "gray")
            after = reader.read(first + gap, _PIXELS, progress, "gray")
            shares.append(_share_that_moved(before, after))
    return last > 0 and float(np.median(shares)) < 0.7


def _share_that_moved(before: np.ndarray, after: np.ndarray) -> float:
    """Return the share of the textured parts that changed, or 1 if too few are textured to tell."""

    def mean_by_part(image: np.ndarray) -> np.ndarray:
        size = (_CAMERA_PARTS, _CAMERA_PARTS)
        return cv2.resize(image.astype(np.float32), size, interpolation=cv2.INTER_AREA)

    variance = mean_by_part(np.square(before, dtype=float)) - mean_by_part(before) ** 2
    textured = variance > NOISE_LEVEL**2 / 2
    moved = mean_by_part(changed(before, after))[textured] > 0.08
    return float(moved.mean()) if len(moved) > 2 else 1.0


@dataclass(frozen=True, eq=False)
class Activity:
    """Which cells of the frame change in each step of a recording. A step is `step` frames long.

    `bits` is (steps, cells / 8), with a bit for each cell. Only the steps that are `known` have been
    measured. Cells in the `ignored` areas count for nothing.
    """

    step: int
    bits: np.ndarray
    known: np.ndarray
    ignored: tuple[Area, ...] = ()

    @cached_property
    def _heeded(self) -> np.ndarray:
        half_a_cell = 0.5 / ACTIVITY_GRID
        return self.bits & np.packbits(outside(self.ignored, _CENTRES, half_a_cell))

    @cached_property
    def levels(self) -> np.ndarray:
        """The share of the frame that changes in each step. One not yet known takes its nearest known."""
        known_steps = np.flatnonzero(self.known)
        halfway = (known_steps[1:] + known_steps[:-1]) / 2
        nearest = np.searchsorted(halfway, np.arange(len(self.known)))
        changed_cells = np.bitwise_count(self._heeded[known_steps]).sum(axis=1)
        return changed_cells[nearest] / _CELLS

    @cached_property
    def busy(self) -> np.ndarray:
        """Which steps stand well above the recording's own quiet level, by more than a single cell."""
        quiet, high = np.percentile(self.levels, [20, 99.5])
        margin = max(0.15 * (high - quiet), 1.5 / _CELLS)
        return self.levels > quiet + margin

    def next_start(self, frame: int, by: int) -> int | None:
        """Return the frame where the next busy stretch begins, or with a negative `by` the previous one."""
        steps = np.flatnonzero(self.busy)
        after_a_pause = np.diff(steps, prepend=-np.inf) > _LULL
        starts = steps[after_a_pause] * self.step
        nearest_first = starts[starts > frame] if by > 0 else starts[starts < frame][::-1]
        return int(nearest_first[0]) if len(nearest_first) else None

    def where(self, intervals: Iterable[tuple[int, int]] | None = None) -> np.ndarray:
        """Map how much of the time each cell changes, in these intervals of frames or in all."""
        chosen = np.full(len(self.known), intervals is None)
        for first, end in intervals or ():
            chosen[first // self.step : math.ceil(end / self.step)] = True
        rows = self._heeded[chosen & self.known]
        # A bit at a time, since unpacking a long recording at once takes eight times its memory.
        counts = np.column_stack([((rows >> shift) & 1).sum(axis=0) for shift in reversed(range(8))])
        return counts.reshape(ACTIVITY_GRID, ACTIVITY_GRID) / max(len(rows), 1)


def measure_activity(
    sample: Sample, whole: bool = True, progress: Progress = QUIET, ignored: tuple[Area, ...] = ()
) -> Activity:
    """Measure in a sparse pass and then, if `whole`, a full one, with partial results on the way."""
    timing = read_timing(sample.path, progress)
    step = max(round(_STEP_SECONDS * timing.rate), math.ceil(len(timing) / _MOST_STEPS), 1)
    steps = max(math.ceil((len(timing) - 1) / step), 1)
    bits = np.zeros((steps, _CELLS // 8), np.uint8)
    known = np.zeros(steps, bool)
    folder = (
        cache_root() / "activity" / key(str(sample.path), sample.stamp, step, DECODING_REVISION, *ignored)
    )

    def publish() -> None:
        progress.partial(Activity(step, bits.copy(), known.copy(), ignored))

    def run_pass(entry: Path, stage: str, numbers: np.ndarray, run_length: int) -> None:
        if (data := read_entry(entry)) is not None:
            bits[numbers] = np.load(io.BytesIO(data))
            known[numbers] = True
            return
        refining = known.any()
        published = time.monotonic()
        runs = np.array_split(numbers, math.ceil(len(numbers) / run_length))
        measured = _measure_runs(sample.path, step, runs, ignored, stage, progress)
        for run, found in zip(runs, measured, strict=True):
            bits[run] = found
            known[run] = True
            if refining and time.monotonic() > published + _SECONDS_BETWEEN_PARTIALS:
                published = time.monotonic()
                publish()
        stream = io.BytesIO()
        np.save(stream, bits[numbers])
        write_entry(entry, stream.getvalue())

    run_pass(folder / "0", "Looking for activity", _probes(timing, step, steps), run_length=30)
    publish()
    if whole and not known.all():
        run_pass(folder / "1", "Refining the activity", np.arange(steps), run_length=200)
        publish()
    return Activity(step, bits, known, ignored)


def _probes(timing: Timing, step: int, steps: int) -> np.ndarray:
    """Choose the steps of the first pass: those that are quick to reach, or all of a short recording's."""
    if steps <= _PROBES // 2 or not len(timing.keyframes):
        return np.arange(steps)
    even_frames = np.linspace(0, len(timing) - 1, _PROBES).astype(int).tolist()
    after_keyframes = np.unique(
        [min(math.ceil(timing.keyframe(frame) / step), steps - 1) for frame in even_frames]
    )
    enough = len(after_keyframes) >= _PROBES // 20
    return after_keyframes if enough else np.arange(steps)


def _measure_runs(
    path: Path, step: int, runs: list[np.ndarray], ignored: tuple[Area, ...], stage: str, progress: Progress
) -> Iterator[np.ndarray]:
    """Measure each run of steps: on all cores, unless each would have to decode all that comes before."""

    def with_own_reader(run: np.ndarray) -> np.ndarray:
        with Reader(path, progress) as reader:
            return _measure_run(reader, step, run, ignored, progress)

    if read_timing(path).seekable:
        yield from parallel_map(with_own_reader, runs, progress, stage)
        return
    with Reader(path, progress) as reader:
        for run in progress.track(stage, runs):
            yield _measure_run(reader, step, run, ignored, progress)


def _measure_run(
    reader: Reader, step: int, numbers: np.ndarray, ignored: tuple[Area, ...], progress: Progress
) -> np.ndarray:
    """Return the bits of these steps, by comparing each one's first frame with the next one's."""

    def grey(frame: int) -> np.ndarray:
        pixels = reader.read(frame, _PIXELS, progress, "gray")
        return covered(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), ignored)[..., 0] if ignored else pixels

    bits = np.zeros((len(numbers), _CELLS // 8), np.uint8)
    last = len(reader.timing) - 1
    latest: dict[int, np.ndarray] = {}  # One step's end is often the next one's start.
    for row, number in zip(bits, numbers.tolist(), strict=True):
        first = number * step
        second = min(first + step, last)
        try:
            before = latest[first] if first in latest else grey(first)
            after = grey(second)
        except UserError:  # A damaged stretch counts as still.
            continue
        latest = {second: after}
        pixels = changed(before, after).astype(np.float32)
        shares = cv2.resize(pixels, (ACTIVITY_GRID, ACTIVITY_GRID), interpolation=cv2.INTER_AREA)
        row[:] = np.packbits(shares > _CHANGED_SHARE)
    return bits
