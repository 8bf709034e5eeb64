"""What can be learned from recordings that have no labels: their busy and quiet stretches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tileviz.engine.analysis.video.activity import Activity, has_fixed_camera, measure_activity
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.dataset.windows import Windowing, blank_windows, window_edges
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress

BUSY_CLASS = "busy"
QUIET_CLASS = "quiet"
BUSY_NOTE = "With no labels, this sets busy stretches against quiet ones."

#: Busy against quiet takes at most this many windows of each, from at most this many recordings.
_WINDOWS_EACH = 60
_RECORDINGS = 8
#: A window is busy if more than the first share of its steps are, and quiet if less than the second are.
_BUSY_SHARE = 0.5
_QUIET_SHARE = 0.2
_CAMERAS_CHECKED = 3


def unlabelled_videos(samples: Sequence[Sample]) -> bool:
    return bool(samples) and all(sample.frames and not sample.all_classes for sample in samples)


def from_fixed_cameras(samples: Sequence[Sample], progress: Progress = QUIET) -> bool:
    """Say whether these are all videos without boxes, and most of a few were shot with a still camera."""
    if not all(sample.frames and not sample.has_places for sample in samples):
        return False
    some = stratified(samples)[:_CAMERAS_CHECKED]
    try:
        fixed = [has_fixed_camera(video, progress) for video in progress.track("Checking the camera", some)]
    except UserError:
        return False
    return sum(fixed) > len(fixed) / 2


def busy_and_quiet(
    samples: Sequence[Sample], windowing: Windowing, ignored: tuple[Area, ...], progress: Progress = QUIET
) -> tuple[Sample, ...]:
    """Return windows of the recordings, labelled busy or quiet, or `samples` if either kind is lacking."""
    busy = []
    quiet = []
    for recording in stratified(samples)[:_RECORDINGS]:
        try:
            activity = measure_activity(recording, False, progress.part(), ignored)
        except UserError:
            continue
        windows = blank_windows(recording, windowing)
        edges = window_edges(recording, windowing)
        for number, share in _busy_shares(edges, activity).items():
            if share > _BUSY_SHARE:
                busy.append(replace(windows[number], labels=(BUSY_CLASS,)))
            elif share < _QUIET_SHARE:
                quiet.append(replace(windows[number], labels=(QUIET_CLASS,)))
    if not busy or not quiet:
        return tuple(samples)
    return (*stratified(busy)[:_WINDOWS_EACH], *stratified(quiet)[:_WINDOWS_EACH])


def _busy_shares(edges: list[int], activity: Activity) -> dict[int, float]:
    """Return, for each window that has a measured step, the share of those steps that are busy."""
    steps = np.flatnonzero(activity.known)
    middle_frames = (steps + 0.5) * activity.step
    windows = np.searchsorted(edges[1:-1], middle_frames, "right")
    busy_steps = np.bincount(windows, activity.busy[steps])
    all_steps = np.bincount(windows)
    return {number: busy_steps[number] / all_steps[number] for number in np.unique(windows).tolist()}
