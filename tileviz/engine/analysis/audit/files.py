"""Check whether facts about the files give a class away: size, shape, greyness, format or brightness."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity, chance_of, tally
from tileviz.engine.features.copies.miniatures import miniatures
from tileviz.engine.io.media import suffix
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed

#: A fact gives a class away if it holds for this much more of the class than of the rest. Subjects differ
#: by nature in shape and brightness, so a limit on a number must divide more cleanly than an exact value.
_GAP_OF_A_VALUE = 0.45
_GAP_OF_A_LIMIT = 0.75
#: An exact value also does if it holds for this share of the class, and this many times less of the rest.
_SOME, _TIMES = 0.25, 15
#: This is the chance that any class of a set with random labels is given away by one fact.
_FALSE_ALARMS = 0.002
_COMMONEST_VALUES = 12
_LIMITS = np.linspace(0.02, 0.98, 49)
_SHAPES = {-1: "are tall", 0: "are square", 1: "are wide"}
_SAME_FORMATS = {".jpg": ".jpeg", ".jpe": ".jpeg", ".jfif": ".jpeg", ".tif": ".tiff", ".heif": ".heic"}
#: A miniature whose channels differ by less than this, on average, is grey.
_LEAST_COLOUR = 1


class _Rule(NamedTuple):
    """Words such as "are grey", which samples they hold for, and whether they name an `exact` value."""

    words: str
    has: np.ndarray
    exact: bool


def _values(texts: Sequence[str]) -> Iterator[_Rule]:
    values = np.array(texts)
    for text, _ in Counter(texts).most_common(_COMMONEST_VALUES):
        yield _Rule(text, values == text, exact=True)


def _limits(
    numbers: np.ndarray, over: Callable[[float], str], under: Callable[[float], str]
) -> Iterator[_Rule]:
    for limit in np.unique(np.quantile(numbers, _LIMITS, method="nearest")).tolist():
        yield _Rule(over(limit), numbers >= limit, exact=False)
        yield _Rule(under(limit), numbers <= limit, exact=False)


def _rules(evidence: Evidence, progress: Progress) -> dict[str, list[_Rule]]:
    """Return the rules to try for each fact."""
    samples = evidence.samples
    widths, heights = np.array([(sample.width, sample.height) for sample in samples]).T
    formats = [suffix(sample.path.name) for sample in samples]
    small = miniatures(samples, progress)
    brightness = np.array([round(each.grey.mean() / 2.55) if each else 50 for each in small])
    is_grey = [each is not None and each.colour < _LEAST_COLOUR for each in small]
    return {
        "size": [
            *_values([f"are {sample.width}×{sample.height} pixels" for sample in samples]),
            *_limits(widths, "are at least {:,} pixels wide".format, "are at most {:,} pixels wide".format),
            *_limits(heights, "are at least {:,} pixels high".format, "are at most {:,} pixels high".format),
        ],
        "shape": [
            *_values([_SHAPES[sign] for sign in np.sign(widths - heights).tolist()]),
            *_limits(
                (widths / heights).round(2),
                "are at least {:g} times as wide as high".format,
                "are at most {:g} times as wide as high".format,
            ),
        ],
        "greyness": list(_values(["are grey" if grey else "are in colour" for grey in is_grey])),
        "format": list(
            _values([f"are {_SAME_FORMATS.get(name, name)[1:].upper()} files" for name in formats])
        ),
        "brightness": list(
            _limits(
                brightness,
                "have a brightness of {}% or more".format,
                "have a brightness of {}% or less".format,
            )
        ),
    }


def _giveaways(rules: Sequence[_Rule], evidence: Evidence) -> list[tuple[float, int, _Rule]]:
    """Return the gap, the class's column and the best rule of each class that is given away, best first."""
    truth = evidence.truth[evidence.unrelated]
    has = np.array([rule.has[evidence.unrelated] for rule in rules], np.float32)
    inside = has @ truth / truth.sum(axis=0).clip(1)
    outside = has @ ~truth / (~truth).sum(axis=0).clip(1)
    gaps = inside - outside
    exact = np.array([rule.exact for rule in rules])[:, None]
    telling = gaps >= np.where(exact, _GAP_OF_A_VALUE, _GAP_OF_A_LIMIT)
    telling |= exact & (inside >= _SOME) & (inside >= _TIMES * outside)

    found = []
    for column in np.flatnonzero(telling.any(axis=0)).tolist():
        best = int(np.argmax(gaps[:, column] * telling[:, column]))
        if chance_of(has[best] > 0, truth[:, column]) * telling.size <= _FALSE_ALARMS:
            found.append((float(gaps[best, column]), column, rules[best]))
    return sorted(found, key=lambda each: (-round(each[0], 2), not each[2].exact))


def check_files(evidence: Evidence, progress: Progress) -> Check:
    if evidence.noun == "window":
        return Check([], "The windows of a recording share one file, so files were not compared.")
    rules = _rules(evidence, progress)
    by_fact = {fact: found for fact in rules if (found := _giveaways(rules[fact], evidence))}
    if "size" in by_fact and "shape" in by_fact and by_fact["size"][0][0] >= by_fact["shape"][0][0] - 0.05:
        del by_fact["shape"]  # It would only repeat the size.

    findings = []
    for fact, [(_, column, rule), *more] in by_fact.items():
        label = evidence.classes[column]
        members = evidence.truth[:, column]
        inside, outside = tally(rule.has, members, label, evidence.noun)
        text = f"The {fact} gives a class away: {inside} {rule.words}, and {outside}"
        if more and len(evidence.classes) > 2:
            text += (
                f"; it also tells {listed([f'“{evidence.classes[other]}”' for _, other, _ in more], most=3)}"
            )
        findings.append(
            Finding("file", Severity.FILE, fact, f"{text}.", evidence.ids(rule.has & members), label)
        )
    return Check(findings, f"The files' {listed(list(rules))} were compared between the classes.")
