"""Decompose a video from frame to frame."""

import math
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, Query, decompose_picture, picture_scores
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.strokes import strokes_on
from tileviz.engine.decomposition.program import WarmStart
from tileviz.engine.features.views import read_view
from tileviz.engine.io.tables import write_csv
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Each class's share of the picture, by frame.
Shares = dict[int, np.ndarray]
_SURVEYED = (24, 96, 288)


class Seen(NamedTuple):
    frame: int
    query: Query
    scores: np.ndarray


def followed_classes(plan: HeatmapPlan, sample: Sample) -> tuple[str, ...]:
    """The ticked ones, or the video's own, or all: suggestions would flicker from frame to frame."""
    model, ticked = plan.model, plan.settings.classes
    if ticked is not None:
        return tuple(name for name in model.classes if name in ticked)
    own = plan.own_classes(sample)
    return own if own or plan.untold == "only own" else model.classes


class Follower:
    """`see` may run for several frames at once; `solve` takes them one at a time, in order.

    LP-SPM is too slow for this, so LP-relax stands in for it.
    """

    def __init__(self, plan: HeatmapPlan, sample: Sample, timing: Timing) -> None:
        model, settings = plan.model, plan.settings
        self.classes = followed_classes(plan, sample)
        self._present = settings.classes is None and bool(plan.own_classes(sample))
        self._plan = (
            replace(plan, settings=replace(settings, method="lp")) if settings.method == "spm" else plan
        )
        self._sample, self._timing, self._start = sample, timing, WarmStart()
        self._last: Seen | None = None
        self._solving = threading.Lock()
        self.kind = model.store.vocabulary.kind

    def see(self, frame: int, view: np.ndarray) -> Seen:
        plan, store = self._plan, self._plan.model.store
        codes = store.heeded(self._sample, store.vocabulary.encode(view))
        query = Query(codes, self.classes, self._present, strokes_on(plan.strokes, self._sample, frame))
        return Seen(frame, query, picture_scores(plan.model, query, plan.settings))

    def solve(self, seen: Seen, progress: Progress = QUIET) -> Heatmap:
        """Smoothing is an exponential mean of the scores, which forgets by the clock and not by the frame."""
        plan, last = self._plan, self._last
        if last and plan.settings.steadiness and seen.frame > last.frame:
            kept = math.exp(
                (self._timing.time(last.frame) - self._timing.time(seen.frame)) / plan.settings.steadiness
            )
            seen = seen._replace(scores=kept * last.scores + (1 - kept) * seen.scores)
        self._last = seen
        with self._solving:  # After a seek, the last frame before it may still be using the warm start.
            return decompose_picture(
                plan.model, seen.query, plan.settings, None, "live", progress, seen.scores, self._start
            )


def follow(
    plan: HeatmapPlan, sample: Sample, frames: range | list[int], stage: str, progress: Progress = QUIET
) -> Iterator[tuple[int, Heatmap]]:
    """The heatmaps of these rising frames, with the features spread over the cores."""
    with Reader(sample.path, progress) as reader:
        follower = Follower(plan, sample, reader.timing)
        views = ((frame, read_view(reader, frame, follower.kind, progress)) for frame in frames)
        for seen in parallel_map(lambda item: follower.see(*item), views, progress, stage, len(frames)):
            yield seen.frame, follower.solve(seen, progress.silent())


def survey_shares(plan: HeatmapPlan, sample: Sample, known: Shares, progress: Progress = QUIET) -> Shares:
    """At evenly spaced frames that are not `known`, coarse to fine, with partial results on the way."""
    found, count = dict(known), sample.frames or 1
    plan = replace(plan, settings=replace(plan.settings, steadiness=0))
    for size in _SURVEYED:
        frames = sorted({min(place * count // size, count - 1) for place in range(size + 1)} - found.keys())
        for done, (frame, heatmap) in enumerate(
            follow(plan, sample, frames, "Following the classes", progress), 1
        ):
            found[frame] = heatmap.shares
            if done % 12 == 0:
                progress.partial(dict(found))
    return found


def write_shares(
    path: Path, classes: tuple[str, ...], shares: Mapping[int, np.ndarray], timing: Timing
) -> None:
    rows = (
        (frame, round(timing.time(frame), 4), *(shares[frame].round(5) + 0.0).tolist())
        for frame in sorted(shares)
    )
    write_csv(path, [("frame", "seconds", *classes), *rows])
