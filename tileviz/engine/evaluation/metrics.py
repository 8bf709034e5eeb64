"""How good a classifier's scores are, in percent."""

from dataclasses import dataclass

import numpy as np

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
    """`values` are those of `METRICS` that apply. `precisions` is each class's AP, NaN if no sample has it.

    `top` is each sample's best class.
    """

    values: dict[str, float]
    precisions: np.ndarray
    top: np.ndarray


def _curve(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives at each threshold, from the highest down. Equal scores pass together."""
    order = np.argsort(-scores)
    last = np.append(scores[order][1:] != scores[order][:-1], True)
    return truth[order].cumsum()[last], (~truth[order]).cumsum()[last]


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    hits, false = _curve(truth, scores)
    return float(np.diff(hits, prepend=0) @ (hits / (hits + false)) / hits[-1])


def interpolated_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """VOC 2007's: the mean, over recalls of 0, 0.1, … 1, of the best precision at that recall or more."""
    hits, false = _curve(truth, scores)
    return float(
        np.mean([(hits / (hits + false))[10 * hits >= level * hits[-1]].max() for level in range(11)])
    )


def minimum_dcr(truth: np.ndarray, scores: np.ndarray, hours: float) -> float:
    """The least miss rate + cost × false alarms an hour, over all thresholds. Raising no alarm costs 1."""
    hits, false = _curve(truth, scores)
    return float((1 - hits / hits[-1] + FALSE_ALARM_COST * false / hours).min(initial=1))


def score(
    truth: np.ndarray, scores: np.ndarray, hours: float | None = None, background: bool = False
) -> Scored:
    """From (samples, classes). `hours` is the length of the samples, where they are windows of recordings.

    Accuracy is the mean over classes, as in the papers, of how often a sample's top class is one of its
    own. If training had a `background`, that is one more class, chosen when no score is above zero.
    Otherwise a sample with no class counts only as a negative.
    """
    present = np.flatnonzero(truth.any(axis=0))
    top = np.where(background & (scores.max(axis=1) <= 0), truth.shape[1], scores.argmax(axis=1))
    members = np.column_stack([truth, background & ~truth.any(axis=1)])
    right = members[np.arange(len(top)), top]
    pairs = [(truth[:, label], scores[:, label]) for label in present]
    precisions = np.full(truth.shape[1], np.nan)
    precisions[present] = [100 * average_precision(*pair) for pair in pairs]
    found = {
        "accuracy": [right[member].mean() for member in members.T if member.any()],
        "map": precisions[present] / 100,
        "voc_map": [interpolated_precision(*pair) for pair in pairs],
    }
    if (several := truth.sum(axis=1) > 1).any() and not several.all():
        found["multi_map"] = [
            average_precision(own[several], s[several]) for own, s in pairs if own[several].any()
        ]
    if hours:
        found["min_dcr"] = [minimum_dcr(*pair, hours) for pair in pairs]
    return Scored({name: 100 * float(np.mean(values)) for name, values in found.items()}, precisions, top)
