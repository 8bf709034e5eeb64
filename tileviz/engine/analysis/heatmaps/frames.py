"""Decompose a video from frame to frame."""

import math
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, Query, decompose_picture, picture_scores
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.analysis.heatmaps.refining import lattice_scores, refined
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.strokes import strokes_on
from tileviz.engine.decomposition.program import WarmStart
from tileviz.engine.features.views import covered_view, read_view
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Each class's share of the picture, by frame.
Shares = dict[int, np.ndarray]
#: A survey cuts the video into this many stretches, in passes from coarse to fine.
_SURVEY_PASSES = (24, 96, 288)
_FRAMES_BETWEEN_PARTIALS = 12


class ScoredFrame(NamedTuple):
    """A frame's scores on the cells. For outlines it also has its `lattice_scores`, and its picture."""

    frame: int
    query: Query
    scores: np.ndarray
    lattice: np.ndarray
    picture: np.ndarray


def followed_classes(plan: HeatmapPlan, sample: Sample) -> tuple[str, ...]:
    """Return the classes to look for in a video: the named ones, or its own if it is told them, or all.

    They are never suggested, since suggestions would flicker from frame to frame.
    """
    if plan.settings.classes is not None:
        return plan.in_order(plan.settings.classes)
    own = plan.own_classes(sample)
    return own if own or plan.choice == "own" else plan.model.classes


class Follower:
    """Makes the heatmaps of one video. `see` may run for several frames at once; `solve` takes them in order.

    LP-SPM is too slow for this, so LP-relax stands in for it. `quick` makes coarser outlines, for playback.
    """

    def __init__(self, plan: HeatmapPlan, sample: Sample, timing: Timing, quick: bool = False) -> None:
        self._quick = quick
        self.classes = followed_classes(plan, sample)
        self.kind = plan.model.store.vocabulary.kind
        self._present = bool(plan.own_classes(sample))
        if plan.settings.method == "spm":
            plan = replace(plan, settings=replace(plan.settings, method="lp", outline=False))
        self._plan = plan
        self._sample = sample
        self._timing = timing
        self._start = WarmStart()
        self._last: ScoredFrame | None = None
        self._solving = threading.Lock()

    def see(self, frame: int, view: np.ndarray) -> ScoredFrame:
        plan = self._plan
        store = plan.model.store
        view = covered_view(view, self.kind, store.ignored)
        codes = store.heeded(self._sample, store.vocabulary.encode(view))
        query = Query(codes, self.classes, self._present, strokes_on(plan.strokes, self._sample, frame))
        scores = picture_scores(plan.model, query, plan.settings)
        lattice = lattice_scores(plan.model, query, plan.settings) if plan.settings.outlined else np.empty(0)
        picture = view[-1] if self.kind.moves else view
        return ScoredFrame(frame, query, scores, lattice, picture)

    def solve(self, scored: ScoredFrame, progress: Progress = QUIET) -> Heatmap:
        plan = self._plan
        scored = self._last = self._steadied(scored)
        with self._solving:  # After a seek, the last frame before it may still be using the warm start.
            heatmap = decompose_picture(
                plan.model, scored.query, plan.settings, None, "live", progress, scored.scores, self._start
            )
        if not plan.settings.outlined:
            return heatmap
        return refined(
            heatmap, scored.query, scored.lattice, scored.picture, self._sample, self._quick, progress
        )

    def _steadied(self, scored: ScoredFrame) -> ScoredFrame:
        """Blend in the earlier scores, by an exponential mean that forgets by the clock, not by the frame."""
        last = self._last
        steadiness = self._plan.settings.steadiness
        if not last or not steadiness or scored.frame <= last.frame:
            return scored
        elapsed = self._timing.time(scored.frame) - self._timing.time(last.frame)
        kept = math.exp(-elapsed / steadiness)
        scores = kept * last.scores + (1 - kept) * scored.scores
        lattice = kept * last.lattice + (1 - kept) * scored.lattice
        return scored._replace(scores=scores, lattice=lattice)


def follow(
    plan: HeatmapPlan,
    sample: Sample,
    frames: range | list[int],
    stage: str,
    progress: Progress = QUIET,
    quick: bool = False,
) -> Iterator[tuple[int, Heatmap]]:
    """Yield the heatmaps of these rising frames, with the features spread over the cores."""
    with Reader(sample.path, progress) as reader:
        follower = Follower(plan, sample, reader.timing, quick)
        views = ((frame, read_view(reader, frame, follower.kind, progress)) for frame in frames)
        for scored in parallel_map(lambda item: follower.see(*item), views, progress, stage, len(frames)):
            yield scored.frame, follower.solve(scored, progress.silent())


def survey_shares(plan: HeatmapPlan, sample: Sample, known: Shares, progress: Progress = QUIET) -> Shares:
    """Add the shares at evenly spaced frames to those that are `known`, with partial results on the way."""
    shares = dict(known)
    count = sample.frames or 1
    plan = replace(plan, settings=replace(plan.settings, steadiness=0))
    for stretches in _SURVEY_PASSES:
        ends = {min(place * count // stretches, count - 1) for place in range(stretches + 1)}
        frames = sorted(ends - shares.keys())
        heatmaps = follow(plan, sample, frames, "Following the classes", progress, quick=True)
        for done, (frame, heatmap) in enumerate(heatmaps, 1):
            shares[frame] = heatmap.shares
            if done % _FRAMES_BETWEEN_PARTIALS == 0:
                progress.partial(dict(shares))
    return shares
