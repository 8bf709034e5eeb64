"""What to try when a classifier's accuracy is poor: another order of its classes, or another scaling."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.explain.network import ClassifierSettings, Network
from tileviz.engine.analysis.explain.predictions import Prediction, Predictions, with_pictures
from tileviz.engine.analysis.explain.preprocessing import PRESETS, Preprocessing
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import listed

#: An accuracy is poor unless it gets this share of the way from guessing to always being right.
_GOOD_ENOUGH = 0.7
#: Other scalings are tried on this many pictures.
_TRIED = 40
#: Another order is looked for only with this many pictures a class, since any few could be fitted.
_LEAST_A_CLASS = 4
#: A gain is clear if it is this many standard errors, which is more than usual since many things are tried.
_ERRORS = 2.5
_NO_ANSWER = -1


class Advice(NamedTuple):
    """A sentence about a poor accuracy, with the `preprocessing` or order of `names` that does better."""

    text: str
    preprocessing: Preprocessing | None = None
    names: tuple[str, ...] | None = None

    @property
    def has_remedy(self) -> bool:
        return bool(self.preprocessing or self.names)

    def applied_to(self, settings: ClassifierSettings) -> ClassifierSettings:
        if self.preprocessing:
            settings = replace(settings, scaling=self.preprocessing.scaling, bgr=self.preprocessing.bgr)
        return replace(settings, names=self.names or settings.names)


class _Trial(NamedTuple):
    """Which pictures are `right` under a preprocessing and an order of the classes. None is no change."""

    right: np.ndarray
    preprocessing: Preprocessing | None
    names: tuple[str, ...] | None


def advise(predictions: Predictions, progress: Progress = QUIET) -> Advice | None:
    """Return advice if the accuracy is poor. Nothing is changed, since only the user knows what is right."""
    accuracy, chance = predictions.accuracy, predictions.chance
    if accuracy is None or chance is None or accuracy >= chance + _GOOD_ENOUGH * (1 - chance):
        return None
    network = predictions.network
    tried = predictions.labelled[:_TRIED]
    others = _other_preprocessings(network)

    def answers(prediction: Prediction, picture: np.ndarray) -> list[int]:
        found = []
        for other in others:
            progress.check()
            try:
                [scored] = replace(network, preprocessing=other).score([picture])
                found.append(int(scored.logits.argmax()))
            except ModelError:  # Pixels on the wrong scale can overflow.
                found.append(_NO_ANSWER)
        return found

    of_others = np.array(list(with_pictures(network, answers, tried, progress, "Trying other scalings")))
    everything = [each.predicted for each in predictions.labelled]
    weights = _weights(tried)
    best = present = _Trial(np.array([each.is_right for each in tried]), None, None)
    plain = [
        _trial(network, tried, found, other, {}) for other, found in zip(others, of_others.T, strict=True)
    ]
    reordered = [_trial(network, tried, everything, None, _best_order(predictions.labelled, everything))]
    both = [
        _trial(network, tried, found, other, _best_order(tried, found))
        for other, found in zip(others, of_others.T, strict=True)
    ]
    for trials in ([*reordered, *plain], both):  # One change is preferred to two.
        leader = max(trials, key=lambda trial: weights @ trial.right, default=best)
        if _is_clearly_better(leader.right, best.right, weights) and _beats_guessing(leader.right, tried):
            best = leader
    return _in_words(best, present, weights)


def _weights(predictions: Sequence[Prediction]) -> np.ndarray:
    """Return each picture's share in the balanced accuracy, in which every class counts the same."""
    classes = [frozenset(each.labels) for each in predictions]
    sizes = Counter(classes)
    return np.array([1 / (sizes[own] * len(sizes)) for own in classes])


def _other_preprocessings(network: Network) -> list[Preprocessing]:
    own = network.preprocessing
    scalings = [] if network.classifier.number_type is np.uint8 else list(PRESETS.values())
    orders = [False] if own.grey else [False, True]
    candidates = [
        replace(own, scaling=scaling, bgr=bgr)
        for bgr in orders
        for scaling in dict.fromkeys([own.scaling, *scalings])
    ]
    return [candidate for candidate in candidates if candidate != own]


def _best_order(predictions: Sequence[Prediction], answers: Sequence[int]) -> dict[int, int]:
    """Return the class that each of the labels' outputs should stand for, for the best balanced accuracy."""
    from scipy.optimize import linear_sum_assignment  # Slow to import.

    classes = sorted({label for prediction in predictions for label in prediction.labels})
    if len(predictions) < _LEAST_A_CLASS * len(classes):
        return {}
    place = {label: number for number, label in enumerate(classes)}
    weights = _weights(predictions)
    counts = np.eye(len(classes)) * weights.min() / 2  # A tie leaves a class where it is.
    for prediction, answer, weight in zip(predictions, answers, weights, strict=True):
        if answer in place:
            counts[place[answer], [place[label] for label in prediction.labels]] += weight
    outputs, labels = linear_sum_assignment(counts, maximize=True)
    pairs = zip(outputs, labels, strict=True)
    return {classes[output]: classes[label] for output, label in pairs if output != label}


def _trial(
    network: Network,
    tried: Sequence[Prediction],
    answers: Sequence[int],
    preprocessing: Preprocessing | None,
    order: dict[int, int],
) -> _Trial:
    right = [order.get(answer, answer) in each.labels for each, answer in zip(tried, answers, strict=False)]
    names = tuple(network.names[order.get(number, number)] for number in range(len(network.names)))
    return _Trial(np.array(right), preprocessing, names if order else None)


def _is_clearly_better(right: np.ndarray, before: np.ndarray, weights: np.ndarray) -> bool:
    """This is McNemar's test, with a weight for each picture."""
    gains = weights * (right.astype(float) - before)
    return bool(gains.sum() > _ERRORS * np.linalg.norm(gains))


def _beats_guessing(right: np.ndarray, tried: Sequence[Prediction]) -> bool:
    """Say whether the balanced accuracy is clearly above that of always giving one answer."""
    weights = _weights(tried)
    labels = {label for each in tried for label in each.labels}
    guess = max(np.average([label in each.labels for each in tried], weights=weights) for label in labels)
    error = math.sqrt(guess * (1 - guess)) * np.linalg.norm(weights)
    return bool(np.average(right, weights=weights) - guess > _ERRORS * error)


def _in_words(best: _Trial, present: _Trial, weights: np.ndarray) -> Advice:
    changes = []
    if best.preprocessing:
        changes.append(f"the pixels scaled as “{best.preprocessing.title}”")
    if best.names:
        changes.append(f"the classes in the order {listed(best.names)}")
    if not changes:
        return Advice(
            "No other order of the classes or usual scaling does clearly better. If you expected more, "
            "check the size, mean and std that the model was trained with."
        )
    outcome = (
        f"the balanced accuracy on {len(weights)} trial pictures is {weights @ best.right:.0%}, "
        f"not {weights @ present.right:.0%}"
    )
    return Advice(f"With {' and '.join(changes)}, {outcome}.", best.preprocessing, best.names)
