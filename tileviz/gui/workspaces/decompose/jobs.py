"""The chain of jobs behind the Decompose workspace."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.frames import Follower, Shares, followed_classes, survey_shares
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, variants
from tileviz.engine.analysis.heatmaps.learning import Model, learn_classes, learn_pyramid
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan, measure_overlaps
from tileviz.engine.analysis.heatmaps.quality import Quality, measure_quality
from tileviz.engine.analysis.heatmaps.refining import read_guide
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.overlap import Overlap
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.store import CodeStore
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.settings import FeatureSettings
from tileviz.gui.canvas.scene import Analyser
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Workspace
from tileviz.render.heatmap_movie import heatmap_overlay
from tileviz.render.panes import Pane


class _Picture(NamedTuple):
    """This is the picture or frame to decompose, with its words."""

    sample: Sample
    frame: int
    codes: Codes


def _solve(
    plan: HeatmapPlan, picture: _Picture, pyramid: np.ndarray | None, progress: Progress
) -> HeatmapResult:
    return _ready_to_show(plan.on_cells(picture.sample, picture.frame, picture.codes, pyramid, progress))


def _ready_to_show(result: HeatmapResult) -> HeatmapResult:
    """Trace and measure a result here, off the window's thread."""
    _ = result.heatmap.outlines, result.heatmap.shares, result.overlaps
    return result


def _outline(
    plan: HeatmapPlan, picture: _Picture, guide: np.ndarray, cells_first: bool, progress: Progress
) -> HeatmapResult:
    """Outline the picture. With the live solver the outlines are quick ones, for a moving control.

    `cells_first` posts the cells at once, for a picture that has no heatmap on show yet.
    """
    rough = replace(plan, solver="live").on_cells(
        picture.sample, picture.frame, picture.codes, None, progress
    )
    if cells_first:
        progress.partial(_ready_to_show(rough))
    quick = plan.solver == "live"
    outlined = _ready_to_show(plan.refine(rough, picture.codes, guide, progress, quick))
    if quick:
        return outlined
    progress.partial(outlined)
    exact = plan.on_cells(picture.sample, picture.frame, picture.codes, None, progress)
    return _ready_to_show(replace(exact, heatmap=replace(exact.heatmap, outline=outlined.heatmap.outline)))


def _compare(
    plan: HeatmapPlan, picture: _Picture, pyramid: np.ndarray | None, progress: Progress
) -> dict[str, Heatmap]:
    """Decompose the picture by each method, and post the heatmaps as they come."""
    found: dict[str, Heatmap] = {}
    for title, settings in progress.track("Comparing methods", list(variants(plan.settings).items())):
        if settings.method == "spm" and pyramid is None:
            continue
        try:
            result = _solve(replace(plan, settings=settings), picture, pyramid, progress.silent())
        except UserError:  # The strokes leave no room for this coverage.
            continue
        found = found | {title: result.heatmap}  # The window may be reading the earlier dictionary.
        progress.partial(found)
    return found


def _rest(plan: HeatmapPlan, sample: Sample, known: Shares, progress: Progress) -> Shares:
    """Stand in for the survey during playback, and keep what it has found."""
    return known


def _find_tokens(
    features: FeatureSettings, ignored: tuple[Area, ...], sample: Sample, progress: Progress
) -> None:
    replace(TokenStore.open(features, progress), ignored=ignored).tokens(sample, progress)


def _guide(sample: Sample, frame: int, ignored: tuple[Area, ...], progress: Progress) -> np.ndarray:
    return read_guide(sample, frame, progress, ignored)


def _warm_up(progress: Progress) -> None:
    """Compile the solvers before they are first needed."""
    from tileviz.engine.decomposition.api import decompose
    from tileviz.engine.decomposition.fine_grid import solve_fine

    scores = np.ones((1, 2, 2))
    decompose(scores, solver="live")
    solve_fine(scores, np.zeros((4, 2, 2)), scores)


class HeatmapJobs:
    """These jobs learn the classes, decompose the picture on show, and measure how good that is."""

    def __init__(self, workspace: Workspace) -> None:
        self._shared = workspace.context.shared
        # What the picture on show waits for is urgent, so that it goes before the extraction of the rest.
        self.learned: Job[Model] = workspace.job("Learning the classes", urgent=True)
        self.pyramid: Job[np.ndarray] = workspace.job("Learning for LP-SPM")
        self.codes: Job[Codes] = workspace.job("Describing the picture", urgent=True)
        self.guide: Job[np.ndarray] = workspace.job("Reading the picture")
        self.heatmap: Job[HeatmapResult] = workspace.job("Solving")
        self.compared: Job[dict[str, Heatmap]] = workspace.job("Comparing methods")
        self.overlaps: Job[dict[str, dict[str, Overlap]]] = workspace.job("Measuring IoU")
        self.quality: Job[Quality | None] = workspace.job("Measuring quality")
        self.shares: Job[Shares] = workspace.job("Following the classes")
        self._surveyed: object = None
        self._measured: HeatmapPlan | None = None
        self._solved: object = None
        self._warm: Job[None] = Job(workspace.context.runner)
        self._tokens: Job[None] = workspace.job("Describing the picture", urgent=True)
        self._at_round = Memo(Model.at_round)
        #: How pictures are decomposed now, once the classes are learned.
        self.plan: HeatmapPlan | None = None

    @property
    def error(self) -> str | None:
        steps = (self.learned, self.codes, self.guide, self.pyramid, self.heatmap)
        return next((job.error for job in steps if job.error), None)

    @property
    def is_measured(self) -> bool:
        """Whether the measuring of the present plan's quality is over, even if it gave none."""
        return self._measured is not None and not self.quality.running

    def request(self, document: Document, moving: bool, playing: bool) -> None:
        """Request what the document calls for.

        While a control is `moving`, only the live solver runs. A `playing` video gets the cores.
        """
        self._request_model_and_codes(document)
        self.plan = self._plan_for(document)
        final_plan = None if self.learned.running else self.plan
        self._request_shares(None if moving else final_plan, document.sample, playing)
        self._request_pyramid(final_plan, document)
        self._request_heatmaps(document, moving)
        if self.heatmap.value or (document.heatmap.outlined and self.learned.running):
            self._warm.request(_warm_up)
        self._request_overlaps(final_plan, document, moving)
        self._request_quality(final_plan, document, moving or playing)

    def _request_model_and_codes(self, document: Document) -> None:
        self._request_tokens(document)
        words = self._shared.word_jobs(document, of_heatmaps=True).words
        if not words or not document.known_classes:
            self.learned.clear()
            self.codes.clear()
            return
        source = document.heatmap_inputs.heatmap_labels
        recipe = document.heatmap.recipe
        subject = (words.store, source, recipe, tuple(document.known_classes))
        self.learned.request(
            learn_classes, words, self._shared.painted_samples, source, recipe, subject=subject
        )
        key = (words.store, _subject(document))
        self.codes.request(CodeStore.frame_codes, words.store, document.sample, document.frame, key=key)

    def _request_tokens(self, document: Document) -> None:
        """Run a network on the picture on show at once, without waiting for a vocabulary or its turn."""
        features = document.heatmap_inputs.features
        sample = document.sample
        if KINDS[features.kind].network and sample.frames is None:
            key = (features, document.ignored, sample.path)
            self._tokens.request(_find_tokens, features, document.ignored, sample, key=key)
        else:
            self._tokens.clear()

    def _plan_for(self, document: Document) -> HeatmapPlan | None:
        model = self.learned.value
        if not model:
            return None
        chosen_round = document.view.decompose.round
        if chosen_round is not None and chosen_round < len(model.rounds) - 1:
            model = self._at_round(model, max(chosen_round, 0))
        return HeatmapPlan(model, document.heatmap, document.strokes)

    def _request_shares(self, plan: HeatmapPlan | None, sample: Sample, playing: bool) -> None:
        """Survey a video's shares of classes. That rests during playback, and goes on from what it had."""
        subject = None
        if plan:
            settings = replace(plan.settings, steadiness=0)
            subject = (plan.model, settings, plan.strokes, sample.path, followed_classes(plan, sample))
        known = self.shares.value if subject == self._surveyed else None
        self._surveyed = subject
        if plan and sample.frames:
            survey = _rest if playing else survey_shares
            self.shares.request(survey, plan, sample, known or {}, key=subject, subject=subject)
        else:
            self.shares.clear()

    def _request_pyramid(self, plan: HeatmapPlan | None, document: Document) -> None:
        if plan is None:
            self.pyramid.clear()
        elif plan.settings.method == "spm" or document.view.decompose.shelf == "methods":
            self.pyramid.request(learn_pyramid, plan.model)

    def _request_heatmaps(self, document: Document, moving: bool) -> None:
        """Request the picture's heatmap and, while the shelf shows them, those of all the methods."""
        plan = self.plan
        pyramid = self.pyramid.value
        needs_pyramid = document.heatmap.method == "spm"
        seen = (document.sample.path, document.frame, document.ignored)
        self.guide.request(_guide, document.sample, document.frame, document.ignored, key=seen)
        guide = self.guide.value
        if not plan or self.codes.value is None or guide is None or (needs_pyramid and pyramid is None):
            self.heatmap.clear()
            self.compared.clear()
            return
        subject = _subject(document)
        picture = _Picture(document.sample, document.frame, self.codes.value)
        own_pyramid = pyramid if needs_pyramid else None
        own_plan = replace(plan, solver="live") if moving else plan
        key: object = (own_plan, picture, id(own_pyramid))
        if plan.settings.outlined:
            cells_first = subject != self._solved or self.heatmap.value is None
            self.heatmap.request(_outline, own_plan, picture, guide, cells_first, key=key, subject=subject)
        else:
            self.heatmap.request(_solve, own_plan, picture, own_pyramid, key=key, subject=subject)
        self._solved = subject
        if document.view.decompose.shelf != "methods":
            self.compared.clear()
        elif not moving:
            key = (plan.model, plan.strokes, variants(plan.settings), picture, id(pyramid))
            self.compared.request(_compare, plan, picture, pyramid, key=key, subject=subject)

    def _request_overlaps(self, plan: HeatmapPlan | None, document: Document, moving: bool) -> None:
        source = document.heatmap_inputs.heatmap_labels
        if plan is None or not document.view.decompose.worst_first or source != "boxes":
            self.overlaps.clear()
        elif not moving:
            settings = replace(plan.settings, context=None)
            samples = document.dataset.samples
            self.overlaps.request(measure_overlaps, plan.model, settings, samples, "live", subject=source)

    def _request_quality(self, plan: HeatmapPlan | None, document: Document, busy: bool) -> None:
        """Measure the plan as it stands, once the picture on show has its heatmap and the cores are free."""
        if self.plan is None or self.plan.model.provisional or document.dataset.drawn:
            self.quality.clear()
            self._measured = None
            return
        unaided = replace(
            self.plan, strokes=(), settings=replace(self.plan.settings, context=None, steadiness=0)
        )
        if plan and not (busy or self.heatmap.running):
            self.quality.request(measure_quality, unaided)
            self._measured = unaided
        elif unaided != self._measured:
            self.quality.clear()
            self._measured = None


def heatmap_analyser(
    plan: HeatmapPlan, sample: Sample, timing: Timing, colours: Mapping[str, str], style: HeatmapStyle
) -> Analyser:
    """Return what makes each frame's heatmap while a video plays."""
    follower = Follower(plan, sample, timing, quick=True)
    return Analyser(
        follower.kind,
        follower.see,
        lambda seen: [Pane(heatmap_overlay(follower.solve(seen), colours, style))],
        [Pane()],
    )


def _subject(document: Document) -> object:
    """Return what must stay the same for an old heatmap to stand in for a new one."""
    return document.sample.path, document.frame, document.heatmap_inputs.heatmap_labels
