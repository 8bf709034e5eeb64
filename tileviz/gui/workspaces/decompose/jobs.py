"""The chain of jobs behind the Decompose workspace."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tileviz.engine.analysis.heatmaps.frames import Follower, Shares, followed_classes, survey_shares
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, variants
from tileviz.engine.analysis.heatmaps.learning import Model, learn_classes, learn_pyramid
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan, measure_overlaps
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.gui.canvas.scene import Analyser
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Workspace
from tileviz.render.heatmap_movie import heatmap_overlay

Place = tuple[Sample, int, Codes]


def _solve(plan: HeatmapPlan, place: Place, pyramid: np.ndarray | None, progress: Progress) -> HeatmapResult:
    result = plan.decompose(*place, pyramid, progress)
    _ = result.heatmap.outlines  # Traced here, off the window's thread.
    return result


def _compare(
    plan: HeatmapPlan, place: Place, pyramid: np.ndarray | None, progress: Progress
) -> dict[str, Heatmap]:
    found: dict[str, Heatmap] = {}
    for title, settings in progress.track("Comparing methods", list(variants(plan.settings).items())):
        if settings.method != "spm" or pyramid is not None:
            try:
                found = found | {
                    title: _solve(replace(plan, settings=settings), place, pyramid, progress.silent()).heatmap
                }
            except UserError:  # The strokes leave no room for this coverage.
                continue
            progress.partial(found)
    return found


def _rest(plan: HeatmapPlan, sample: Sample, known: Shares, progress: Progress) -> Shares:
    return known


def _warm_up(progress: Progress) -> None:
    """Compile the live solver before a control first moves."""
    from tileviz.engine.decomposition.api import decompose

    decompose(np.ones((1, 2, 2)), solver="live")


class HeatmapJobs:
    def __init__(self, workspace: Workspace) -> None:
        self._shared = workspace.context.shared
        self.learned: Job[Model] = workspace.job("Learning the classes")
        self.pyramid: Job[np.ndarray] = workspace.job("Learning for LP-SPM")
        self.codes: Job[Codes] = workspace.job("Describing the picture")
        self.heatmap: Job[HeatmapResult] = workspace.job("Solving")
        self.compared: Job[dict[str, Heatmap]] = workspace.job("Comparing methods")
        self.overlaps: Job[dict[str, list[float]]] = workspace.job("Measuring IoU")
        self.shares: Job[Shares] = workspace.job("Following the classes")
        self._surveyed: object = None
        self._warm: Job[None] = Job(workspace.context.runner)
        self._at_round = Memo(Model.at_round)
        #: How pictures are decomposed now, once the classes are learned.
        self.plan: HeatmapPlan | None = None

    @property
    def error(self) -> str | None:
        return self.learned.error or self.codes.error or self.pyramid.error or self.heatmap.error

    def _request_shares(self, plan: HeatmapPlan | None, sample: Sample, playing: bool) -> None:
        """The survey rests during playback, and goes on from what it had."""
        subject = plan and (
            plan.model,
            replace(plan.settings, steadiness=0),
            plan.strokes,
            sample.path,
            followed_classes(plan, sample),
        )
        known = (subject == self._surveyed and self.shares.value) or {}
        self._surveyed = subject
        if not plan or not sample.frames:
            self.shares.clear()
        else:
            self.shares.request(
                _rest if playing else survey_shares, plan, sample, known, key=subject, subject=subject
            )

    def request(self, document: Document, moving: bool, playing: bool) -> None:
        """While a control is `moving`, only the live solver runs. A `playing` video gets the cores."""
        shared, settings, view, sample = self._shared, document.heatmap, document.view, document.sample
        encoded, source = shared.words, document.inputs.heatmap_labels
        subject = (sample.path, document.frame, source)
        if encoded and document.known_classes:
            same = (encoded.store, source, settings.recipe, tuple(document.known_classes))
            self.learned.request(
                learn_classes, encoded, shared.samples, source, settings.recipe, subject=same
            )
            self.codes.request(
                CodeStore.frame_codes, encoded.store, sample, document.frame, key=(encoded.store, subject)
            )
        else:
            self.learned.clear()
            self.codes.clear()
        model = self.learned.value
        if model and view.decompose.round is not None and view.decompose.round < len(model.rounds) - 1:
            model = self._at_round(model, max(view.decompose.round, 0))
        self.plan = plan = HeatmapPlan(model, settings, document.strokes) if model else None
        finished = plan and not self.learned.running
        self._request_shares(plan if finished and not moving else None, sample, playing)

        if finished and (settings.method == "spm" or view.decompose.shelf == "methods"):
            self.pyramid.request(learn_pyramid, model)
        elif not finished:
            self.pyramid.clear()
        pyramid = self.pyramid.value
        if plan and self.codes.value is not None and (settings.method != "spm" or pyramid is not None):
            place = (sample, document.frame, self.codes.value)
            own = pyramid if settings.method == "spm" else None
            now = replace(plan, solver="live") if moving else plan
            self.heatmap.request(_solve, now, place, own, key=(now, place, id(own)), subject=subject)
            if view.decompose.shelf != "methods":
                self.compared.clear()
            elif not moving:
                key = (plan.model, plan.strokes, variants(settings), place, id(pyramid))
                self.compared.request(_compare, plan, place, pyramid, key=key, subject=subject)
        else:
            self.heatmap.clear()
            self.compared.clear()
        if self.heatmap.value:
            self._warm.request(_warm_up)

        if not (plan and finished and view.decompose.worst_first and source == "boxes"):
            self.overlaps.clear()
        elif not moving:
            self.overlaps.request(
                measure_overlaps,
                plan.model,
                replace(settings, classes=None, context=None),
                document.dataset.samples,
                "live",
                subject=source,
            )


def heatmap_analyser(
    plan: HeatmapPlan, sample: Sample, timing: Timing, colours: Mapping[str, str], style: HeatmapStyle
) -> Analyser:
    follower = Follower(plan, sample, timing)
    return Analyser(
        follower.kind, follower.see, lambda seen: heatmap_overlay(follower.solve(seen), colours, style)
    )
