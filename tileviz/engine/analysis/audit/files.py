"""Check whether facts about the files give a class away: size, shape, greyness, format or brightness.

A classifier sees every picture at one size. So a size or shape that goes with a class is only noted, unless
those pictures are so much smaller or larger than the rest that their sharpness would show it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity, chance_of, tally
from tileviz.engine.features.copies.miniatures import miniatures
from tileviz.engine.io.media import suffix
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed, sentences

#: A fact gives a class away if it holds for this much more of the class than of the rest. Subjects differ
#: by nature in shape and brightness, so a limit on a number must divide more cleanly than an exact value.
_GAP_OF_A_VALUE = 0.45
_GAP_OF_A_LIMIT = 0.75
#: An exact value also does if it holds for this share of the class, and this many times less of the rest.
_SOME, _TIMES = 0.25, 15
#: This is the chance that any class of a set with random labels is given away by one fact.
_FALSE_ALARMS = 0.002
#: A size shows after resizing if both sides differ from those of the other classes by this factor.
_SCALE_THAT_SHOWS = 1.25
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


class _Giveaway(NamedTuple):
    """A rule that fits the class of that `column` more than the rest, by a `gap` in their shares."""

    gap: float
    column: int
    rule: _Rule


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
    small = miniatures(samples, progress, evidence.ignored)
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


def _giveaways(rules: Sequence[_Rule], evidence: Evidence) -> list[_Giveaway]:
    """Return each rule that gives a class away, best first."""
    truth = evidence.truth[evidence.unrelated]
    has = np.array([rule.has[evidence.unrelated] for rule in rules], np.float32)
    inside = has @ truth / truth.sum(axis=0).clip(1)
    outside = has @ ~truth / (~truth).sum(axis=0).clip(1)
    gaps = inside - outside
    exact = np.array([rule.exact for rule in rules])[:, None]
    telling = gaps >= np.where(exact, _GAP_OF_A_VALUE, _GAP_OF_A_LIMIT)
    telling |= exact & (inside >= _SOME) & (inside >= _TIMES * outside)

    found = [
        _Giveaway(float(gaps[row, column]), column, rules[row])
        for row, column in np.argwhere(telling).tolist()
        if chance_of(has[row] > 0, truth[:, column]) * telling.size <= _FALSE_ALARMS
    ]
    return sorted(found, key=lambda each: (-round(each.gap, 2), not each.rule.exact, each.column))


def _in_another_scale(found: Sequence[_Giveaway], evidence: Evidence) -> list[_Giveaway]:
    """Keep the giveaways whose pictures are much smaller or much larger than those of the other classes."""
    sides = np.sort([(sample.width, sample.height) for sample in evidence.samples], axis=1)

    def shows(giveaway: _Giveaway) -> bool:
        members = evidence.truth[:, giveaway.column]
        scales = np.median(sides[giveaway.rule.has & members], axis=0) / np.median(sides[~members], axis=0)
        return bool(scales.min() >= _SCALE_THAT_SHOWS or scales.max() <= 1 / _SCALE_THAT_SHOWS)

    return list(filter(shows, found))


def _in_numbers(giveaway: _Giveaway, evidence: Evidence) -> str:
    """Return words such as "50 of 50 “lake” pictures are grey, and no others"."""
    _, column, rule = giveaway
    inside, outside = tally(rule.has, evidence.truth[:, column], evidence.classes[column], evidence.noun)
    return f"{inside} {rule.words}, and {outside}"


def _finding(fact: str, found: Sequence[_Giveaway], evidence: Evidence) -> Finding:
    best = found[0]
    label, *others = dict.fromkeys(evidence.classes[each.column] for each in found)
    text = f"The {fact} gives a class away: {_in_numbers(best, evidence)}"
    if others and len(evidence.classes) > 2:
        text += f"; it also tells {listed([f'“{other}”' for other in others], most=3)}"
    pictures = evidence.ids(best.rule.has & evidence.truth[:, best.column])
    return Finding("file", Severity.FILE, fact, f"{text}.", pictures, label)


def check_files(evidence: Evidence, progress: Progress) -> Check:
    if evidence.noun == "window":
        return Check([], "The windows of a recording share one file, so files were not compared.")
    rules = _rules(evidence, progress)
    by_fact = {fact: _giveaways(rules[fact], evidence) for fact in rules}
    of_dimensions = by_fact["size"] + by_fact.pop("shape")
    by_fact["size"] = _in_another_scale(by_fact["size"], evidence)
    findings = [_finding(fact, found, evidence) for fact, found in by_fact.items() if found]

    scope = f"The files' {listed(list(rules))} were compared between the classes."
    if of_dimensions and not by_fact["size"]:
        note = "That may mean different sources, but resizing hides most of it from a classifier."
        scope = sentences(scope, f"{_in_numbers(of_dimensions[0], evidence)}.", note)
    return Check(findings, scope)
