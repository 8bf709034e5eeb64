"""Decompose many pictures with one model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, Query, decompose_picture
from tileviz.engine.analysis.heatmaps.learning import Model, learn_pyramid
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.dataset.strokes import Stroke, strokes_on
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import Unreadable
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings


class HeatmapResult(NamedTuple):
    sample: Sample
    frame: int
    heatmap: Heatmap


@dataclass(frozen=True)
class HeatmapPlan:
    """How to decompose any picture. Without ticked classes, it looks for those that `untold` names.

    "own" are the picture's labels, or the suggested classes if it has none.
    """

    model: Model
    settings: HeatmapSettings
    strokes: tuple[Stroke, ...] = ()
    untold: Literal["own", "only own", "suggested"] = "own"
    solver: str = "exact"

    def own_classes(self, sample: Sample) -> tuple[str, ...]:
        """Those of its labels that this plan may be told."""
        return () if self.untold == "suggested" else self.model.own_classes(sample)

    def query(self, sample: Sample, frame: int, codes: Codes) -> Query:
        strokes = strokes_on(self.strokes, sample, frame)
        if self.settings.classes is not None:
            return Query(
                codes,
                tuple(name for name in self.model.classes if name in self.settings.classes),
                False,
                strokes,
            )
        own = self.own_classes(sample)
        found = own if own or self.untold == "only own" else self.model.suggest(codes)
        wanted = {*found, *(stroke.label for stroke in strokes if stroke.wanted)}
        return Query(codes, tuple(name for name in self.model.classes if name in wanted), bool(own), strokes)

    def run(
        self, samples: Sequence[Sample], problems: list[Problem], progress: Progress = QUIET
    ) -> Iterator[HeatmapResult]:
        """A result for each image, and for each sampled frame of a video. Failures go to `problems`."""
        pyramid = learn_pyramid(self.model, progress) if self.settings.method == "spm" else None

        def work(picture: tuple[Sample, int]) -> HeatmapResult | Problem:
            sample, frame = picture
            try:
                codes = self.model.store.frame_codes(sample, frame, progress)
            except Unreadable as error:
                return Problem(str(sample.path), error.cause)
            try:
                query = self.query(sample, frame, codes)
                return HeatmapResult(
                    *picture,
                    decompose_picture(
                        self.model, query, self.settings, pyramid, self.solver, progress.silent()
                    ),
                )
            except UserError as error:
                return Problem(str(sample.path), str(error))

        pictures = [(sample, frame) for sample in samples for frame in sampled_frames(sample)]
        for outcome in parallel_map(work, pictures, progress, "Decomposing"):
            if isinstance(outcome, Problem):
                problems.append(outcome)
            else:
                yield outcome


def measure_overlaps(
    plan: HeatmapPlan, samples: Sequence[Sample], progress: Progress = QUIET
) -> dict[str, list[float]]:
    """The IoU of each class that has boxes, by sample id."""
    found: dict[str, list[float]] = {}
    for sample, _, heatmap in plan.run([sample for sample in samples if sample.boxes], [], progress):
        found.setdefault(sample.id, []).extend(heatmap.overlaps(sample).values())
    return {name: values for name, values in found.items() if values}
