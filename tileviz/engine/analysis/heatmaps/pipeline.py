"""The making of a heatmap, step by step.

    picture → FeatureMap → Evidence → Decomposition, on cells
                                    → Segmentation, on pixels → Objects → Measures

A `HeatmapPlan` takes those steps for any picture. The paper's methods are choices within `decompose`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, told_classes
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.dataset.painting import paint_on
from tileviz.engine.dataset.shapes import Area
from tileviz.engine.decomposition import methods, outlines
from tileviz.engine.decomposition.evidence import Evidence
from tileviz.engine.decomposition.pixel_program import solve_pixels
from tileviz.engine.decomposition.program import Program, WarmStart
from tileviz.engine.decomposition.pyramid import SUB_REGIONS, WHOLE_OBJECT, spread_evenly
from tileviz.engine.decomposition.segmentation import Segmentation, label_type
from tileviz.engine.decomposition.weights import Decomposition
from tileviz.engine.errors import UserError
from tileviz.engine.features.feature_map import FeatureMap
from tileviz.engine.features.fingerprints import Unreadable
from tileviz.engine.io.label_images.own_objects import own_segmentation
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.learning.model import Model
from tileviz.engine.measuring.objects import without_specks
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

#: Outlines give the pixels their classes at this length of the longer side at most, and quick ones at this.
_LONGEST_SIDE = 1024
_QUICK_SIDE = 320
_PAPER_COVERAGE = 0.5

Result = TypeVar("Result")


def _working_size(sample: Sample, longest: int = _LONGEST_SIDE) -> tuple[int, int]:
    scale = min(longest / max(sample.width, sample.height), 1)
    return max(round(sample.width * scale), 1), max(round(sample.height * scale), 1)


def _marked_by_hand(sample: Sample) -> set[str | None]:
    return {*(sample.accepted.names if sample.accepted else ()), *(stroke.label for stroke in sample.paint)}


@dataclass(frozen=True)
class HeatmapPlan:
    """A model with the settings to apply it by. LP-SPM needs a model that has its `pyramid`.

    `solver` is that of the program on cells. `quick` makes coarser outlines, for a moving slider or a video.
    """

    model: Model
    settings: HeatmapSettings
    solver: str = "exact"
    quick: bool = False

    @property
    def all_classes(self) -> tuple[str, ...]:
        """The classes of its label images, in which n is the n-th."""
        return self.model.classes

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that are shown and measured, in the model's order."""
        shown = self.settings.classes
        return tuple(name for name in self.model.classes if shown is None or name in shown)

    def evidence(
        self, sample: Sample, features: FeatureMap, progress: Progress = QUIET, within: Area | None = None
    ) -> Evidence:
        """Score a picture for its candidates: every class, its own labels, or the likeliest few."""
        model, settings = self.model, self.settings
        told = told_classes(model, settings, sample)
        candidates = told or model.classes
        if not (told or settings.candidates == "all" or model.is_fine):
            assert features.codes is not None
            wanted = {*model.suggest(features.codes), *_marked_by_hand(sample)}
            candidates = tuple(name for name in model.classes if name in wanted)
        return model.evidence(
            features, settings.cells, candidates, bool(told), settings.centre, progress, within
        )

    def decompose(
        self, evidence: Evidence, progress: Progress = QUIET, start: WarmStart | None = None
    ) -> Decomposition:
        """Share the cells among the candidates. The live solver goes on from `start`."""
        settings = self.settings
        cells = evidence.cells
        program = Program(evidence.cell_scores * cells.sizes, cells, settings.gamma, 0)
        if settings.method not in methods.WITHOUT_COVERAGE:
            is_limited = any(limit.label in evidence.classes for limit in settings.ranges)
            ranges = self._share_ranges(evidence) if is_limited else None
            program = replace(program, coverage=settings.coverage, ranges=ranges)
        progress.update("Solving")
        if settings.method == "spm":
            return self._decompose_by_pyramid(evidence, program, progress)
        weights = methods.weigh(program, settings.method, self.solver, progress, start)
        shape = (-1, *cells.shape)
        return Decomposition(
            weights.reshape(shape), program.objective(weights), evidence.cell_scores.reshape(shape)
        )

    def _share_ranges(self, evidence: Evidence) -> np.ndarray:
        """Return each candidate's least and greatest share, (classes, 2)."""
        stated = {limit.label: (limit.least, limit.most) for limit in self.settings.ranges}
        return np.array([stated.get(name, (0, 1)) for name in evidence.classes], float)

    def _decompose_by_pyramid(
        self, evidence: Evidence, program: Program, progress: Progress
    ) -> Decomposition:
        """Decompose by LP-SPM, which scores cells by the pyramid's own SVMs."""
        from tileviz.engine.decomposition.spm import solve_spm  # OR-Tools is slow to import.

        model, cells, counts = self.model, evidence.cells, evidence.words
        assert model.pyramid is not None and counts is not None
        if not model.recipe.raw:  # Scale the counts to one point in a cell, whatever the picture's size.
            counts = counts * (cells.sizes.sum() / (counts.sum() or 1))
        svms = model.pyramid[[model.classes.index(name) for name in evidence.classes]]
        pull = self.settings.centre * cells.centrality
        program = replace(program, scores=svms[:, WHOLE_OBJECT] @ counts.T + pull * cells.sizes)
        weights, objective = solve_spm(program, counts, svms[:, SUB_REGIONS], progress)
        scores = spread_evenly(svms) @ counts.T / cells.sizes + pull
        shape = (-1, *cells.shape)
        return Decomposition(weights.reshape(shape), objective, scores.reshape(shape))

    def outline(
        self, sample: Sample, evidence: Evidence, guide: np.ndarray | None, progress: Progress
    ) -> Segmentation:
        """Share the pixels among the candidates: one by one for fine evidence, or else on a fine grid."""
        ranges = np.vstack([[0, 1 - self.settings.coverage], self._share_ranges(evidence)])
        if evidence.pixel_scores is not None:
            labels = solve_pixels(
                evidence.pixel_scores, self.settings.gamma, ranges, self._labels(evidence), progress
            )
            return Segmentation(self.model.classes, labels, (sample.width, sample.height))
        assert guide is not None
        cells = outlines.QUICK_CELLS if self.quick else outlines.FINE_CELLS
        size = outlines.fine_size(sample.width, sample.height, cells)
        guide = cv2.resize(guide, size, interpolation=cv2.INTER_AREA)
        in_play, strengths = outlines.solve_outlines(
            evidence.probabilities_at(size), guide, self.settings.gamma, ranges, progress
        )
        names = (None, *evidence.classes)
        layers = {names[layer]: strength for layer, strength in zip(in_play, strengths, strict=True)}
        working_size = _working_size(sample, _QUICK_SIDE if self.quick else _LONGEST_SIDE)
        return Segmentation.of_strongest(
            self.model.classes, layers, working_size, (sample.width, sample.height)
        )

    def _labels(self, evidence: Evidence) -> np.ndarray:
        """Return the value in a label image of no class, and then of each candidate."""
        classes = self.model.classes
        return np.array([0, *(classes.index(name) + 1 for name in evidence.classes)], label_type(classes))

    def _fill_cells(self, sample: Sample, evidence: Evidence, decomposition: Decomposition) -> Segmentation:
        """Give each cell's pixels to the class that has more than half of it."""
        weights = decomposition.weights.reshape(len(evidence.classes), -1)
        winners = np.vstack([np.full(len(evidence.cells), 0.5), weights]).argmax(axis=0)
        labels = self._labels(evidence)[winners][evidence.cells.raster]
        return Segmentation(self.model.classes, labels, (sample.width, sample.height))

    def _tidied(self, predicted: Segmentation, sample: Sample, frame: int) -> Segmentation:
        """Lay the user's paint on a prediction, and drop the pieces that are below the least size."""
        size = predicted.size if self.model.is_fine else _working_size(sample)
        painted = predicted.painted(paint_on(sample, frame), size)
        least_size = self.settings.least_size / painted.pixels_each
        kept = without_specks(painted.labels, least_size, painted.under_paint)
        mostly_dropped = 2 * np.count_nonzero(kept) < np.count_nonzero(painted.labels)
        return replace(painted, labels=kept, mostly_dropped=bool(mostly_dropped))

    def solve(
        self,
        sample: Sample,
        frame: int,
        evidence: Evidence,
        guide: np.ndarray | None,
        with_weights: bool = True,
        progress: Progress = QUIET,
        start: WarmStart | None = None,
    ) -> Heatmap:
        """Take the steps after the evidence. Outlines need no weights on cells, unless `with_weights`."""
        outlined = self.settings.outlined
        decomposition = self.decompose(evidence, progress, start) if with_weights or not outlined else None
        if sample.accepted:
            segmentation = own_segmentation(sample, self.model.classes)
        elif decomposition and not outlined:
            segmentation = self._tidied(self._fill_cells(sample, evidence, decomposition), sample, frame)
        else:
            segmentation = self._tidied(self.outline(sample, evidence, guide, progress), sample, frame)
        segmentation = segmentation.showing(self.classes)
        is_estimate = self.solver == "live" and not outlined and self.settings.method in ("lp", "round")
        return Heatmap(
            sample,
            frame,
            self.settings,
            segmentation,
            evidence,
            decomposition,
            self.model,
            is_estimate,
            self.quick,
        )

    def heatmap(
        self, sample: Sample, frame: int = 0, with_weights: bool = True, progress: Progress = QUIET
    ) -> Heatmap:
        """Take every step, for an image or a video's frame."""
        sample = self.model.adopted(sample)
        features = self.model.features(sample, frame, progress, with_words=self.settings.method == "spm")
        evidence = self.evidence(sample, features, progress)
        return self.solve(sample, frame, evidence, features.guide, with_weights, progress)

    def run(
        self,
        samples: Sequence[Sample],
        problems: list[Problem],
        progress: Progress = QUIET,
        with_weights: bool = True,
    ) -> Iterator[Heatmap]:
        """Yield the heatmap of each image and each sampled frame. Failures go to `problems`."""
        return each_picture(
            lambda sample, frame, own: self.heatmap(sample, frame, with_weights, own),
            samples,
            problems,
            progress,
            "Decomposing",
        )

    def without_pyramid(self) -> "HeatmapPlan":
        """Return the plan with LP-relax in the place of LP-SPM, which is too slow for many pictures."""
        if self.settings.method != "spm":
            return self
        return replace(self, settings=replace(self.settings, method="lp", outline=False))


def each_picture(
    make: Callable[[Sample, int, Progress], Result],
    samples: Sequence[Sample],
    problems: list[Problem],
    progress: Progress,
    title: str,
) -> Iterator[Result]:
    """Yield what is made of each image and each sampled frame. Failures go to `problems`."""

    def attempt(picture: tuple[Sample, int]) -> Result | Problem:
        sample, frame = picture
        try:
            return make(sample, frame, progress if len(pictures) == 1 else progress.silent())
        except Unreadable as error:
            return Problem(str(sample.path), error.cause)
        except UserError as error:
            return Problem(str(sample.path), str(error).rstrip("."))

    pictures = [(sample, frame) for sample in samples for frame in sampled_frames(sample)]
    for outcome in parallel_map(attempt, pictures, progress, title):
        if isinstance(outcome, Problem):
            problems.append(outcome)
        else:
            yield outcome


def variants(settings: HeatmapSettings) -> dict[str, HeatmapSettings]:
    """Return every method by title, with and without coverage. If that is off, the paper's is used."""
    settings = replace(settings, outline=False)
    coverage = settings.coverage or _PAPER_COVERAGE
    found = {methods.METHODS[method]: replace(settings, method=method) for method in ("voting", "mrf")}
    for method in ("lp", "round", "spm"):
        title = methods.METHODS[method]
        found[title] = replace(settings, method=method, coverage=0)
        found[f"{title}, {coverage:.0%}"] = replace(settings, method=method, coverage=coverage)
    return found
