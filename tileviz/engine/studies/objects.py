"""Classify by the object's histogram beside the background's (the decomposition paper's Tables 2 and 3).

Each picture is decomposed once, into the classes that the model suggests for it, and its object is all
that they take. With true boxes or outlines the object is all of those, so that no row is told a picture's
classes. Pixels whose truth is unknown are then neither object nor background.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.find import plan_for
from tileviz.engine.analysis.tilings.pooler import sparse_rows
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample, places_noun
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.decomposition.program import SolverError
from tileviz.engine.evaluation.machines import LinearMachine, PlainMachine
from tileviz.engine.features.feature_map import FeatureMap
from tileviz.engine.learning.ground_truth import TRUTH_SIZE, GroundTruth
from tileviz.engine.learning.training import Training, learn_classes
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.settings import HeatmapSettings, Recipe
from tileviz.engine.studies.report import Failure, Outcome
from tileviz.engine.studies.trial import Trial

# The report's sections.
SIMPLE = "Plain histograms"
MAPPED = "Pyramid and feature map"
MAX_POOLED = "Max-pooled LLC, pyramid"
#: Weak learning is given this many boxes of each class.
WEAK_BOXES = 10
#: What each row is, in a few words.
ABOUT = {
    "bow": "object and background mixed",
    "boxes": "split by the true places",
    "voting-decomposed": "each cell takes its best class",
    "mrf-decomposed": "whole cells, smoothed",
    "round-decomposed": "the program's weights, rounded",
    "lp-decomposed": "split by the linear program",
    "spm-decomposed": "the program, aware of layout",
    "lp-unsmoothed": "the program without smoothing",
}


class _Sides(NamedTuple):
    """Images of how far each pixel is the object and how far it is the background, from 0 to 1."""

    object: np.ndarray
    background: np.ndarray


#: The sides of each sample, or None to leave the picture whole.
_Objects = dict[Sample, _Sides | None]


class _Representation(NamedTuple):
    """A way to turn a picture and its object into a vector, and the SVM that classifies such vectors.

    It has a `section` of the report, and adds `suffix` to the names of its rows. `levels` are the (rows,
    columns) of the grids that words are pooled in. `pool` gathers a word's weights in one part of a grid,
    as their sum or their maximum. The object and the background each get length 1 in the L1 or L2 `norm`.
    """

    section: str
    suffix: str
    machine: type[LinearMachine]
    levels: tuple[tuple[int, int], ...]
    pool: np.ufunc
    norm: int


_WHOLE_FRAME = ((1, 1),)
_PYRAMID = ((1, 1), (3, 1), (2, 2))
_SIMPLE = _Representation(SIMPLE, "", PlainMachine, _WHOLE_FRAME, pool=np.add, norm=2)
_MAPPED = _Representation(MAPPED, "-mapped", LinearMachine, _PYRAMID, pool=np.add, norm=1)
_MAX_POOLED = _Representation(MAX_POOLED, "", PlainMachine, _PYRAMID, pool=np.maximum, norm=2)


class _Decomposer(NamedTuple):
    """A way to decompose pictures, with the name and the title of its row."""

    name: str
    title: str
    settings: HeatmapSettings


def compare_objects(trial: Trial, progress: Progress) -> Iterator[Outcome | Failure]:
    """Test every method of decomposing, with classes learned from all the training boxes."""
    settings = trial.inputs.heatmap
    training = learn_classes(
        trial.encoded, trial.train, "boxes", _as_in_paper(settings.recipe), progress.part()
    )
    decomposers = [_decomposer(method, settings) for method in ("voting", "mrf", "round", "lp", "spm")]
    yield from _compare(trial, training, decomposers, [_SIMPLE, _MAPPED], progress)


def compare_objects_weakly(trial: Trial, progress: Progress) -> Iterator[Outcome | Failure]:
    """Test the linear programs with classes learned from `WEAK_BOXES` boxes each, as in Section 4.4."""
    settings = trial.inputs.heatmap
    recipe = replace(_as_in_paper(settings.recipe), boxes=WEAK_BOXES)
    training = learn_classes(trial.encoded, trial.train, "boxes", recipe, progress.part())
    decomposers = [
        _decomposer("lp", settings),
        _decomposer("spm", settings),
        _Decomposer("lp-unsmoothed", "LP-relax, γ = 0", replace(settings, method="lp", gamma=0)),
    ]
    yield from _compare(trial, training, decomposers, [_MAX_POOLED], progress)


def _as_in_paper(recipe: Recipe) -> Recipe:
    """Return the recipe with each class learned alone, since these studies repeat the paper's protocol."""
    classifier = "independent" if recipe.classifier == "logistic" else recipe.classifier
    return replace(recipe, classifier=classifier, scale="coarse")


def _decomposer(method: str, settings: HeatmapSettings) -> _Decomposer:
    return _Decomposer(f"{method}-decomposed", METHODS[method], replace(settings, method=method))


def _compare(
    trial: Trial,
    training: Training,
    decomposers: Sequence[_Decomposer],
    representations: Sequence[_Representation],
    progress: Progress,
) -> Iterator[Outcome | Failure]:
    """Test the whole picture, the true boxes and then each decomposer, in every representation."""

    def tested(name: str, title: str, objects: _Objects) -> Iterator[Outcome]:
        for representation in representations:
            scores = _test_scores(trial, objects, representation, f"Testing: {title}", progress)
            yield Outcome(name + representation.suffix, title, representation.section, trial.scored(scores))

    def true_sides(sample: Sample) -> _Sides:
        if not sample.has_places:  # The study takes such a picture to hold none of the classes.
            return _Sides(np.zeros(TRUTH_SIZE), np.ones(TRUTH_SIZE))
        truth = GroundTruth.of_places(sample, trial.classes)
        return _Sides(truth.covered, truth.background)

    def suggest(sample: Sample) -> tuple[str, ...]:
        return training.model.suggest(trial.encoded.store.codes(sample))

    yield from tested("bow", "Whole histogram", dict.fromkeys(trial.samples))
    places = places_noun(trial.samples)
    yield from tested(
        "boxes", f"True {places}", _find_objects(trial, true_sides, f"Reading {places}", progress)
    )

    suggestions = parallel_map(suggest, trial.samples, progress, "Suggesting classes")
    suggested = dict(zip(trial.samples, suggestions, strict=True))
    for decomposer in decomposers:
        try:
            objects = _decomposed_objects(trial, training, suggested, decomposer, progress)
        except SolverError as error:
            yield Failure(decomposer.title, str(error))
        else:
            yield from tested(decomposer.name, decomposer.title, objects)


def _decomposed_objects(
    trial: Trial,
    training: Training,
    suggested: dict[Sample, tuple[str, ...]],
    decomposer: _Decomposer,
    progress: Progress,
) -> _Objects:
    """Decompose each picture into its `suggested` classes, and return all that those take as its object."""
    plan = plan_for(training, decomposer.settings, "live", progress)
    settings = plan.settings

    def object_of(sample: Sample) -> _Sides:
        codes = trial.encoded.store.codes(sample)
        evidence = plan.model.evidence(
            FeatureMap(codes), settings.cells, suggested[sample], True, settings.centre
        )
        taken = plan.decompose(evidence, progress.silent()).weights.sum(axis=0).clip(0, 1)
        image = taken.ravel()[evidence.cells.raster].astype(np.float32)
        return _Sides(image, 1 - image)

    return _find_objects(trial, object_of, f"Decomposing: {decomposer.title}", progress)


def _find_objects(trial: Trial, find: Callable[[Sample], _Sides], stage: str, progress: Progress) -> _Objects:
    return dict(zip(trial.samples, parallel_map(find, trial.samples, progress, stage), strict=True))


def _test_scores(
    trial: Trial, objects: _Objects, representation: _Representation, stage: str, progress: Progress
) -> np.ndarray:
    """Learn from the training samples' vectors, and return the scores, (test samples, classes)."""
    store = trial.encoded.store

    def vector(sample: Sample) -> np.ndarray:
        return _vector(store.codes(sample), objects[sample], len(store.vocabulary), representation)

    machine = representation.machine(trial.truth(trial.train), trial.folds)
    vectors = parallel_map(vector, trial.samples, progress, stage)
    embedding = machine.embed(sparse_rows(vectors), progress)
    return machine.scores(embedding, progress)


def _vector(codes: Codes, sides: _Sides | None, words: int, representation: _Representation) -> np.ndarray:
    """Return the object's histograms and then the background's, or with no object the whole picture's."""
    if sides is None:
        return _pooled(codes, np.ones(len(codes)), words, representation)
    pixels = codes.pixels(*sides.object.shape)
    return np.concatenate([_pooled(codes, side.ravel()[pixels], words, representation) for side in sides])


def _pooled(codes: Codes, weights: np.ndarray, words: int, representation: _Representation) -> np.ndarray:
    """Return the histograms of every part of every level, end to end, with each point weighted."""
    levels = []
    for rows, columns in representation.levels:
        histograms = np.zeros(rows * columns * words)
        bins = codes.pixels(rows, columns) * words + codes.words
        representation.pool.at(histograms, bins, codes.mass * weights)
        levels.append(histograms)
    vector = np.concatenate(levels)
    return vector / (np.linalg.norm(vector, representation.norm) or 1)
