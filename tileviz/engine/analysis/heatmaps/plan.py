"""A learned model with the settings to decompose any picture by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Query, decompose_picture
from tileviz.engine.analysis.heatmaps.learning import Model, learn_pyramid
from tileviz.engine.analysis.heatmaps.refining import lattice_scores, read_guide, refined
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.dataset.strokes import Stroke, strokes_on
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.overlap import Overlap
from tileviz.engine.features.fingerprints import Unreadable
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

#: Which classes to look for when the settings name none: as the settings say, or as on the command line, only
#: those that a picture is labelled with, or those that the model suggests for it.
ClassChoice = Literal["settings", "own", "suggested"]


@dataclass(frozen=True)
class HeatmapPlan:
    """How to decompose any picture."""

    model: Model
    settings: HeatmapSettings
    strokes: tuple[Stroke, ...] = ()
    choice: ClassChoice = "settings"
    solver: str = "exact"

    @property
    def uses_labels(self) -> bool:
        """Whether a picture's own labels say what to look for in it, where the settings name no classes."""
        return self.choice == "own" or (self.choice == "settings" and self.settings.own_classes)

    def own_classes(self, sample: Sample) -> tuple[str, ...]:
        """Return those of a sample's labels that this plan is told."""
        return self.model.own_classes(sample) if self.uses_labels and self.settings.classes is None else ()

    def in_order(self, names: Sequence[str]) -> tuple[str, ...]:
        """Return those of these classes that the model knows, in its order."""
        return tuple(name for name in self.model.classes if name in names)

    def suggests_for(self, sample: Sample) -> bool:
        """Say whether the model itself chooses the classes to look for in this sample."""
        if self.settings.classes is not None or self.choice == "own":
            return False
        return self.choice == "suggested" or (self.uses_labels and not self.own_classes(sample))

    def query(self, sample: Sample, frame: int, codes: Codes) -> Query:
        strokes = strokes_on(self.strokes, sample, frame)
        if self.settings.classes is not None:
            return Query(codes, self.in_order(self.settings.classes), strokes=strokes)
        own = self.own_classes(sample)
        if self.suggests_for(sample):
            sought = self.model.suggest(codes)
        else:
            sought = own if self.uses_labels else self.model.classes
        brushed_in = [stroke.label for stroke in strokes if stroke.wanted]
        return Query(codes, self.in_order([*sought, *brushed_in]), bool(own), strokes)

    def decompose(
        self, sample: Sample, frame: int, codes: Codes, pyramid: np.ndarray | None, progress: Progress = QUIET
    ) -> HeatmapResult:
        """Decompose one picture, given its codes. `pyramid` is from `learn_pyramid`, for LP-SPM."""
        result = self.on_cells(sample, frame, codes, pyramid, progress)
        if not self.settings.outlined:
            return result
        guide = read_guide(sample, frame, progress, self.model.store.ignored)
        return self.refine(result, codes, guide, progress)

    def on_cells(
        self, sample: Sample, frame: int, codes: Codes, pyramid: np.ndarray | None, progress: Progress = QUIET
    ) -> HeatmapResult:
        """Take the first step of `decompose`, which makes no outlines."""
        query = self.query(sample, frame, codes)
        heatmap = decompose_picture(self.model, query, self.settings, pyramid, self.solver, progress)
        return HeatmapResult(sample, frame, heatmap, self.model, self.suggests_for(sample), query.present)

    def refine(
        self, result: HeatmapResult, codes: Codes, guide: np.ndarray, progress: Progress, quick: bool = False
    ) -> HeatmapResult:
        """Take the second step of `decompose`, which adds outlines. `guide` is from `read_guide`."""
        query = self.query(result.sample, result.frame, codes)
        scores = lattice_scores(self.model, query, self.settings)
        heatmap = refined(result.heatmap, query, scores, guide, result.sample, quick, progress)
        return replace(result, heatmap=heatmap)

    def run(
        self, samples: Sequence[Sample], problems: list[Problem], progress: Progress = QUIET
    ) -> Iterator[HeatmapResult]:
        """Yield a result for each image, and for each sampled frame of a video. Failures go to `problems`."""
        pyramid = learn_pyramid(self.model, progress) if self.settings.method == "spm" else None

        def attempt(picture: tuple[Sample, int]) -> HeatmapResult | Problem:
            sample, frame = picture
            try:
                codes = self.model.store.frame_codes(sample, frame, progress)
            except Unreadable as error:
                return Problem(str(sample.path), error.cause)
            try:
                return self.decompose(sample, frame, codes, pyramid, progress.silent())
            except UserError as error:
                return Problem(str(sample.path), str(error).rstrip("."))

        pictures = [(sample, frame) for sample in samples for frame in sampled_frames(sample)]
        for outcome in parallel_map(attempt, pictures, progress, "Decomposing"):
            if isinstance(outcome, Problem):
                problems.append(outcome)
            else:
                yield outcome


def measure_overlaps(
    model: Model,
    settings: HeatmapSettings,
    samples: Sequence[Sample],
    solver: str = "exact",
    progress: Progress = QUIET,
) -> dict[str, dict[str, Overlap]]:
    """Return how each class meets its true place, by sample id.

    The pictures get no strokes, so this measures the model and not the user.
    """
    unaided = HeatmapPlan(model, replace(settings, context=None), solver=solver)
    placed = [sample for sample in samples if sample.has_ground_truth]
    return {result.sample.id: result.agreement for result in unaided.run(placed, [], progress)}
