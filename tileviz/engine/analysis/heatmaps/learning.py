"""Learn what a dataset's classes look like."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.truths import lesson_of_labels, lesson_of_places, truth_of
from tileviz.engine.dataset.classes import MAX_CLASSES, classes_to_compare
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.painting import with_painted_frames
from tileviz.engine.dataset.splits import folds, stratified
from tileviz.engine.decomposition.calibration import Calibration, fit_cuts
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.competing import STROKES_SHARE, has_tokens, tokens_of, train_competing
from tileviz.engine.decomposition.examples import TRUTH_SIDE, GridTruth, Truth
from tileviz.engine.decomposition.pyramid import BANDS, QUARTERS, WHOLE_OBJECT
from tileviz.engine.decomposition.stand_ins import stand_in_tokens
from tileviz.engine.decomposition.training import (
    FOLDS,
    Classifier,
    evidence,
    make_learner,
    train,
    train_weakly,
)
from tileviz.engine.decomposition.word_classifiers import MeanScorer, SumScorer, Svm
from tileviz.engine.errors import UserError
from tileviz.engine.features.copies.groups import regrouped
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.store import CodeStore
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import Recipe

#: Classifiers learn from at most this many samples, with classes taking turns.
MAX_EXAMPLES = 1000
_MOST_SUGGESTED = 3
_CALIBRATION_PICTURES = 200


class Round(NamedTuple):
    """A classifier and, unless its classes compete, the truth that it learned from, by example."""

    classifier: Classifier
    truths: dict[int, Truth]


@dataclass(frozen=True, eq=False)
class Model:
    """Classifiers for `classes`, learned from the `source` labels of `examples`.

    Weak learning has many `rounds`, and other learning has one. The last is in use.
    """

    classes: tuple[str, ...]
    rounds: tuple[Round, ...]
    source: LabelSource
    recipe: Recipe
    examples: tuple[Sample, ...]
    store: CodeStore
    provisional: bool
    #: The fold of each example, in which it is left out to measure the model. Near-copies share one.
    folds: list[int]

    @property
    def classifier(self) -> Classifier:
        return self.rounds[-1].classifier

    def at_round(self, number: int) -> "Model":
        return replace(self, rounds=self.rounds[: number + 1])

    def has_seen(self, sample: Sample, frame: int) -> bool:
        """Say whether it learned from this image, or from a stretch of this video that holds the frame."""
        return any(example.path == sample.path and frame in range(*example.span) for example in self.examples)

    def own_classes(self, sample: Sample) -> tuple[str, ...]:
        return own_classes(sample, self.classes)

    def suggest(self, codes: Codes) -> tuple[str, ...]:
        """Return the likeliest class, then up to two more that score above zero."""
        strengths = evidence(self.classifier.grid_scores(codes), self.source == "boxes")
        first, *runners_up = np.argsort(-strengths)[:_MOST_SUGGESTED]
        labels = [first, *(label for label in runners_up if strengths[label] > 0)]
        return tuple(self.classes[label] for label in labels)


def own_classes(sample: Sample, classes: Sequence[str]) -> tuple[str, ...]:
    """Return those of `classes` that a sample is labelled with, as a whole or in some place.

    A recording's events do not count, since they are absent from most of its frames.
    """
    own = {*sample.labels, *sample.classes("boxes")}
    return tuple(name for name in classes if name in own)


def learnable(samples: Sequence[Sample], source: LabelSource) -> tuple[list[Sample], list[str]]:
    """Return the samples to learn from, and their classes. Raise `UserError` if nothing can be learned.

    With places, a picture that has none is left out: it may just be waiting for its turn. Painted
    pictures and frames come first, so that no limit passes over them.
    """
    placed = [sample for sample in with_painted_frames(samples) if sample.has_places and source == "boxes"]
    chosen = sorted(stratified(placed or samples), key=lambda sample: not sample.paint)[:MAX_EXAMPLES]
    if source == "boxes" and not placed and any(sample.labels for sample in chosen):
        raise UserError(
            "No training picture has a box or an outline. Learn from the picture labels, or from a split "
            "that has some, as with --split all."
        )
    if not placed:
        return chosen, classes_to_compare(chosen, source)
    classes = sorted({name for sample in chosen for name in sample.classes("boxes")}, key=str.casefold)
    if not classes:
        raise UserError("The training pictures hold no class, only background.")
    if len(classes) > MAX_CLASSES:
        raise UserError(f"The dataset has more than {MAX_CLASSES} classes, which is the limit.")
    return chosen, classes


def learn_classes(
    encoded: Encoded,
    samples: Sequence[Sample],
    source: LabelSource,
    recipe: Recipe,
    progress: Progress = QUIET,
) -> Model:
    """Learn a classifier for each class. Each round of weak learning goes out as a partial result."""
    chosen, classes = learnable(_ready(encoded, samples, source), source)
    read = partial(encoded.store.codes, progress=progress.silent())
    pictures = list(parallel_map(read, chosen, progress, "Reading features"))
    # A provisional model must come quickly, so it does not wait for near-copies to be found.
    grouped = chosen if encoded.provisional else regrouped(chosen, progress, ignored=encoded.store.ignored)
    fold_of = folds(grouped, FOLDS)
    model = Model(
        tuple(classes), (), source, recipe, tuple(chosen), encoded.store, encoded.provisional, fold_of
    )
    if recipe.classifier == "logistic" and (has_tokens(pictures[0]) or _is_taught_by_strokes(model)):
        return _learn_competing(model, pictures, progress)

    truths = _truths(model, progress)
    learner = make_learner(recipe.classifier, pictures, len(encoded.store.vocabulary), progress)
    if recipe.boxes is None:
        classifier = train(learner, truths, model.folds, len(classes), progress)
        return _with_round(model, classifier, dict(enumerate(truths)))

    given = _few_boxes(truths, recipe.boxes) if source == "boxes" else {}
    labels = [list(truth.images) for truth in truths]
    for classifier, guessed in train_weakly(learner, labels, given, len(classes), progress):
        model = _with_round(model, classifier, guessed)
        progress.partial(model)
    return model


def _ready(encoded: Encoded, samples: Sequence[Sample], source: LabelSource) -> list[Sample]:
    """Return the samples whose codes are there, and the painted ones, which are worth waiting for."""
    if source == "pictures":
        return [sample for sample in samples if sample.id in encoded.ready]
    painted = {str(sample.path) for sample in samples if sample.paint}
    for path, cause in encoded.problems:
        if path in painted:
            raise UserError(f"Cannot read the painted picture {path}: {cause}. Restore it, or remove it.")
    return [sample for sample in with_painted_frames(samples) if sample.id in encoded.ready or sample.paint]


def _is_taught_by_strokes(model: Model) -> bool:
    """Say whether the places are paint, or label images that are mostly unknown, with no plain box."""
    if model.source != "boxes" or model.recipe.boxes is not None:
        return False
    if any(box.shape is None for sample in model.examples for box in sample.boxes):
        return False
    return any(sample.paint or _has_sparse_label_image(sample) for sample in model.examples)


def _has_sparse_label_image(sample: Sample) -> bool:
    known = [sum(region.pixels for region in image.regions) for image in sample.label_images]
    return any(pixels < STROKES_SHARE * sample.width * sample.height for pixels in known)


def _truths(model: Model, progress: Progress) -> list[Truth]:
    read = partial(truth_of, source=model.source, classes=model.classes)
    return list(parallel_map(read, model.examples, progress, "Reading labels"))


def _learn_competing(model: Model, pictures: Sequence[Codes], progress: Progress) -> Model:
    """Learn classes that compete. Only weak learning keeps its earlier rounds, and posts each."""
    boxes = model.recipe.boxes
    placed: Collection[int] = ()
    if model.source == "boxes" and boxes is None:
        placed = range(len(pictures))
    elif model.source == "boxes" and boxes:
        placed = _few_boxes(_truths(model, progress), boxes)
    vocabulary = model.store.vocabulary
    words = vocabulary.centres if has_tokens(pictures[0]) else None
    describe = partial(stand_in_tokens, vocabulary.centres) if words is None else tokens_of
    lessons = []
    for picture, sample in enumerate(progress.track("Reading labels", model.examples)):
        tokens = describe(pictures[picture])
        if picture in placed:
            lessons.append(lesson_of_places(sample, model.classes, tokens))
        else:
            lessons.append(lesson_of_labels(sample, model.source, model.classes, tokens))
    if not any(lesson.known.any() for lesson in lessons):
        raise UserError("Every pixel of the training pictures is marked as unknown.")

    for classifier in train_competing(lessons, model.folds, len(model.classes), progress, words, describe):
        earlier = () if boxes is None else model.rounds
        model = replace(model, rounds=(*earlier, Round(classifier, {})))
        if boxes is not None:
            progress.partial(model)
    return model


def _with_round(model: Model, classifier: Classifier, truths: dict[int, Truth]) -> Model:
    if model.recipe.raw and isinstance(classifier.raw, MeanScorer):
        uncalibrated = Calibration(np.zeros(len(model.classes)))
        classifier = Classifier(SumScorer(classifier.raw.weights), uncalibrated)
    return replace(model, rounds=(*model.rounds, Round(classifier, truths)))


def _few_boxes(truths: Sequence[Truth], boxes: int) -> dict[int, Truth]:
    """Take whole pictures, in order, while they bring a class that still has fewer than `boxes` boxes."""
    taken: Counter[int] = Counter()
    given = {}
    for picture, truth in enumerate(truths):
        if any(taken[label] < boxes for label in truth.images):
            given[picture] = truth
            taken.update(label for label, _ in truth.objects)
    return given


def learn_pyramid(model: Model, progress: Progress = QUIET) -> np.ndarray:
    """Learn the SVM weights that LP-SPM needs, (classes, 8, words), from the truth of the model's round."""
    examples = progress.track("Reading features", model.examples)
    svm = Svm([model.store.codes(sample, progress) for sample in examples], len(model.store.vocabulary))
    truths = model.rounds[-1].truths or _truths_for_pyramid(model, progress)
    pyramid = svm.fit_pyramid(truths, len(model.classes), progress)
    if model.recipe.raw:
        return pyramid

    pictures = list(truths)[:_CALIBRATION_PICTURES]
    word_weights = spread_evenly(pyramid)
    raw = np.array([svm.grid_scores(word_weights, picture) for picture in pictures])
    truth = GridTruth.of([truths[picture] for picture in pictures], len(model.classes))
    calibration = fit_cuts(raw, truth, shared=False)
    pyramid[:, WHOLE_OBJECT] -= calibration.cuts[:, None]
    return pyramid / calibration.scale


def _truths_for_pyramid(model: Model, progress: Progress) -> dict[int, Truth]:
    """Return the truth that competing classes were given, or after weak learning what they make of it."""
    if model.recipe.boxes is None:
        return dict(enumerate(_truths(model, progress)))
    truths = {}
    for picture, sample in enumerate(progress.track("Reading features", model.examples)):
        labels = [model.classes.index(name) for name in model.own_classes(sample)]
        scores = model.classifier.scores(
            model.store.codes(sample), grid(TRUTH_SIDE, TRUTH_SIDE), True, labels
        )
        winners = (scores > 0) & (scores == scores.max(axis=0))
        images = winners.reshape(-1, TRUTH_SIDE, TRUTH_SIDE).astype(np.float32)
        truths[picture] = Truth([(label, images[label]) for label in labels])
    return truths


def spread_evenly(pyramid: np.ndarray) -> np.ndarray:
    """Return a word's weight for each class if the word were spread evenly over the sub-regions."""
    return pyramid[:, BANDS].mean(axis=1) + pyramid[:, QUARTERS].mean(axis=1) + pyramid[:, WHOLE_OBJECT]
