"""The chain of jobs behind the Decompose workspace: one for each step of the pipeline that can be kept."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan, variants
from tileviz.engine.analysis.heatmaps.quality import Quality, measure_overlaps, measure_quality
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.video import Follower, Shares, followed_classes, survey_shares
from tileviz.engine.dataset.model import Area, LabelSource, Sample
from tileviz.engine.decomposition.evidence import Evidence
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.feature_map import FeatureMap, read_features
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.learning.model import Model
from tileviz.engine.learning.pyramid_training import with_pyramid
from tileviz.engine.learning.training import Training, learn_classes
from tileviz.engine.measuring.overlap import Overlap
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.settings import FeatureSettings, Recipe
from tileviz.gui.canvas.scene import Analyser
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.shared_jobs import learns_heatmaps
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose.measuring import measures_labels
from tileviz.render.heatmap import blank_panes, heatmap_drawing

#: Fine evidence takes seconds for a picture with more pixels than this.
_LARGE_PIXELS = 4_000_000


class _Picture:
    """The picture or frame on show. It keeps its evidence, so that a slider repeats only the solving."""

    def __init__(self, sample: Sample, frame: int, features: FeatureMap) -> None:
        self._sample = sample
        self._frame = frame
        self.features = features
        self._scored: tuple[object, Evidence] | None = None

    def solved(
        self, plan: HeatmapPlan, with_weights: bool, progress: Progress, in_view: Area | None = None
    ) -> Heatmap:
        """Return the heatmap. That of the pixels `in_view` goes out first, if the picture is large."""
        settings = plan.settings
        scoring = (plan.model.classifier, settings.cells, settings.candidates, settings.centre)
        scored = self._scored
        if scored is None or scored[0] != scoring:
            if in_view and plan.model.is_fine and self._sample.width * self._sample.height > _LARGE_PIXELS:
                sooner = replace(plan, model=replace(plan.model, provisional=True))
                part = sooner.evidence(self._sample, self.features, progress, in_view)
                progress.partial(self._ready_to_show(sooner, part, with_weights, progress))
            scored = self._scored = (scoring, plan.evidence(self._sample, self.features, progress))
        return self._ready_to_show(plan, scored[1], with_weights, progress)

    def in_pixels(self, area: Area) -> Area:
        x0, y0, x1, y1 = area
        width, height = self._sample.width, self._sample.height
        return x0 * width, y0 * height, x1 * width, y1 * height

    def _ready_to_show(
        self, plan: HeatmapPlan, evidence: Evidence, with_weights: bool, progress: Progress
    ) -> Heatmap:
        """Solve, and work out all that drawing needs here, off the window's thread."""
        heatmap = plan.solve(self._sample, self._frame, evidence, self.features.guide, with_weights, progress)
        _ = (
            heatmap.shares,
            heatmap.listed_classes,
            heatmap.agreement,
            heatmap.trained_on,
            heatmap.to_the_pixel or heatmap.outlines,
            heatmap.shows_objects and heatmap.objects,
        )
        return heatmap


def _learn(
    words: Encoded,
    samples: Sequence[Sample],
    source: LabelSource,
    recipe: Recipe,
    preview: bool,
    progress: Progress,
) -> Training:
    return learn_classes(words, samples, source, recipe, progress, preview)


def _solve(
    picture: _Picture, plan: HeatmapPlan, with_weights: bool, in_view: Area | None, progress: Progress
) -> Heatmap:
    if in_view:
        in_view = picture.in_pixels(in_view)
    return picture.solved(plan, with_weights, progress, in_view)


def _compare(plan: HeatmapPlan, picture: _Picture, progress: Progress) -> dict[str, Heatmap]:
    """Decompose the picture by each method, and post the heatmaps once the first three are there."""
    found: dict[str, Heatmap] = {}
    for title, settings in progress.track("Comparing methods", list(variants(plan.settings).items())):
        if settings.method == "spm" and (
            plan.model.pyramid is None or picture.features.codes is None or plan.solver == "live"
        ):
            continue
        if settings.method == "round" and settings.coverage == 0:
            progress.partial(dict(found))
        try:
            found[title] = picture.solved(replace(plan, settings=settings), True, progress.silent())
        except UserError:  # The classes' ranges leave no room for this coverage.
            continue
    return found


def _rest(plan: HeatmapPlan, sample: Sample, known: Shares, progress: Progress) -> Shares:
    """Stand in for the survey during playback, and keep what it has found."""
    return known


def _find_tokens(
    features: FeatureSettings, ignored: tuple[Area, ...], sample: Sample, progress: Progress
) -> None:
    replace(TokenStore.open(features, progress), ignored=ignored).tokens(sample, progress)


def _read_for(model: Model, sample: Sample, frame: int, with_words: bool, progress: Progress) -> FeatureMap:
    return model.features(model.adopted(sample), frame, progress, with_words, keep=True)


def _own_labels(plan: LabelPlan, sample: Sample, frame: int, progress: Progress) -> SegmentedPicture:
    result = plan.heatmap(sample, frame)
    _ = result.shares, result.objects  # Worked out here, off the window's thread.
    return result


def _warm_up(progress: Progress) -> None:
    """Compile the solvers before they are first needed."""
    from tileviz.engine.decomposition.fine_grid import solve_fine
    from tileviz.engine.decomposition.weights import decompose

    scores = np.ones((1, 2, 2))
    decompose(scores, solver="live")
    solve_fine(scores, np.zeros((4, 2, 2)), scores)


class HeatmapJobs:
    """These jobs learn the classes, decompose the picture on show, and measure how good that is."""

    def __init__(self, workspace: Workspace) -> None:
        self._shared = workspace.context.shared
        # What the picture on show waits for is urgent, so that it goes before the extraction of the rest.
        self.learned: Job[Training] = workspace.job("Learning the classes", urgent=True)
        self.pyramid: Job[Model] = workspace.job("Learning for LP-SPM")
        self.features: Job[FeatureMap] = workspace.job("Describing the picture", urgent=True)
        self.heatmap: Job[Heatmap] = workspace.job("Solving", urgent=True)
        self.labels: Job[SegmentedPicture] = workspace.job("Reading the labels", urgent=True)
        self.compared: Job[dict[str, Heatmap]] = workspace.job("Comparing methods")
        self.overlaps: Job[dict[str, dict[str, Overlap]]] = workspace.job("Measuring IoU")
        self.quality: Job[Quality | None] = workspace.job("Measuring quality")
        self.shares: Job[Shares] = workspace.job("Following the classes")
        self._surveyed: object = None
        self._measured: object = None
        self._warm: Job[None] = Job(workspace.context.runner)
        self._tokens: Job[None] = workspace.job("Describing the picture", urgent=True)
        self._at_round = Memo(Training.at_round)
        self._picture_of = Memo(_Picture)
        self._picture: _Picture | None = None
        #: What has been learned, up to the round on show, and how pictures are decomposed by it.
        self.training: Training | None = None
        self.plan: HeatmapPlan | None = None

    @property
    def error(self) -> str | None:
        steps = (self.learned, self.features, self.pyramid, self.heatmap, self.labels)
        return next((job.error for job in steps if job.error), None)

    @property
    def is_measured(self) -> bool:
        """Whether the measuring of the present plan's quality is over, even if it gave none."""
        return self._measured is not None and not self.quality.running

    def request(self, document: Document, moving: bool, playing: bool) -> None:
        """Request what the document calls for.

        While a control is `moving`, only the live solver runs. A `playing` video gets the cores.
        """
        self._request_labels(document)
        self._request_model_and_features(document)
        self._request_plan(document)
        final_plan = None if self.learned.running else self.plan
        self._request_shares(None if moving else final_plan, document.sample, playing)
        self._request_heatmaps(document, moving)
        if self.heatmap.value or self.learned.running:
            self._warm.request(_warm_up)
        self._request_overlaps(final_plan, document, moving)
        self._request_quality(document, moving or playing or self.learned.running)

    def _request_labels(self, document: Document) -> None:
        sample = document.sample
        if measures_labels(document) and sample.classes("boxes"):
            names = {*document.dataset.counts["boxes"], *sample.classes("boxes")}
            plan = LabelPlan(tuple(sorted(names, key=str.casefold)), document.heatmap)
            self.labels.request(_own_labels, plan, sample, document.frame, subject=_subject(document))
        else:
            self.labels.clear()

    def _request_model_and_features(self, document: Document) -> None:
        if not learns_heatmaps(document):
            self._tokens.clear()
            self.learned.clear()
            if document.model and not measures_labels(document):
                self._request_features(document.model, document)
            else:
                self.features.clear()
            return
        self._request_tokens(document)
        words = self._shared.word_jobs(document, of_heatmaps=True).words
        if not words or not document.known_classes:
            self.learned.clear()
            self.features.clear()
            return
        source = document.heatmap_inputs.heatmap_labels
        recipe = document.heatmap.recipe
        subject = (words.store, source, recipe, tuple(document.known_classes))
        arguments = (words, self._shared.painted_samples, source, recipe)
        needs_preview = not self.learned.keeps(subject)
        self.learned.request(_learn, *arguments, needs_preview, key=arguments, subject=subject)
        sample, frame = document.sample, document.frame
        training = self.learned.value
        if training and (training.model.is_fine or document.is_visiting):
            self._request_features(training.model, document)
        elif training or not self.features.value:  # While other classes are learned, what was read stays.
            self.features.request(
                read_features, words.store, sample, frame, key=(words.store, _subject(document))
            )

    def _request_features(self, model: Model, document: Document) -> None:
        """Read the picture on show as this model needs it."""
        wants_words = document.heatmap.method == "spm" or document.view.decompose.bottom_panel == "histograms"
        with_words = wants_words and len(model.store.vocabulary) > 0
        key = (model.store, model.is_fine, with_words, _subject(document))
        self.features.request(_read_for, model, document.sample, document.frame, with_words, key=key)

    def _request_tokens(self, document: Document) -> None:
        """Run a network on the picture on show at once, without waiting for a vocabulary or its turn."""
        features = document.heatmap_inputs.features
        sample = document.sample
        is_fine = self.training is not None and self.training.model.is_fine
        if KINDS[features.kind].network and sample.frames is None and not (is_fine or document.is_visiting):
            key = (features, document.ignored, sample.origin)
            self._tokens.request(_find_tokens, features, document.ignored, sample, key=key)
        else:
            self._tokens.clear()

    def _request_plan(self, document: Document) -> None:
        """Set the plan for the round on show. LP-SPM has none until its own SVMs are learned."""
        training = self.learned.value
        chosen_round = document.view.decompose.round
        if training and chosen_round is not None and chosen_round < len(training.fits) - 1:
            training = self._at_round(training, max(chosen_round, 0))
        needs_pyramid = document.heatmap.method == "spm"
        if (
            training
            and not self.learned.running
            and (needs_pyramid or document.view.decompose.bottom_panel == "methods")
        ):
            self.pyramid.request(with_pyramid, training)
        elif training is not self.training or self.learned.running:
            self.pyramid.clear()
        model = self.pyramid.value if needs_pyramid else training and training.model
        if document.model and not measures_labels(document):
            model = None if needs_pyramid and document.model.pyramid is None else document.model
        self.training = training
        self.plan = HeatmapPlan(model, document.heatmap) if model else None

    def _request_shares(self, plan: HeatmapPlan | None, sample: Sample, playing: bool) -> None:
        """Survey a video's shares of classes. That rests during playback, and goes on from what it had."""
        subject = None
        if plan:
            settings = replace(plan.settings, steadiness=0)
            subject = (plan.model, settings, sample.paint, sample.path, followed_classes(plan, sample))
        known = self.shares.value if subject == self._surveyed else None
        self._surveyed = subject
        if plan and sample.frames:
            survey = _rest if playing else survey_shares
            self.shares.request(survey, plan, sample, known or {}, key=subject, subject=subject)
        else:
            self.shares.clear()

    def _request_heatmaps(self, document: Document, moving: bool) -> None:
        """Request the picture's heatmap and, while the bottom panel shows them, those of all the methods.

        Only what the view draws is solved while a control moves, and Outlines never solves the cells.
        """
        plan = self.plan
        features = self.features.value
        if not plan or features is None:
            self.heatmap.clear()
            self.compared.clear()
            return
        view = document.view.decompose
        # A stroke waits for the model that it teaches, so that its picture is solved once.
        if not (self._picture and self._picture.features is features and self.learned.standing_in):
            self._picture = self._picture_of(document.sample, document.frame, features)
        picture = self._picture
        draws_cells = view.display != "outlines" and not plan.model.is_fine
        with_weights = draws_cells or view.bottom_panel == "histograms"
        if moving:
            settings = replace(plan.settings, outline=False) if draws_cells else plan.settings
            plan = HeatmapPlan(plan.model, settings, "live", quick=True)
        arguments = (picture, plan, with_weights)
        self.heatmap.request(
            _solve, *arguments, self._shared.in_view(), key=arguments, subject=_subject(document)
        )
        if view.bottom_panel == "methods":
            plan = replace(plan, model=self.pyramid.value or plan.model)
            key = (plan.model, plan.solver, variants(plan.settings), picture)
            self.compared.request(_compare, plan, picture, key=key, subject=_subject(document))
        else:
            self.compared.clear()

    def _request_overlaps(self, plan: HeatmapPlan | None, document: Document, moving: bool) -> None:
        source = document.heatmap_inputs.heatmap_labels
        if plan is None or not document.view.decompose.worst_first or source != "boxes":
            self.overlaps.clear()
        elif not moving:
            plan = HeatmapPlan(plan.model, replace(plan.settings, context=None), "live")
            self.overlaps.request(measure_overlaps, plan, document.dataset.samples, subject=source)

    def _request_quality(self, document: Document, busy: bool) -> None:
        """Measure the plan as it stands, once the picture on show has its heatmap and the cores are free."""
        question = (self.training, replace(document.heatmap, context=None, steadiness=0))
        is_measurable = self.training and not (self.training.provisional or document.dataset.drawn)
        if is_measurable and not (busy or self.heatmap.running):
            self.quality.request(measure_quality, *question)
            self._measured = question
        elif question != self._measured:
            self.quality.clear()
            self._measured = None


def heatmap_analyser(
    plan: HeatmapPlan,
    sample: Sample,
    timing: Timing,
    colours: Mapping[str, str],
    style: HeatmapStyle,
    classes: Sequence[str],
) -> Analyser:
    """Return what makes each frame's heatmap while a video plays. It solves only what the style draws."""
    settings = (
        plan.settings
        if style.display == "outlines" or plan.model.is_fine
        else replace(plan.settings, outline=False)
    )
    follower = Follower(replace(plan, settings=settings, quick=True), sample, timing)
    return Analyser(
        follower.read,
        follower.see,
        lambda seen: heatmap_drawing(follower.solve(seen), colours, style, classes).panes,
        blank_panes(style, classes, colours),
    )


def _subject(document: Document) -> object:
    """Return what must stay the same for an old heatmap to stand in for a new one."""
    return document.sample.origin, document.frame, document.heatmap_inputs.heatmap_labels
