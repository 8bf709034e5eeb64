"""Recognise the classes in pictures composed of 2 to 4 others (the decomposition paper's Table 1, Figure 4).

Each picture is decomposed into k candidate classes, its own among them, by the paper's linear SVMs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.cells import STANDARD_GRID, standard_grid
from tileviz.engine.decomposition.methods import cell_histograms, solve, vote
from tileviz.engine.decomposition.program import Program, SolverError
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.metrics import Scored, score
from tileviz.engine.learning.model import Model
from tileviz.engine.learning.one_vs_rest import OneVsRest
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.learning.word_classifiers import MeanScorer
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.settings import Recipe
from tileviz.engine.studies.compositions import Composition, draw_composition
from tileviz.engine.studies.report import Failure, Outcome
from tileviz.engine.studies.trial import Trial

#: The report has this section, and one for each number of objects.
BY_SCALE = "By the object's scale"
#: Each method's name, for scripts, and its title.
METHODS = {
    "bow": "Whole histogram, not told k",
    "bow-told": "Whole histogram, told k",
    "voting": "Cell voting",
    "mrf": "MRF by TRW-S",
    "lp": "LP, no coverage",
    "lp-covered": "LP, coverage 50%",
    "lp-sum": "The same, not normalised",
    "truth": "True parts",
}
#: What each method is, in a few words.
ABOUT = {
    "bow": "undivided, among all classes",
    "bow-told": "undivided, among the k candidates",
    "voting": "each cell takes its best class",
    "mrf": "whole cells, smoothed",
    "lp": "split by the linear program",
    "lp-covered": "the program must take half the cells",
    "lp-sum": "scored by the sum over its cells",
    "truth": "split where the parts were pasted",
}
#: This many pictures are composed for each number of objects.
PICTURES = 200
_MAX_OBJECTS = 4
_CANDIDATE_COUNTS = (2, 3, 4, 5, 10, 20)
_GAMMA = 0.2
_COVERAGE = 0.5

# Recognition by scale is measured for these methods, among this many candidates, and in these ranges of
# an object's share of the picture.
_SCALE_METHODS = ("bow-told", "lp-covered", "lp-sum")
_SCALE_CANDIDATES = 5
_SCALE_RANGES = ((0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9))

# A candidate that gets no cell scores below any that does, and a class that is no candidate lower still.
_SCORE_WITHOUT_CELLS = -500.0
_SCORE_OF_NON_CANDIDATE = -1000.0
#: A histogram that is shorter than this counts as empty.
_EMPTY_LENGTH = 1e-6


class _Row(NamedTuple):
    """A method with its number of candidates."""

    candidates: int
    method: str


class _ScoredPicture(NamedTuple):
    """A composed picture, and each row's score for every class that takes part in the study.

    A row whose solver failed on this picture has no scores, but a reason in `failures`.
    """

    composition: Composition
    scores: dict[_Row, np.ndarray]
    failures: dict[_Row, str]


def compare_composed(trial: Trial, progress: Progress) -> Iterator[Outcome | Failure]:
    """Test every method for each number of objects and of candidates, and then some by the object's scale."""
    model = learn_classes(trial.encoded, trial.train, trial.source, Recipe("svm"), progress).model
    members = _test_pictures_by_class(trial, model.classes)
    names = list(members)
    if len(names) < 3:
        raise UserError("Composing needs test pictures of at least three classes, with one class in each.")
    labels = np.array([model.classes.index(name) for name in names])
    random = np.random.default_rng(0)
    all_pictures = []
    most_objects = min(_MAX_OBJECTS, len(names) - 1)
    for objects in range(2, most_objects + 1):
        counts = sorted({min(count, len(names)) for count in _CANDIDATE_COUNTS if count >= objects})
        compositions = [draw_composition(list(members.values()), objects, random) for _ in range(PICTURES)]
        score_picture = partial(_score_picture, model, labels, counts, progress.silent())
        pictures = list(parallel_map(score_picture, compositions, progress, f"Composing {objects} objects"))
        yield from _by_candidates(trial, names, objects, pictures)
        all_pictures += pictures
    yield from _by_scale(all_pictures, min(_SCALE_CANDIDATES, len(names)))


def _test_pictures_by_class(trial: Trial, classes: Sequence[str]) -> dict[str, list[Sample]]:
    """Return, for each class that has any, the test pictures of that class alone."""
    by_class = {}
    for name in classes:
        members = [sample for sample in trial.test if sample.classes(trial.source) == (name,)]
        if members:
            by_class[name] = members
    return by_class


class _PictureScorer:
    """The SVMs' view of one composed picture. `labels` are the model's numbers for the study's classes."""

    def __init__(
        self, model: Model, labels: np.ndarray, composition: Composition, progress: Progress
    ) -> None:
        assert isinstance(model.classifier, OneVsRest) and isinstance(model.classifier.raw, MeanScorer)
        vocabulary = model.store.vocabulary
        codes = vocabulary.encode(composition.pixels(progress, model.store.ignored))
        self._progress = progress
        self._svms = model.classifier.raw.weights[labels]
        self._histograms = cell_histograms(codes, standard_grid(), len(vocabulary))
        self._cell_scores = model.classifier.scores(codes, standard_grid())[labels]

        column_centres = (np.arange(STANDARD_GRID) + 0.5) / STANDARD_GRID
        part_of_cell = np.tile(composition.part_at(column_centres), STANDARD_GRID)
        by_part = [self._classify_area(part_of_cell == part) for part in range(len(composition.parts))]
        self._by_best_part = np.max(by_part, axis=0)
        self.by_whole = self._classify_area(np.ones(len(part_of_cell), bool))

    def methods(self, candidates: np.ndarray) -> dict[str, Callable[[], np.ndarray]]:
        """Return, for each method that is told the candidates, a function that scores them."""
        uncovered = Program(self._cell_scores[candidates], standard_grid(), _GAMMA, coverage=0)

        @cache
        def covered_weights() -> np.ndarray:
            return solve(replace(uncovered, coverage=_COVERAGE), "live", self._progress)

        return {
            "bow-told": lambda: self.by_whole[candidates],
            "voting": lambda: self._classify(candidates, vote(uncovered)),
            "mrf": lambda: self._classify(candidates, solve(uncovered, "mrf", self._progress)),
            "lp": lambda: self._classify(candidates, solve(uncovered, "live", self._progress)),
            "lp-covered": lambda: self._classify(candidates, covered_weights()),
            "lp-sum": lambda: np.vecdot(covered_weights(), uncovered.scores - uncovered.scores.min()),
            "truth": lambda: self._by_best_part[candidates],
        }

    def _classify(self, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return each class's score by its SVM, on the normalised histogram of its own cells.

        `weights` is (classes, cells). This is how the paper classifies a decomposition.
        """
        histograms = weights @ self._histograms
        lengths = np.linalg.norm(histograms, axis=1)
        scores = np.vecdot(self._svms[classes], histograms) / lengths.clip(_EMPTY_LENGTH)
        return np.where(lengths > _EMPTY_LENGTH, scores, _SCORE_WITHOUT_CELLS)

    def _classify_area(self, inside: np.ndarray) -> np.ndarray:
        """Return every class's score for the same cells."""
        classes = np.arange(len(self._svms))
        return self._classify(classes, np.tile(inside.astype(float), (len(classes), 1)))


def _score_picture(
    model: Model, labels: np.ndarray, counts: Sequence[int], progress: Progress, composition: Composition
) -> _ScoredPicture:
    """Compose a picture, and score it by every method with each of these counts of candidates."""
    scorer = _PictureScorer(model, labels, composition, progress)
    picture = _ScoredPicture(composition, scores={}, failures={})
    for count in counts:
        candidates = composition.candidates(count)
        picture.scores[_Row(count, "bow")] = scorer.by_whole
        for method, score_candidates in scorer.methods(candidates).items():
            scores = np.full(len(labels), _SCORE_OF_NON_CANDIDATE)
            try:
                scores[candidates] = score_candidates()
            except SolverError as error:
                picture.failures[_Row(count, method)] = str(error)
            else:
                picture.scores[_Row(count, method)] = scores
    return picture


def _by_candidates(
    trial: Trial, names: Sequence[str], objects: int, pictures: Sequence[_ScoredPicture]
) -> Iterator[Outcome | Failure]:
    """Measure each row on pictures of one number of objects. `names` are the classes that take part."""
    columns = np.array([trial.classes.index(name) for name in names])
    truth = np.zeros((len(pictures), len(trial.classes)), bool)
    for number, picture in enumerate(pictures):
        truth[number, columns[picture.composition.own_classes]] = True
    failures = {row: reason for picture in pictures for row, reason in picture.failures.items()}
    for row, reason in failures.items():
        yield Failure(f"{METHODS[row.method]} ({objects} objects, k = {row.candidates})", reason)
    for row in pictures[0].scores:
        if row in failures:
            continue
        scores = np.full(truth.shape, _SCORE_OF_NON_CANDIDATE)
        scores[:, columns] = [picture.scores[row] for picture in pictures]
        scored = score(truth, scores)
        yield Outcome(
            name=f"{row.method}-{objects}-of-{row.candidates}",
            title=METHODS[row.method],
            section=f"{objects} objects",
            scored=replace(scored, values={metric: scored.values[metric] for metric in ("accuracy", "map")}),
            places={"candidates": row.candidates},
        )


def _by_scale(pictures: Sequence[_ScoredPicture], candidates: int) -> Iterator[Outcome]:
    """Measure how often an object of each scale scores above every candidate that is not in its picture."""
    upper_ends = [high for _, high in _SCALE_RANGES]
    for method in _SCALE_METHODS:
        row = _Row(candidates, method)
        if any(row in picture.failures for picture in pictures):
            continue  # Its failure has been reported already.
        recognised = defaultdict(list)
        for composition, scores, _ in pictures:
            candidate_scores = scores[row][composition.candidates(candidates)]
            own_scores, rival_scores = np.split(candidate_scores, [len(composition.parts)])
            for share, own_score in zip(composition.shares, own_scores, strict=True):
                scale_range = _SCALE_RANGES[np.searchsorted(upper_ends, share)]
                recognised[scale_range].append(own_score > rival_scores.max())
        for (low, high), hits in sorted(recognised.items()):
            yield Outcome(
                name=f"{method}-scale-{low:g}",
                title=METHODS[method],
                section=BY_SCALE,
                scored=Scored({"accuracy": 100 * float(np.mean(hits))}, np.empty(0), np.empty(0)),
                places={"scale": 100 * (low + high) / 2},
            )
