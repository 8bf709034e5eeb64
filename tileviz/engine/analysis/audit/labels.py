"""Find labels worth checking: those of pictures that look typical of another class.

Every clean dataset has a few hard pictures. So doubtful ones are listed only beside at least one clear case.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.audit.accuracy_map import TileWords
from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity
from tileviz.engine.evaluation.accuracy import Validation, hellinger_kernel
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.wording import counted, listed

#: More samples than this are checked in several batches, each by itself, so that the cost stays linear.
_BATCH = 1500
#: A class is judged only if it has this many samples, and this share of them is recognised.
_FEWEST_A_CLASS = 8
_LEAST_RECALL = 0.8
#: The classifier sees the whole frame and its three horizontal bands.
_BANDS = "rectangle:1x3"
#: Two classes are distinct if their typical margins lie this many deviations apart.
_DISTINCT = 4.0
#: A suspect lies this many deviations from its own class, and this share of the way to the other.
_DEVIATIONS = 3.5
_OF_THE_WAY = 0.65
#: It also scores higher for the other class than this share of that class's own samples.
_LEAST_TYPICAL = 0.08
#: Of this many pictures that are most like it, at least this many have the other class.
_NEIGHBOURS, _AGREEING = 5, 4
#: A clear case passes these higher bars, in place of `_DEVIATIONS` and `_LEAST_TYPICAL`.
_CLEAR_DEVIATIONS = 4.5
_CLEARLY_TYPICAL = 0.25
#: The median absolute deviation of a normal distribution, in standard deviations.
_MAD = 0.6745


class _Suspect(NamedTuple):
    """A sample's place, the columns of its class and of the likelier one, and how far it is towards that."""

    place: int
    given: int
    likelier: int
    way: float
    is_clear: bool


def check_labels(evidence: Evidence, progress: Progress) -> Check:
    if evidence.source != "pictures" or evidence.noun == "window" or evidence.truth.sum(axis=1).max() > 1:
        return Check([], "Labels are checked only where each file has one class, so these were not.")
    count = math.ceil(len(evidence.samples) / _BATCH)
    batches = np.array_split(_dealt(evidence, count), count)
    everyone = [suspect for batch in batches for suspect in _suspects(evidence, batch, progress)]
    by_likelier = defaultdict(list)
    if any(suspect.is_clear for suspect in everyone):
        for suspect in everyone:
            by_likelier[suspect.likelier].append(suspect)

    findings = []
    for column, suspects in sorted(by_likelier.items(), key=lambda item: (-len(item[1]), item[0])):
        suspects.sort(key=lambda suspect: -suspect.way)
        likelier = evidence.classes[column]
        given = [f"“{evidence.classes[each]}”" for each in dict.fromkeys(s.given for s in suspects)]
        verb = "looks" if len(suspects) == 1 else "look"
        subject = f"{counted(len(suspects), evidence.noun)} labelled {listed(given, 3, 'or')}"
        pictures = tuple(evidence.samples[suspect.place].id for suspect in suspects)
        text = f"{subject} {verb} more like “{likelier}” to a classifier, which may itself be wrong."
        findings.append(Finding("label", Severity.LABEL, f"label {likelier}", text, pictures, likelier))
    scope = f"Each label was compared with what a classifier learns from the other {evidence.noun}s."
    return Check(findings, scope)


def _dealt(evidence: Evidence, batches: int) -> np.ndarray:
    """Return the samples' places in an order whose equal parts each have their share of every class."""
    by_class = np.argsort(evidence.truth.argmax(axis=1), kind="stable")
    return np.concatenate([by_class[batch::batches] for batch in range(batches)])


def _suspects(evidence: Evidence, places: np.ndarray, progress: Progress) -> Iterator[_Suspect]:
    words = TileWords(evidence, places.tolist(), parse_mask(_BANDS), progress)
    bands = np.stack([words.histograms(band) for band in np.eye(3, dtype=bool)], axis=1)
    progress.update("Checking labels")
    kernel = (hellinger_kernel(bands) + hellinger_kernel(bands.sum(axis=1))) / 2
    truth = evidence.truth[places]
    groups = evidence.groups[places]
    scores = Validation(truth, groups).scores(kernel)[:, : truth.shape[1]]

    guesses = scores.argmax(axis=1)
    sizes = truth.sum(axis=0)
    recalls = (truth & (guesses[:, None] == np.arange(len(sizes)))).sum(axis=0) / sizes.clip(1)
    learned = np.flatnonzero((sizes >= _FEWEST_A_CLASS) & (recalls >= _LEAST_RECALL)).tolist()
    confused = {(int(row.argmax()), int(guess)) for row, guess in zip(truth, guesses, strict=True)}
    for given, likelier in sorted(confused.intersection(permutations(learned, 2))):
        margins = scores[:, likelier] - scores[:, given]
        own, other = margins[truth[:, given]], margins[truth[:, likelier]]
        offsets = np.concatenate([own - np.median(own), other - np.median(other)])
        deviation = np.median(np.abs(offsets)) / _MAD
        distance = np.median(other) - np.median(own)
        if distance <= _DISTINCT * deviation:
            continue
        ways = (margins - np.median(own)) / distance
        far = ways >= max(_OF_THE_WAY, _DEVIATIONS * deviation / distance)
        for row in np.flatnonzero(far & truth[:, given] & (guesses == likelier)):
            typical = np.mean(scores[truth[:, likelier], likelier] <= scores[row, likelier])
            neighbours = np.argsort(-kernel[row] * (groups != groups[row]))[:_NEIGHBOURS]
            if typical >= _LEAST_TYPICAL and truth[neighbours, likelier].sum() >= _AGREEING:
                is_clear = (
                    ways[row] * distance >= _CLEAR_DEVIATIONS * deviation and typical >= _CLEARLY_TYPICAL
                )
                yield _Suspect(int(places[row]), given, likelier, float(ways[row]), bool(is_clear))
