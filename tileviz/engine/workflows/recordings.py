"""What to learn from in long recordings: their events or, with none, their busy and quiet stretches."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from tileviz.engine.data.activity import has_fixed_camera, measure_activity
from tileviz.engine.data.events import WINDOW, in_windows, touched, window, window_count
from tileviz.engine.data.model import Area, Event, Sample
from tileviz.engine.data.splits import stratified, training
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import Unreadable
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.pooling import tile_histograms
from tileviz.engine.workflows.words import encode_samples

BUSY, QUIET_TIMES = "busy", "quiet"
BUSY_NOTE = "With no labels, this sets busy stretches against quiet ones."
#: Busy against quiet takes at most this many windows of each, from at most this many recordings.
_EACH, _RECORDINGS = 60, 8
_PROPOSALS = 30
#: A proposal scores this share of the way from the usual windows up to the marked ones, which is
#: lenient because those score high just by being in their own mean.
_LIKENESS = 0.25


def examples(samples: Sequence[Sample], split: str | None = None) -> tuple[Sample, ...]:
    """The samples to learn from, with marked recordings cut into windows."""
    return in_windows(training(samples, split))


def unlabelled_videos(samples: Sequence[Sample]) -> bool:
    return bool(samples) and all(sample.frames and not sample.all_classes for sample in samples)


def from_fixed_cameras(samples: Sequence[Sample], progress: Progress = QUIET) -> bool:
    """Whether these are all videos, without boxes, and a few of them were shot with a camera that stood
    still.
    """
    if not all(sample.frames and not sample.boxes for sample in samples):
        return False
    try:
        fixed = [
            has_fixed_camera(s, progress)
            for s in progress.track("Checking the camera", stratified(samples)[:3])
        ]
    except UserError:
        return False
    return 2 * sum(fixed) > len(fixed)


def busy_and_quiet(
    samples: Sequence[Sample], ignored: tuple[Area, ...], progress: Progress = QUIET
) -> tuple[Sample, ...]:
    """Windows that the sparse pass found busy or quiet, labelled so. If one kind is lacking, `samples`."""
    found: list[tuple[float, Sample]] = []
    for sample in stratified(samples)[:_RECORDINGS]:
        try:
            activity = replace(measure_activity(sample, False, progress.part()), ignored=ignored)
        except UserError:
            continue
        steps = np.flatnonzero(activity.known)
        numbers = np.minimum((steps + 0.5) * activity.step // WINDOW, window_count(sample) - 1).astype(int)
        shares = np.bincount(numbers, activity.busy[steps])[numbers] / np.bincount(numbers)[numbers]
        found += [
            (share, window(sample, n))
            for n, share in dict(zip(numbers.tolist(), shares, strict=True)).items()
        ]
    busy = [replace(sample, labels=(BUSY,)) for share, sample in found if share > 0.5]
    quiet = [replace(sample, labels=(QUIET_TIMES,)) for share, sample in found if share < 0.2]
    return (*stratified(busy)[:_EACH], *stratified(quiet)[:_EACH]) if busy and quiet else tuple(samples)


def find_similar(
    recording: Sample,
    label: str,
    vocabulary: Vocabulary,
    ignored: tuple[Area, ...],
    progress: Progress = QUIET,
) -> list[Event]:
    """Unmarked stretches whose words, tile by tile, are like those of the events with this label. Best
    first.
    """
    windows = [window(recording, number) for number in range(window_count(recording))]
    store, mask = (
        encode_samples(windows, vocabulary, progress.part()).ignoring(ignored).store,
        parse_mask("rectangle:4x4"),
    )

    def described(sample: Sample) -> np.ndarray:
        """In halves: which words there are, and roughly where they fall."""
        try:
            counts = tile_histograms(store.codes(sample, progress), mask, len(vocabulary))
        except Unreadable:
            counts = np.zeros((len(mask), len(vocabulary)))
        where = cv2.GaussianBlur(counts.sum(axis=1).reshape(4, 4), (3, 3), 0.7, borderType=cv2.BORDER_REFLECT)
        return np.sqrt(np.append(counts.sum(axis=0), where) / max(2 * counts.sum(), 1))

    places = {sample.interval: place for place, sample in enumerate(windows)}
    marked = [places[sample.interval] for sample in in_windows([recording]) if label in sample.labels]
    if not marked:
        raise UserError(f"Mark an event as “{label}” first.")
    wanted = sum(described(windows[place]) for place in marked) / len(marked)
    scores, usual = (
        np.zeros(len(windows)),
        sum(map(described, stratified(windows)[:200])) / min(len(windows), 200),
    )
    for place, sample in enumerate(progress.track("Comparing windows", windows)):
        scores[place] = described(sample) @ (wanted - usual)
    free = np.ones(len(windows), bool)
    free[[number for event in recording.events for number in touched(recording, event)]] = False
    if not free.any():
        return []
    floor, own = np.percentile(scores[free], 30), np.median(scores[marked])
    edges = np.flatnonzero(
        np.diff(free & (scores > floor + _LIKENESS * (own - floor)), prepend=False, append=False)
    )
    runs = sorted(edges.reshape(-1, 2).tolist(), key=lambda run: -scores[run[0] : run[1]].max())
    return [
        Event(label, first * WINDOW, (windows[end - 1].interval or (0, 0))[1])
        for first, end in runs[:_PROPOSALS]
    ]
