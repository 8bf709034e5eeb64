"""Learn what a dataset's classes look like: choose the examples and the classifier, and fit it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from statistics import mode

import numpy as np

from tileviz.engine.dataset.classes import MAX_CLASSES, classes_to_compare
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.coverage import Size
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.painting import with_painted_frames
from tileviz.engine.dataset.splits import folds, stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.copies.groups import regrouped
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.store import CodeStore
from tileviz.engine.learning.adopting import levels_of
from tileviz.engine.learning.calibration import Calibration
from tileviz.engine.learning.example_cache import ExampleCache, cache_for
from tileviz.engine.learning.ground_truth import STROKES_SHARE, TRUTH_SIZE, GroundTruth
from tileviz.engine.learning.learner import FOLDS, Fit
from tileviz.engine.learning.model import Classifier, Model
from tileviz.engine.learning.model_selection import (
    Example,
    ScaleChoice,
    choose_by_shape,
    choose_scale,
    has_small_boxes,
)
from tileviz.engine.learning.multinomial import descriptors, train_multinomial
from tileviz.engine.learning.one_vs_rest import OneVsRest, make_learner, train, train_weakly
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.pixel_samples import MOST_PICTURES, PixelSample, sample_pixels
from tileviz.engine.learning.pixel_training import preview_on_pixels, train_on_pixels
from tileviz.engine.learning.word_classifiers import MeanScorer, SumScorer
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import Recipe
from tileviz.engine.wording import listed

#: Classifiers learn from at most this many samples, with classes taking turns.
MAX_EXAMPLES = 1000
#: With more examples than the first of these, a preview of fine evidence learns from the second.
_MANY_EXAMPLES = 12
_PREVIEW_EXAMPLES = 4


@dataclass(frozen=True, eq=False)
class Training:
    """One run of learning: its examples, and the fits that they gave.

    Weak learning has a fit for each round, and other learning has one. The last gives the `model`.
    An example is left out with its fold to measure the model, and near-copies share a fold.
    """

    classes: tuple[str, ...]
    source: LabelSource
    recipe: Recipe
    examples: tuple[Sample, ...]
    folds: Sequence[int]
    store: CodeStore
    provisional: bool
    fits: tuple[Fit, ...] = ()
    #: Why the evidence is fine or coarse, where the labels were left to say.
    choice: ScaleChoice | None = None
    #: The labelled pictures that fine evidence left out, since they have other channels than most.
    left_out: tuple[Sample, ...] = ()

    @cached_property
    def model(self) -> Model:
        return Model(
            self.classes,
            self.fits[-1].classifier,
            self.store,
            self.source,
            self.recipe,
            learned_from=frozenset((example.origin, range(*example.span)) for example in self.examples),
            round=None if self.recipe.boxes is None else len(self.fits) - 1,
            provisional=self.provisional,
            levels=levels_of(self.examples),
            longest_side=max(max(example.width, example.height) for example in self.examples),
        )

    @property
    def left_out_note(self) -> str | None:
        """The sentence that names the labelled pictures which were not learned from, if there are any."""
        if not self.left_out:
            return None
        names = listed(list(dict.fromkeys(sample.path.name for sample in self.left_out)))
        return f"Nothing was learned from {names}, since most labelled pictures have other channels or depth."

    def at_round(self, number: int) -> "Training":
        return replace(self, fits=self.fits[: number + 1])

    def labels_of(self, sample: Sample) -> list[int]:
        """Return the numbers of the classes that an example holds."""
        names = sample.labels if self.source == "pictures" else sample.classes("boxes")
        return [self.classes.index(name) for name in names if name in self.classes]

    def truth_of(self, sample: Sample, size: Size = TRUTH_SIZE, placed: bool = True) -> GroundTruth:
        """Return an example's truth. Unless it is `placed`, that says only which classes it holds."""
        if placed and self.source == "boxes":
            return GroundTruth.of_places(sample, self.classes, size, keep_objects=size == TRUTH_SIZE)
        return GroundTruth.of_labels(self.labels_of(sample), size)

    def truths(self, progress: Progress) -> list[GroundTruth]:
        return list(parallel_map(self.truth_of, self.examples, progress, "Reading labels"))


def learnable(samples: Sequence[Sample], source: LabelSource) -> tuple[list[Sample], list[str]]:
    """Return the samples to learn from, and their classes. Raise `UserError` if nothing can be learned.

    With places, a picture that has none is left out: it may just be waiting for its turn. Painted
    pictures and frames come first, so that no limit passes over them.
    """
    placed = [sample for sample in with_painted_frames(samples) if sample.has_places and source == "boxes"]
    chosen = sorted(stratified(placed or samples), key=lambda sample: not sample.is_taught)[:MAX_EXAMPLES]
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
    preview: bool = False,
) -> Training:
    """Learn the samples' classes. Each round of weak learning goes out as a partial result.

    With `preview`, so does a provisional model, if there are so many examples that the last takes a while.
    """
    chosen, classes = learnable(_ready(encoded, samples, source), source)
    store = encoded.store
    cache = cache_for(encoded)
    pictures = cache.codes(chosen, progress)
    # A provisional model must come quickly, so it does not wait for near-copies to be found.
    grouped = chosen if encoded.provisional else regrouped(chosen, progress, ignored=store.ignored)
    training = Training(
        tuple(classes), source, recipe, tuple(chosen), folds(grouped, FOLDS), store, encoded.provisional
    )

    preview = preview and len(chosen) > _MANY_EXAMPLES
    if preview and (sooner := _fine_preview(training, progress)):
        progress.partial(sooner)
        preview = False
    if _must_be_fine(training):
        return _with_fine_evidence(training, _pixel_samples(training, progress), progress)
    compete = recipe.classifier == "logistic" and (pictures[0].has_tokens or _is_taught_by_strokes(training))
    fit_all = partial(_fit_together, cache) if compete else _fit_each_alone
    for fit in fit_all(training, pictures, progress):
        if recipe.boxes is None:
            training = replace(training, fits=(fit,))
        else:
            training = replace(training, fits=(*training.fits, fit))
            progress.partial(training)
    if not _has_a_choice(training):
        return training
    if preview:
        progress.partial(replace(training, provisional=True))
    return _at_the_better_scale(training, pictures, progress)


def _fine_preview(training: Training, progress: Progress) -> Training | None:
    """Return a quick fit to a few examples, if they hold every class and the evidence seems to be fine."""
    examples = training.examples[:_PREVIEW_EXAMPLES]
    if {name for example in examples for name in example.classes("boxes")} != set(training.classes):
        return None
    if not (_must_be_fine(training) or (_has_a_choice(training) and choose_by_shape(examples).fine)):
        return None
    few = replace(training, examples=examples, folds=training.folds[:_PREVIEW_EXAMPLES], provisional=True)
    pixels = list(_pixel_samples(few, progress).values())
    classifier = preview_on_pixels(pixels, few.classes, _usual_channels(few), progress)
    return replace(few, fits=(Fit(classifier),))


def _must_be_fine(training: Training) -> bool:
    """Say whether fine evidence was asked for, and has places to learn from."""
    return training.recipe.scale == "fine" and training.source == "boxes"


def _has_a_choice(training: Training) -> bool:
    """Say whether fine evidence is worth trying. It needs still pictures, and exact labels or small boxes."""
    recipe = training.recipe
    is_usual = recipe.classifier == "logistic" and recipe.boxes is None
    if recipe.scale != "auto" or not is_usual or training.source != "boxes":
        return False
    if any(sample.frames for sample in training.examples):
        return False
    boxed = [sample for sample in training.examples if sample.has_plain_boxes]
    return not boxed or has_small_boxes(boxed)


def _at_the_better_scale(training: Training, pictures: Sequence[Codes], progress: Progress) -> Training:
    """Return the training as it is, with its coarse evidence, or else with fine evidence in its place."""
    pixels = _pixel_samples(training, progress)
    examples = [
        Example(training.examples[number], own, pictures[number], training.folds[number])
        for number, own in pixels.items()
    ]
    fine_without = partial(_pixels_without_fold, training, pixels, progress=progress, trial=True)
    coarse_without = partial(_coarse_without_fold, training, pictures, progress=progress)
    choice = choose_scale(examples, training.classes, fine_without, coarse_without)
    return replace(
        _with_fine_evidence(training, pixels, progress) if choice.fine else training, choice=choice
    )


def _coarse_without_fold(
    training: Training, pictures: Sequence[Codes], fold: int, progress: Progress
) -> Classifier | PixelClassifier:
    """Return the classifier that has not seen a fold. A fit to only a few pictures has none ready."""
    if without_fold := training.fits[-1].without_fold:
        return without_fold(fold, progress)
    others = [own != fold for own in training.folds]
    examples, their_folds = tuple(compress(training.examples, others)), list(compress(training.folds, others))
    part = replace(training, examples=examples, folds=their_folds)
    return next(_fit_each_alone(part, list(compress(pictures, others)), progress)).classifier


def _usual_channels(training: Training) -> int:
    """Return the commonest number of stored channels. Fine evidence can read only one such number."""
    return mode(len(example.channels) for example in training.examples)


def _pixel_samples(training: Training, progress: Progress) -> dict[int, PixelSample]:
    """Return pixels of the first examples that have the usual channels, by their numbers."""
    channels = _usual_channels(training)
    alike = {number: each for number, each in enumerate(training.examples) if len(each.channels) == channels}
    numbers = list(alike)[:MOST_PICTURES]
    samples = parallel_map(
        lambda number: sample_pixels(alike[number], training.store.ignored),
        numbers,
        progress,
        "Filtering the pictures",
    )
    return dict(zip(numbers, samples, strict=True))


def _pixels_without_fold(
    training: Training,
    pixels: dict[int, PixelSample],
    fold: int | None,
    progress: Progress,
    trial: bool = False,
) -> PixelClassifier:
    others = [own for number, own in pixels.items() if training.folds[number] != fold]
    return train_on_pixels(others, training.classes, _usual_channels(training), progress, trial)


def _with_fine_evidence(training: Training, pixels: dict[int, PixelSample], progress: Progress) -> Training:
    progress.update("Learning the classes")
    without_fold = partial(_pixels_without_fold, training, pixels)
    channels = _usual_channels(training)
    is_read = [len(example.channels) == channels for example in training.examples]
    return replace(
        training,
        fits=(Fit(without_fold(None, progress), without_fold),),
        examples=tuple(compress(training.examples, is_read)),
        folds=list(compress(training.folds, is_read)),
        left_out=tuple(compress(training.examples, np.logical_not(is_read))),
    )


def _ready(encoded: Encoded, samples: Sequence[Sample], source: LabelSource) -> list[Sample]:
    """Return the samples whose codes are there, and the painted ones, which are worth waiting for."""
    if source == "pictures":
        return [sample for sample in samples if sample.id in encoded.ready]
    painted = {str(sample.path) for sample in samples if sample.is_taught}
    for path, cause in encoded.problems:
        if path in painted:
            raise UserError(f"Cannot read the painted picture {path}: {cause}. Restore it, or remove it.")
    return [
        sample for sample in with_painted_frames(samples) if sample.id in encoded.ready or sample.is_taught
    ]


def _is_taught_by_strokes(training: Training) -> bool:
    """Say whether the places are paint, or label images that are mostly unknown, with no plain box."""
    if training.source != "boxes" or training.recipe.boxes is not None:
        return False
    if any(sample.has_plain_boxes for sample in training.examples):
        return False
    return any(sample.is_taught or has_sparse_label_image(sample) for sample in training.examples)


def has_sparse_label_image(sample: Sample) -> bool:
    """Say whether a label image is mostly unknown, as one of strokes is."""
    known = [sum(region.pixels for region in image.regions) for image in sample.label_images]
    return any(pixels < STROKES_SHARE * sample.width * sample.height for pixels in known)


def _fit_together(
    cache: ExampleCache, training: Training, pictures: Sequence[Codes], progress: Progress
) -> Iterator[Fit]:
    boxes = training.recipe.boxes
    placed: Collection[int] = range(len(pictures)) if boxes is None else ()
    if training.source == "boxes" and boxes:
        placed = _few_boxes(training.truths(progress), boxes)
    words = training.store.vocabulary.centres
    tokens = [descriptors(codes, words) for codes in progress.track("Reading features", pictures)]
    questions = [
        (sample, (lattice.shape[1], lattice.shape[0]), picture in placed)
        for picture, (sample, lattice) in enumerate(zip(training.examples, tokens, strict=True))
    ]
    truths = cache.truths(training.truth_of, questions, (training.classes, training.source), progress)
    if not any(truth.known.any() for truth in truths):
        raise UserError("Every pixel of the training pictures is marked as unknown.")
    classes = len(training.classes)
    return train_multinomial(tokens, truths, training.folds, classes, words, pictures[0].has_tokens, progress)


def _fit_each_alone(training: Training, pictures: Sequence[Codes], progress: Progress) -> Iterator[Fit]:
    recipe = training.recipe
    classes = len(training.classes)
    truths = training.truths(progress)
    learner = make_learner(recipe.classifier, pictures, len(training.store.vocabulary), progress)
    if recipe.boxes is None:
        fits: Iterator[Fit] = iter([train(learner, truths, training.folds, classes, progress)])
    else:
        given = _few_boxes(truths, recipe.boxes) if training.source == "boxes" else {}
        fits = train_weakly(learner, [truth.labels for truth in truths], given, classes, progress)
    return map(_unscaled, fits) if recipe.raw else fits


def _unscaled(fit: Fit) -> Fit:
    """Return the fit with the paper's own scores: the sum of a cell's words' weights, with no threshold."""
    assert isinstance(fit.classifier, OneVsRest) and isinstance(fit.classifier.raw, MeanScorer)
    weights = fit.classifier.raw.weights
    return Fit(OneVsRest(SumScorer(weights), Calibration(np.zeros(len(weights)))), truths=fit.truths)


def _few_boxes(truths: Sequence[GroundTruth], boxes: int) -> dict[int, GroundTruth]:
    """Take whole pictures, in order, while they bring a class that still has fewer than `boxes` boxes."""
    taken: Counter[int] = Counter()
    given = {}
    for picture, truth in enumerate(truths):
        if any(taken[label] < boxes for label in truth.labels):
            given[picture] = truth
            taken.update(label for label, _ in truth.objects)
    return given
