"""Classify by the object's histogram beside the background's (the decomposition paper's Tables 2 and 3).

Each picture is decomposed once, into the classes that the model suggests for it, and its object is all
that they take. With true boxes the object is all of those, so that no row is told a picture's classes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Query, decompose_picture
from tileviz.engine.analysis.heatmaps.learning import Model, learn_classes, learn_pyramid, truth_of
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.evaluation.machines import LinearMachine, PlainMachine
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.settings import HeatmapSettings
from tileviz.engine.studies.report import Outcome
from tileviz.engine.studies.trial import Trial, sparse_rows

SIMPLE, MAPPED, MAX_POOLED = "Plain histograms", "Pyramid and feature map", "Max-pooled LLC, pyramid"
WEAK_BOXES = 10


def pool_sides(
    codes: Codes, inside: np.ndarray | None, words: int, pyramid: bool, maximum: bool = False
) -> np.ndarray:
    """(sides, parts, words): the object and the background, each normalised, or with no `inside` the whole.

    `inside` is an image of the object's weight. The pyramid's parts are the frame, three bands and four
    quarters.
    """
    share = np.ones(len(codes)) if inside is None else inside.ravel()[codes.pixels(*inside.shape)]
    parts = [0, *([1 + codes.pixels(3, 1), 4 + codes.pixels(2, 2)] if pyramid else [])]
    sides = np.zeros((1 if inside is None else 2, (8 if pyramid else 1) * words))
    for side, weight in zip(sides, (share, 1 - share), strict=False):
        for part in parts:
            (np.maximum if maximum else np.add).at(
                side, part * words + codes.words.astype(np.intp), codes.mass * weight
            )
        side /= np.linalg.norm(side, 2 if maximum or not pyramid else 1) or 1
    return sides


def _finders(
    trial: Trial, model: Model, variants: dict[str, tuple[str, HeatmapSettings]], progress: Progress
) -> Iterator[tuple[str, str, Callable[[Sample], np.ndarray | None]]]:
    """Each way to say where a picture's object is, with its name and title."""
    yield "bow", "Whole histogram", lambda sample: None
    yield "boxes", "True boxes", lambda sample: truth_of(sample, "boxes", trial.classes).covered
    store, samples = trial.encoded.store, trial.train + trial.test
    suggested = dict(
        zip(
            samples,
            parallel_map(lambda s: model.suggest(store.codes(s)), samples, progress, "Suggesting classes"),
            strict=True,
        )
    )
    for name, (title, settings) in variants.items():
        pyramid = learn_pyramid(model, progress) if settings.method == "spm" else None

        def find(
            sample: Sample, settings: HeatmapSettings = settings, pyramid: np.ndarray | None = pyramid
        ) -> np.ndarray:
            query = Query(store.codes(sample), suggested[sample], present=True)
            heatmap = decompose_picture(model, query, settings, pyramid, "live", progress.silent())
            return heatmap.weights.sum(axis=0).clip(0, 1)[heatmap.cells.raster].astype(np.float32)

        yield name, title, find


def compare_objects(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    """The study "weak" is Section 4.4: `WEAK_BOXES` boxes a class, max-pooled LLC, and also γ = 0."""
    weak, settings = trial.inputs.evaluation.study == "weak", trial.inputs.heatmap
    recipe = replace(settings.recipe, boxes=WEAK_BOXES) if weak else settings.recipe
    model = learn_classes(trial.encoded, trial.train, "boxes", recipe, progress.part())
    methods = ("lp", "spm") if weak else ("voting", "mrf", "round", "lp", "spm")
    variants = {f"{name}-decomposed": (METHODS[name], replace(settings, method=name)) for name in methods}
    if weak:
        variants["lp-unsmoothed"] = "LP-relax, γ = 0", replace(settings, method="lp", gamma=0)
    forms = (
        [("", MAX_POOLED, PlainMachine, True, True)]
        if weak
        else [("", SIMPLE, PlainMachine, False, False), ("-mapped", MAPPED, LinearMachine, True, False)]
    )
    store, samples, truth = trial.encoded.store, trial.train + trial.test, trial.truth(trial.train)

    def pooled(insides: dict[Sample, np.ndarray | None], form: list[bool], sample: Sample) -> np.ndarray:
        return pool_sides(store.codes(sample), insides[sample], len(store.vocabulary), *form)

    for name, title, find in _finders(trial, model, variants, progress):
        found = dict(
            zip(samples, parallel_map(find, samples, progress, f"Decomposing: {title}"), strict=True)
        )
        for suffix, section, machine, *form in forms:
            counts = sparse_rows(partial(pooled, found, form), samples, f"Testing: {title}", progress)
            yield Outcome(name + suffix, title, section, trial.scored(machine(truth).embed(counts, progress)))
