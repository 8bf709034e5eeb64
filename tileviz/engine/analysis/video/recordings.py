"""What to learn from in long recordings: their events or, with none, their busy and quiet stretches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tileviz.engine.analysis.video.activity import has_fixed_camera, measure_activity
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.dataset.windows import WINDOW, window, window_count
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress

BUSY, QUIET_TIMES = "busy", "quiet"
BUSY_NOTE = "With no labels, this sets busy stretches against quiet ones."
#: Busy against quiet takes at most this many windows of each, from at most this many recordings.
_EACH, _RECORDINGS = 60, 8


def unlabelled_videos(samples: Sequence[Sample]) -> bool:
    return bool(samples) and all(sample.frames and not sample.all_classes for sample in samples)


def from_fixed_cameras(samples: Sequence[Sample], progress: Progress = QUIET) -> bool:
    """Whether these are all videos without boxes, and most of a few were shot with a still camera."""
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
