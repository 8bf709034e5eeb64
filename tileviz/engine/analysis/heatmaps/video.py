"""Decompose a video from frame to frame."""

import math
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, told_classes
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.evidence import Evidence
from tileviz.engine.decomposition.program import WarmStart
from tileviz.engine.features.feature_map import FeatureMap, guide_of
from tileviz.engine.features.filters import responses_of
from tileviz.engine.features.views import covered_view, read_view
from tileviz.engine.io.images import MAX_PIXELS
from tileviz.engine.io.pictures.picture import Picture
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
    """A frame's evidence, with the guide of its outlines."""

    frame: int
    evidence: Evidence
    guide: np.ndarray | None


def followed_classes(plan: HeatmapPlan, sample: Sample) -> tuple[str, ...]:
    """Return the classes to show in a video: its own if it is told them, or else all that are not hidden."""
    told = told_classes(plan.model, plan.settings, sample)
    return tuple(name for name in plan.classes if name in told or not told)


class Follower:
    """Makes the heatmaps of one video. `see` may run for several frames at once; `solve` takes them in order.

    Classes are never suggested, since suggestions would flicker from frame to frame.
    """

    def __init__(self, plan: HeatmapPlan, sample: Sample, timing: Timing, with_weights: bool = False) -> None:
        plan = replace(plan.without_pyramid(), solver="live")
        if not told_classes(plan.model, plan.settings, sample):
            plan = replace(plan, settings=replace(plan.settings, candidates="all"))
        self._kind = plan.model.store.vocabulary.kind
        self._plan = plan
        self._sample = sample
        self._timing = timing
        self._with_weights = with_weights
        self._start = WarmStart()
        self._last: ScoredFrame | None = None
        self._solving = threading.Lock()

    def read(self, reader: Reader, frame: int, progress: Progress = QUIET) -> np.ndarray:
        """Return the view that `see` takes. Filters need the frame at the size at which it was taken."""
        if self._plan.model.is_fine:
            return reader.read(frame, MAX_PIXELS, progress)
        return read_view(reader, frame, self._kind, progress)

    def see(self, frame: int, view: np.ndarray) -> ScoredFrame:
        features = self._features(view)
        return ScoredFrame(frame, self._plan.evidence(self._sample, features), features.guide)

    def _features(self, view: np.ndarray) -> FeatureMap:
        store = self._plan.model.store
        if self._plan.model.is_fine:
            return FeatureMap(None, responses=responses_of(Picture(view), self._sample, store.ignored))
        codes = store.vocabulary.encode(covered_view(view, self._kind, store.ignored))
        guide = guide_of(view[-1] if self._kind.moves else view, self._sample, store)
        return FeatureMap(store.heeded(self._sample, codes), guide)

    def solve(self, scored: ScoredFrame, progress: Progress = QUIET) -> Heatmap:
        frame, evidence, guide = self._last = self._steadied(scored)
        with self._solving:  # After a seek, the last frame before it may still be using the warm start.
            return self._plan.solve(
                self._sample, frame, evidence, guide, self._with_weights, progress, self._start
            )

    def _steadied(self, scored: ScoredFrame) -> ScoredFrame:
        """Blend in the earlier scores, by an exponential mean that forgets by the clock, not by the frame."""
        last = self._last
        steadiness = self._plan.settings.steadiness
        if not last or not steadiness or self._plan.model.is_fine or scored.frame <= last.frame:
            return scored
        elapsed = self._timing.time(scored.frame) - self._timing.time(last.frame)
        kept = math.exp(-elapsed / steadiness)
        earlier, now = last.evidence, scored.evidence
        scores = kept * earlier.scores + (1 - kept) * now.scores
        cell_scores = kept * earlier.cell_scores + (1 - kept) * now.cell_scores
        return scored._replace(evidence=replace(now, scores=scores, cell_scores=cell_scores))


def follow(
    plan: HeatmapPlan,
    sample: Sample,
    frames: range | list[int],
    stage: str,
    progress: Progress = QUIET,
    with_weights: bool = False,
) -> Iterator[Heatmap]:
    """Yield the heatmaps of these rising frames, with the features spread over the cores."""
    with Reader(sample.path, progress) as reader:
        follower = Follower(plan, sample, reader.timing, with_weights)
        views = ((frame, follower.read(reader, frame, progress)) for frame in frames)
        for scored in parallel_map(lambda item: follower.see(*item), views, progress, stage, len(frames)):
            yield follower.solve(scored, progress.silent())


def survey_shares(plan: HeatmapPlan, sample: Sample, known: Shares, progress: Progress = QUIET) -> Shares:
    """Add the shares at evenly spaced frames to those that are `known`, with partial results on the way."""
    shares = dict(known)
    count = sample.frames or 1
    plan = replace(plan, settings=replace(plan.settings, steadiness=0), quick=True)
    for stretches in _SURVEY_PASSES:
        ends = {min(place * count // stretches, count - 1) for place in range(stretches + 1)}
        frames = sorted(ends - shares.keys())
        heatmaps = follow(plan, sample, frames, "Following the classes", progress)
        for done, heatmap in enumerate(heatmaps, 1):
            shares[heatmap.frame] = np.array(list(heatmap.shares.values()))
            if done % _FRAMES_BETWEEN_PARTIALS == 0:
                progress.partial(dict(shares))
    return shares
