"""Whether a classifier uses an area: hide it, and compare with hiding as much of the picture elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from tileviz.engine.analysis.audit.findings import Finding, Severity, place_name
from tileviz.engine.analysis.explain.attribution import Leaning, logits_with_hidden
from tileviz.engine.analysis.explain.places import shape_of
from tileviz.engine.analysis.explain.predictions import Prediction, Predictions, with_pictures
from tileviz.engine.dataset.model import Area
from tileviz.engine.features.covering import hidden_pixels
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted

Outcome = Literal["uses", "leans", "unused", "unclear"]
_OPENINGS: dict[Outcome, str] = {
    "uses": "The model uses it.",
    "leans": "The model leans on it.",
    "unused": "No sign that the model uses it.",
    "unclear": "It is unclear whether the model uses it.",
}
#: Each picture also has this many other areas hidden, which are the best of so many random ones.
_CONTROLS = 4
_DRAWN = 24
_IGNORED = "ignored"
_SIGNIFICANCE = 0.01
#: The area must change this share of the predictions more than the others, or take this much more certainty.
_LEAST_SHARE = 0.05
_LEAST_FALL = 0.1
#: Fewer pictures than this cannot show that an area is unused.
_LEAST_PICTURES = 8
#: A mark whose areas cover more of the frame than this wanders, and is hidden only where it is.
_WANDERING = 0.2
#: A larger area, such as a border, cannot be moved clear of itself.
_TOO_LARGE_TO_MOVE = 0.25


@dataclass(frozen=True, eq=False)
class Verdict:
    """What hiding a finding does to the predictions for the `tested` pictures that have it.

    `changed` are those that get another class, and `fall` is the mean loss in the probability of the class
    that was predicted. The fields that end in `elsewhere` are means over other areas of the same size.
    The pictures are `ranked` by their own loss.
    """

    finding: Finding
    outcome: Outcome
    tested: int
    changed: tuple[Prediction, ...]
    ranked: tuple[Leaning, ...]
    changed_elsewhere: float
    fall: float
    fall_elsewhere: float

    @property
    def is_used(self) -> bool:
        return self.outcome in ("uses", "leans")

    @property
    def subject(self) -> str:
        """A few words for what was hidden."""
        finding = self.finding
        if finding.name == _IGNORED:
            return "What you have ignored"
        if finding.kind != "mark":
            return f"The {finding.kind}"
        subject = f"The mark on “{finding.label}”"
        shape = shape_of(finding.areas)
        if shape.is_empty or shape.area > _WANDERING or not shape.intersects(shape.centroid):
            return subject
        return f"{subject} at the {place_name(shape.centroid.x, shape.centroid.y)}"

    @property
    def text(self) -> str:
        text = (
            f"{_OPENINGS[self.outcome]} Hiding it changes {len(self.changed):,} of "
            f"{counted(self.tested, 'prediction')}, and hiding as much elsewhere changes "
            f"{self.changed_elsewhere:,.0f}."
        )
        if self.outcome == "leans":
            falls = f"{100 * self.fall:.0f} points, against {100 * self.fall_elsewhere:.0f}"
            return f"{text} Its certainty falls by {falls}."
        return text


def judge_all(
    predictions: Predictions,
    findings: Sequence[Finding],
    ignored: tuple[Area, ...],
    progress: Progress = QUIET,
) -> tuple[Verdict, ...]:
    """Return a verdict on each finding that has an area, and on the areas that the audit no longer sees."""
    placed = [finding for finding in findings if finding.areas or finding.places]
    if ignored:
        placed.append(Finding("mark", Severity.MARK, _IGNORED, "These areas are ignored.", areas=ignored))
    verdicts = [
        judge(predictions, finding, progress.step("Hiding the findings", number, len(placed)))
        for number, finding in enumerate(placed)
    ]
    return tuple(verdict for verdict in verdicts if verdict)


def areas_on(finding: Finding, sample_id: str) -> tuple[Area, ...]:
    """Return the areas that hide a finding on one picture."""
    own = finding.places.get(sample_id)
    if own is None:
        return finding.areas
    return (own,) if shape_of(finding.areas).area > _WANDERING else (own, *finding.areas)


def judge(predictions: Predictions, finding: Finding, progress: Progress = QUIET) -> Verdict | None:
    """Hide a mark on the pictures that have it, and any other area on all."""
    network = predictions.network
    named = set(finding.pictures) if finding.kind == "mark" else set()
    tested = [
        each
        for each in predictions.each
        if (not named or each.sample.id in named) and areas_on(finding, each.sample.id)
    ]
    if not tested:
        return None
    is_large = not finding.places and shape_of(finding.areas).area > _TOO_LARGE_TO_MOVE
    seeds = {each.sample.id: number for number, each in enumerate(tested)}

    def hide(prediction: Prediction, picture: np.ndarray) -> np.ndarray:
        mask = hidden_pixels(areas_on(finding, prediction.sample.id), picture.shape)
        random = np.random.default_rng(seeds[prediction.sample.id])
        controls = [_furthest_from(mask)] if is_large else _moved(mask, random)
        logits = np.array(list(logits_with_hidden(network, picture, [mask, *controls], progress)))
        falls = prediction.confidence - network.probabilities(logits.T)[prediction.predicted]
        return np.array([logits.argmax(axis=1) != prediction.predicted, falls])

    effects = np.array(list(with_pictures(network, hide, tested, progress, "Hiding")))
    changes, falls = effects[:, 0], effects[:, 1]
    return Verdict(
        finding,
        _outcome(changes, falls),
        len(tested),
        tuple(each for each, changed in zip(tested, changes[:, 0], strict=True) if changed),
        tuple(Leaning(tested[n], float(falls[n, 0])) for n in np.argsort(-falls[:, 0], kind="stable")),
        float(changes[:, 1:].mean(axis=1).sum()),
        float(falls[:, 0].mean()),
        float(falls[:, 1:].mean()),
    )


def _moved(mask: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Return copies of a mask in other places, which overlap it as little as can be.

    One that spans most of the frame wraps round its edges.
    """
    shifts = []
    for axis, length in enumerate(mask.shape):
        first, last = np.flatnonzero(mask.any(axis=1 - axis))[[0, -1]]
        low, high = (-first, length - last) if last - first < length / 2 else (0, length)
        shifts.append(random.integers(low, high, _DRAWN))
    copies = [np.roll(mask, shift, axis=(0, 1)) for shift in zip(*shifts, strict=True)]
    return sorted(copies, key=lambda copy: np.count_nonzero(copy & mask))[:_CONTROLS]


def _furthest_from(mask: np.ndarray) -> np.ndarray:
    """Return as many pixels as a mask has, as far from it as can be. For a border, that is the middle."""
    outside, inside = (cv2.distanceTransform(own.astype(np.uint8), cv2.DIST_C, 3) for own in (~mask, mask))
    distances = outside - inside
    return distances >= np.sort(distances, axis=None)[-np.count_nonzero(mask)]


def _outcome(changes: np.ndarray, falls: np.ndarray) -> Outcome:
    """Judge by two tables, (pictures, hidings), whose first column is the area and the rest its controls."""
    own, elsewhere = changes[:, 0].mean(), changes[:, 1:].mean()
    if own - elsewhere >= _LEAST_SHARE and _chance_of_so_many(changes) < _SIGNIFICANCE:
        return "uses"
    is_largest = falls == falls.max(axis=1, keepdims=True)
    excess = falls[:, 0].mean() - falls[:, 1:].mean()
    if excess >= _LEAST_FALL and _chance_of_so_many(is_largest) < _SIGNIFICANCE:
        return "leans"
    changes_many = own >= 2 * _LEAST_SHARE and own >= elsewhere / 2
    return "unclear" if changes_many or len(changes) < _LEAST_PICTURES else "unused"


def _chance_of_so_many(events: np.ndarray) -> float:
    """Return the chance of as many events in the first column, if a row's columns were all alike.

    This is an exact permutation test: the number is then a sum of one coin toss for each row.
    """
    distribution = np.ones(1)
    for share in events.mean(axis=1):
        distribution = np.convolve(distribution, [1 - share, share])
    return float(distribution[int(events[:, 0].sum()) :].sum())
