"""What a leak was worth: the accuracy of the audit's classifier on the old split, and on the new one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.audit.accuracy_map import _STIFFNESS
from tileviz.engine.analysis.audit.evidence import MOST_TESTED
from tileviz.engine.analysis.cleaning.resplit import Shares, draw_split
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import find_words, training_examples, vocabulary_for
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import Sample, samples_noun
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.dataset.windows import in_windows
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.accuracy import Accuracy, Validation, hellinger_kernel, interval_text
from tileviz.engine.evaluation.hold_out import HoldOut
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.pooling import tile_histograms
from tileviz.engine.wording import counted, sentences

_WHOLE_FRAME = "rectangle:1x1"
#: A gain is clear if it is this many standard errors.
_ERRORS = 2
_ONLY_COPIES = "No groups, such as patients, are known, so only copies were looked for."
_NO_PROMISE = (
    "None of these is the accuracy to expect on new data. A mark, or a difference between the classes' "
    "sources, raises them all, and no split mends that. The audit looks for both."
)


def _text(accuracy: Accuracy) -> str:
    return interval_text(100 * accuracy.value, 100 * accuracy.low, 100 * accuracy.high)


def _in_percent(accuracy: Accuracy) -> dict[str, float]:
    value, _, chance, low, high = (round(100 * share, 1) for share in accuracy)
    return {"accuracy": value, "low": low, "high": high, "chance": chance}


class Trial(NamedTuple):
    """A split's `accuracy`. It has `held_out` samples, of which `leaked` have a relative in training.

    `gain` is how much better they are told than in a cross-validation, which keeps their relatives from the
    classifier. `error` is its standard error.
    """

    accuracy: Accuracy
    held_out: int
    leaked: int
    gain: float
    error: float


class Leak(NamedTuple):
    """The trials of the `old` and the `new` split, and the cross-validated accuracy `overall`.

    Unless the dataset `had_split`, the old one is drawn at random, with no regard to copies or groups.
    `measured` is the number of samples that were used, if those were not all.
    Unless the dataset `has_groups`, only copies are known to be related.
    """

    old: Trial
    new: Trial
    overall: Accuracy
    had_split: bool
    noun: str
    measured: int | None
    has_groups: bool

    @property
    def lines(self) -> list[str]:
        """The comparison, in sentences."""
        old, new = self.old, self.new
        before = "Old split" if self.had_split else "Random split"
        relative = "a copy or a member of their group" if self.has_groups else "a copy"
        related = "copies and groups" if self.has_groups else "copies"
        heading = sentences(
            None if self.had_split else "The dataset had no split to test on, so a random one stands in.",
            "This is the accuracy of the audit's classifier on val and test, with its 95% interval.",
            f"Chance is {self.overall.chance:.0%}.",
            f"It was measured on {counted(self.measured, self.noun)}." if self.measured else None,
        )
        return [
            heading,
            f"{before}: {_text(old.accuracy)}. Of {counted(old.held_out, f'held-out {self.noun}')}, "
            f"{old.leaked:,} had {relative} in train.",
            f"New split: {_text(new.accuracy)}. Of {new.held_out:,}, none has.",
            f"Cross-validated with {related} kept together: {_text(self.overall)}. "
            f"This tests every {self.noun}, so it owes less to luck.",
            sentences(self._verdict(), None if self.has_groups else _ONLY_COPIES),
            _NO_PROMISE,
        ]

    def in_percent(self) -> dict[str, dict[str, float]]:
        """Return the figures of each test, by its name."""
        trials = {"old" if self.had_split else "random": self.old, "new": self.new}
        figures = {
            name: _in_percent(trial.accuracy) | {"held_out": trial.held_out, "leaked": trial.leaked}
            for name, trial in trials.items()
        }
        return figures | {"cross_validated": _in_percent(self.overall)}

    def _verdict(self) -> str:
        old = self.old
        if not old.leaked:
            return f"Any difference between the splits comes from testing on other {self.noun}s."
        points = counted(round(100 * old.gain), "point")
        if round(100 * old.gain) <= 0:
            return f"The leak did not help, on the same held-out {self.noun}s."
        worth = f"The leak was worth about {points}, on the same held-out {self.noun}s"
        return f"{worth}." if old.gain > _ERRORS * old.error else f"{worth}, but that could be luck."


def measure_leak(
    inputs: Inputs,
    samples: Sequence[Sample],
    groups: Sequence[int],
    new_splits: Sequence[str],
    shares: Shares,
    progress: Progress,
) -> Leak:
    """Test the samples' own split and the new one. Raise `UserError` if there is nothing to test."""
    had_split = len({sample.held_out for sample in samples}) > 1
    old_splits = [sample.split for sample in samples]
    if not had_split:
        old_splits = list(draw_split(samples, range(len(samples)), shares, progress))
    # A recording's windows are known by its origin.
    place_of = {sample.origin: place for place, sample in enumerate(samples)}
    bare = [replace(sample, paint=(), accepted=None) for sample in samples]
    everything = in_windows(bare, inputs.windowing)
    chosen = _whole_groups(everything, [groups[place_of[sample.origin]] for sample in everything])
    classes = classes_to_compare(chosen, inputs.tiling_labels)
    examples, kernel = _kernel(inputs, chosen, progress)

    places = [place_of[example.origin] for example in examples]
    truth = np.array([[name in s.classes(inputs.tiling_labels) for name in classes] for s in examples])
    numbers = np.array(groups)
    # With the audit's order of samples and of groups, the folds are those of the audit too.
    own_groups = numbers[places].tolist()
    in_order = {group: number for number, group in enumerate(dict.fromkeys(own_groups))}
    task = Validation(truth, np.array([in_order[group] for group in own_groups]))
    without_leak = task.scores(kernel)

    def trial(splits: Sequence[str | None]) -> Trial:
        held_out = np.array([split in ("val", "test") for split in splits])
        tested = held_out[places]
        if min(len(np.unique(truth[side], axis=0)) for side in (tested, ~tested)) < 2:
            raise UserError("A split has too few classes to test a classifier on.")
        leaked = np.isin(numbers[held_out], numbers[~held_out])
        test = HoldOut(kernel, task, tested)
        return Trial(test.accuracy, int(held_out.sum()), int(leaked.sum()), *test.gain(without_leak))

    is_partial = len(chosen) < len(everything) and len(everything) == len(samples)
    measured = len(examples) if is_partial else None
    overall = task.judged(without_leak)
    has_groups = any(sample.group for sample in samples)
    old, new = trial(old_splits), trial(new_splits)
    return Leak(old, new, overall, had_split, samples_noun(samples), measured, has_groups)


def _whole_groups(samples: Sequence[Sample], groups: Sequence[int]) -> list[Sample]:
    """Return as many samples as can be tested. They are taken by groups, or the leak would be lost."""
    if len(samples) <= MOST_TESTED:
        return list(samples)
    group_of = {sample.id: group for sample, group in zip(samples, groups, strict=True)}
    members = defaultdict(list)
    for sample in stratified(samples):
        members[group_of[sample.id]].append(sample)
    most_of_one = MOST_TESTED // min(len(members), 20)
    return [sample for own in members.values() for sample in own[:most_of_one]][:MOST_TESTED]


def _kernel(inputs: Inputs, samples: Sequence[Sample], progress: Progress) -> tuple[list[Sample], np.ndarray]:
    """Return the samples that can be read, and the audit's kernel for their whole frames."""
    vocabulary = vocabulary_for(inputs, training_examples(inputs), progress)
    words = find_words(inputs, samples, vocabulary, progress)
    ready = stratified([sample for sample in samples if sample.id in words.ready])
    frame = parse_mask(_WHOLE_FRAME)
    codes = words.read(ready, "Pooling words", progress)
    histograms = np.array([tile_histograms(own, frame, len(vocabulary)) for _, own in codes])
    return ready, hellinger_kernel(histograms) / np.float32(_STIFFNESS)
