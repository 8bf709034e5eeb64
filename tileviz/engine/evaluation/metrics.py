"""Measures of how good a classifier's scores are."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

#: Each measure's name, for scripts, and its title.
METRICS = {
    "accuracy": "Accuracy",
    "map": "MAP",
    "voc_map": "VOC MAP",
    "multi_map": "MAP, 2+ classes",
    "min_dcr": "Min. DCR",
}
#: What one false alarm an hour costs beside a miss rate of 1, as in TRECVID's surveillance task.
FALSE_ALARM_COST = 0.005


@dataclass(frozen=True, eq=False)
class Scored:
    """How well one method did on the test samples, in percent.

    `values` are those of `METRICS` that apply. `precisions` is each class's average precision, or NaN
    if no sample has the class. `top` is the class that was chosen for each sample. `map_without` is the MAP
    with each block of the samples left out, from which `jackknife` measures the noise.
    """

    values: dict[str, float]
    precisions: np.ndarray
    top: np.ndarray
    map_without: dict[int, float] = field(default_factory=dict)


class _Curve(NamedTuple):
    """The numbers of true and of false positives at each threshold, from the highest down."""

    hits: np.ndarray
    false_alarms: np.ndarray

    @property
    def positives(self) -> int:
        """The number of samples that have the class, all of which pass the lowest threshold."""
        return self.hits[-1]

    @property
    def precision(self) -> np.ndarray:
        return self.hits / (self.hits + self.false_alarms)


def _curve(truth: np.ndarray, scores: np.ndarray) -> _Curve:
    """Return one class's curve. Samples with equal scores pass a threshold together."""
    order = np.argsort(-scores)
    falling = scores[order]
    last_of_equals = np.append(falling[1:] != falling[:-1], True)
    hits = truth[order].cumsum()
    false_alarms = (~truth[order]).cumsum()
    return _Curve(hits[last_of_equals], false_alarms[last_of_equals])


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean, over the samples that have a class, of the precision where each is first found."""
    curve = _curve(truth, scores)
    new_hits = np.diff(curve.hits, prepend=0)
    return float(new_hits @ curve.precision / curve.positives)


def interpolated_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """Return VOC 2007's average precision.

    It is the mean, over recalls of 0, 0.1, … 1, of the best precision at that recall or more.
    """
    curve = _curve(truth, scores)
    best_precisions = []
    for tenths in range(11):
        reached = 10 * curve.hits >= tenths * curve.positives
        best_precisions.append(curve.precision[reached].max())
    return float(np.mean(best_precisions))


def minimum_dcr(truth: np.ndarray, scores: np.ndarray, hours: float) -> float:
    """Return the least detection cost rate over all thresholds.

    The rate is the share of events missed, plus `FALSE_ALARM_COST` times the false alarms an hour.
    Raising no alarm at all costs 1.
    """
    curve = _curve(truth, scores)
    miss_rates = 1 - curve.hits / curve.positives
    costs = miss_rates + FALSE_ALARM_COST * curve.false_alarms / hours
    return float(costs.min(initial=1))


def score(
    truth: np.ndarray,
    scores: np.ndarray,
    hours: float | None = None,
    background: bool = False,
    difficult: np.ndarray | None = None,
) -> Scored:
    """Measure `scores` against `truth`, both (samples, classes). Each measure is a mean over classes.

    `hours` is the length of the samples, where they are windows of recordings. `background` says that
    training had samples with no class. Those then count as one more class for accuracy. Otherwise a
    sample with no class counts only as a negative. `difficult` is like `truth`, and marks the samples that
    VOC's measure passes over for a class.
    """
    present = np.flatnonzero(truth.any(axis=0))
    precisions = np.full(truth.shape[1], np.nan)
    for label in present:
        precisions[label] = 100 * average_precision(truth[:, label], scores[:, label])
    top = _top_classes(scores, background)
    by_class = {
        "accuracy": _accuracies(truth, top, background),
        "map": precisions[present] / 100,
        "voc_map": _voc_precisions(truth, scores, difficult),
    }
    several = truth.sum(axis=1) > 1
    if several.any() and not several.all():
        by_class["multi_map"] = average_precisions(truth[several], scores[several])
    if hours:
        by_class["min_dcr"] = [minimum_dcr(truth[:, label], scores[:, label], hours) for label in present]
    values = {name: 100 * float(np.mean(shares)) for name, shares in by_class.items()}
    return Scored(values, precisions, top)


def _voc_precisions(truth: np.ndarray, scores: np.ndarray, difficult: np.ndarray | None) -> list[float]:
    """Return VOC's average precision of each class, over the samples in which it is not `difficult`."""
    counted = np.ones_like(truth)
    if difficult is not None and (truth & ~difficult).any():
        counted = ~difficult
    precisions = []
    for label in np.flatnonzero((truth & counted).any(axis=0)):
        rows = counted[:, label]
        precisions.append(interpolated_precision(truth[rows, label], scores[rows, label]))
    return precisions


def average_precisions(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    """Return the average precision of each class that some sample has. Both are (samples, classes)."""
    present = np.flatnonzero(truth.any(axis=0))
    return [average_precision(truth[:, label], scores[:, label]) for label in present]


def _top_classes(scores: np.ndarray, background: bool) -> np.ndarray:
    """Return each sample's best class.

    The background, if there is one, is numbered after the classes, and wins where no score is above zero.
    """
    top = scores.argmax(axis=1)
    if background:
        top[scores.max(axis=1) <= 0] = scores.shape[1]
    return top


def _accuracies(truth: np.ndarray, top: np.ndarray, background: bool) -> list[float]:
    """Return, for each class, the share of its samples whose top class is one of their own."""
    if background:
        truth = np.column_stack([truth, ~truth.any(axis=1)])
    right = truth[np.arange(len(top)), top]
    return [right[members].mean() for members in truth.T if members.any()]
