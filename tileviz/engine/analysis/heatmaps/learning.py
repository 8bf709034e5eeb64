"""Learn a dataset's classes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tileviz.engine.dataset.classes import MAX_CLASSES, classes_to_compare
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import folds, stratified
from tileviz.engine.decomposition.calibration import Calibration, fit_cuts
from tileviz.engine.decomposition.examples import WHOLE, Truth, box_image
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
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.store import CodeStore
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import Recipe

#: Classifiers learn from at most this many samples, with classes taking turns.
MAX_EXAMPLES = 1000
_SUGGESTED = 3


@dataclass(frozen=True, eq=False)
class Model:
    """Classifiers for `classes`, learned from the `source` labels of `examples`.

    Weak learning has a classifier for each round, and the last is in use. `truths` is what the last
    one learned from, by the examples' places.
    """

    classes: tuple[str, ...]
    rounds: tuple[Classifier, ...]
    source: LabelSource
    recipe: Recipe
    examples: tuple[Sample, ...]
    truths: dict[int, Truth]
    store: CodeStore
    provisional: bool

    @property
    def classifier(self) -> Classifier:
        return self.rounds[-1]

    def at_round(self, number: int) -> "Model":
        return replace(self, rounds=self.rounds[: number + 1])

    def has_seen(self, sample: Sample) -> bool:
        return any(example.path == sample.path for example in self.examples)

    def own_classes(self, sample: Sample) -> tuple[str, ...]:
        """Not those of a recording's events, since they are absent from most of its frames."""
        own = sample.labels if self.source == "pictures" else sample.classes(self.source)
        return tuple(name for name in self.classes if name in own)

    def suggest(self, codes: Codes) -> tuple[str, ...]:
        """The likeliest class, then up to two more that score above zero."""
        strength = evidence(self.classifier.grid_scores(codes), self.source == "boxes")
        first, *others = np.argsort(-strength)[:_SUGGESTED]
        return tuple(
            self.classes[label] for label in (first, *(label for label in others if strength[label] > 0))
        )


def truth_of(sample: Sample, source: LabelSource, classes: Sequence[str]) -> Truth:
    if source == "pictures":
        return Truth([(classes.index(name), WHOLE) for name in sample.labels if name in classes])
    size = (sample.width, sample.height) * 2
    return Truth(
        [
            (classes.index(b.label), box_image(*np.divide(b.xyxy, size)))
            for b in sample.boxes
            if b.label in classes
        ]
    )


def learnable(samples: Sequence[Sample], source: LabelSource) -> tuple[list[Sample], list[str]]:
    """The samples to learn from, and their classes. Raises `UserError` if nothing can be learned.

    With boxes, a picture that has none is left out: it may just be waiting for its turn.
    """
    boxed = [sample for sample in samples if sample.boxes] if source == "boxes" else []
    chosen = stratified(boxed or samples)[:MAX_EXAMPLES]
    if not boxed:
        return chosen, classes_to_compare(chosen, source)
    classes = sorted({box.label for sample in chosen for box in sample.boxes}, key=str.casefold)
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
    """Each round of weak learning goes out as a partial result."""
    chosen, classes = learnable([sample for sample in samples if sample.id in encoded.ready], source)
    pictures = [codes for _, codes in encoded.read(chosen, "Reading features", progress)]
    truths = [truth_of(sample, source, classes) for sample in chosen]
    learner = make_learner(recipe.classifier, pictures, len(encoded.store.vocabulary), progress)
    model = Model(tuple(classes), (), source, recipe, tuple(chosen), {}, encoded.store, encoded.provisional)

    def with_round(classifier: Classifier, learned: dict[int, Truth]) -> Model:
        if recipe.raw and isinstance(classifier.raw, MeanScorer):
            classifier = Classifier(SumScorer(classifier.raw.weights), Calibration(np.zeros(len(classes))))
        return replace(model, rounds=(*model.rounds, classifier), truths=learned)

    if recipe.boxes is None:
        return with_round(
            train(learner, truths, folds(chosen, FOLDS), len(classes), progress), dict(enumerate(truths))
        )
    given = _few_boxes(truths, recipe.boxes) if source == "boxes" else {}
    for result in train_weakly(
        learner, [list(truth.images) for truth in truths], given, len(classes), progress
    ):
        model = with_round(*result)
        progress.partial(model)
    return model


def _few_boxes(truths: Sequence[Truth], boxes: int) -> dict[int, Truth]:
    """Whole pictures, in order, while they bring a class that still has fewer than `boxes` boxes."""
    have: Counter[int] = Counter()
    given = {}
    for picture, truth in enumerate(truths):
        if any(have[label] < boxes for label in truth.images):
            given[picture] = truth
            have.update(label for label, _ in truth.objects)
    return given


def learn_pyramid(model: Model, progress: Progress = QUIET) -> np.ndarray:
    """The SVM weights that LP-SPM needs, (classes, 8, words), from the truth that `model` learned from."""
    pictures = [
        model.store.codes(sample, progress) for sample in progress.track("Reading features", model.examples)
    ]
    svm = Svm(pictures, len(model.store.vocabulary))
    weights = svm.fit_pyramid(model.truths, len(model.classes), progress)
    if model.recipe.raw:
        return weights
    some = list(model.truths)[:200]
    raw = np.array([svm.grid_scores(evenly(weights), picture) for picture in some])
    fitted = fit_cuts(
        raw, np.array([model.truths[picture].shares(len(weights)) for picture in some]), shared=False
    )
    weights[:, 7] -= fitted.cuts[:, None]
    return weights / fitted.scale


def evenly(pyramid: np.ndarray) -> np.ndarray:
    """A word's weight for each class if it were spread evenly over the sub-regions."""
    return pyramid[:, :3].mean(axis=1) + pyramid[:, 3:7].mean(axis=1) + pyramid[:, 7]
