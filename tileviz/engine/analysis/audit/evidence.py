"""What an audit looks at: the labelled samples of every split, with their words, copies and groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.overview import MAX_AVERAGED, mean_image
from tileviz.engine.analysis.words import find_words, training_examples, vocabulary_for
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import Area, LabelSource, Sample
from tileviz.engine.dataset.splits import stratified, training
from tileviz.engine.dataset.windows import examples
from tileviz.engine.evaluation.accuracy import Validation
from tileviz.engine.features.copies.groups import Copies, find_copies, group_numbers
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress

#: Accuracy is measured on at most this many samples, since its cost grows with their cube.
MOST_TESTED = 1200


@dataclass(frozen=True, eq=False)
class Survey:
    """The `samples` to audit and their `copies`, which is all that can be known without classes to compare.

    `everything` also has the samples of splits without labels, among which only copies are looked for.
    """

    samples: tuple[Sample, ...]
    everything: tuple[Sample, ...]
    source: LabelSource
    copies: Copies

    @cached_property
    def classes(self) -> list[str]:
        return []

    @property
    def and_background(self) -> str:
        """The words to add after "classes" if the samples that have none are told apart as one more."""
        return ""

    @property
    def noun(self) -> str:
        """What to call one sample."""
        some = self.samples[:MOST_TESTED]
        if any(sample.interval for sample in some):
            return "window"
        return "video" if all(sample.frames for sample in some) else "picture"


@dataclass(frozen=True, eq=False)
class Evidence(Survey):
    """A survey of readable samples in a fixed shuffle, with their `words` and the number of each one's group.

    If areas are ignored, `unignored` are the words that the `tested` samples would have otherwise.
    """

    words: Encoded
    groups: np.ndarray
    unignored: Encoded | None = None

    @cached_property
    def classes(self) -> list[str]:
        return classes_to_compare(self.samples, self.source)

    @cached_property
    def truth(self) -> np.ndarray:
        """Whether each sample has each class, (samples, classes)."""
        column = {name: number for number, name in enumerate(self.classes)}
        truth = np.zeros((len(self.samples), len(column)), bool)
        for row, sample in zip(truth, self.samples, strict=True):
            row[[column[name] for name in sample.classes(self.source) if name in column]] = True
        return truth

    @cached_property
    def unrelated(self) -> np.ndarray:
        """The places of one sample from each group, in order. Tests of significance count only these."""
        _, firsts = np.unique(self.groups, return_index=True)
        return np.sort(firsts)

    @property
    def tested(self) -> tuple[Sample, ...]:
        """The samples that accuracy is measured on."""
        return self.samples[:MOST_TESTED]

    @cached_property
    def validation(self) -> Validation:
        """The labels and folds of the `tested` samples."""
        return Validation(self.truth[:MOST_TESTED], self.groups[:MOST_TESTED])

    @property
    def and_background(self) -> str:
        return " and background" if self.validation.targets.shape[1] > len(self.classes) else ""

    @property
    def ignored(self) -> tuple[Area, ...]:
        return self.words.store.ignored

    def mean(self, only: str | None = None, progress: Progress = QUIET) -> np.ndarray:
        """Return the mean of the first pictures as RGB, or of those of the class `only` if there are any."""
        members = [sample for sample in self.samples if only in sample.classes(self.source)]
        return mean_image((members or self.samples)[:MAX_AVERAGED], progress)

    def ids(self, chosen: np.ndarray) -> tuple[str, ...]:
        """Return the ids of the samples that a mask chooses, in alphabetical order."""
        return tuple(sorted(self.samples[place].id for place in np.flatnonzero(chosen)))


def audited_examples(inputs: Inputs) -> tuple[Sample, ...]:
    """Return the samples of the split that was asked for, or else of every split that has labels."""
    samples: Sequence[Sample] = inputs.dataset.samples
    if inputs.split is None:
        source = inputs.tiling_labels
        labelled = {sample.split for sample in samples if sample.classes(source)}
        if labelled - {None}:  # Beside real splits, a sample with neither split nor label is a stray.
            samples = [s for s in samples if s.split in labelled and (s.split or s.classes(source))]
    return examples(samples, inputs.windowing, inputs.split or "all")


def has_classes(inputs: Inputs) -> bool:
    """Say whether the audited samples differ in their labels, as every check but that of copies needs."""
    return len({frozenset(sample.classes(inputs.tiling_labels)) for sample in audited_examples(inputs)}) > 1


def survey(inputs: Inputs, progress: Progress = QUIET) -> Survey:
    """Find the copies among a dataset's samples, which takes neither labels nor words."""
    everything = training(inputs.dataset.samples, inputs.split or "all")
    copies = find_copies(everything, progress, inputs.ignored)
    return Survey(everything, everything, inputs.tiling_labels, copies)


def gather(inputs: Inputs, vocabulary: Vocabulary, progress: Progress = QUIET) -> Evidence:
    """Find the words and the copies of a dataset's samples."""
    wanted = audited_examples(inputs)
    words = find_words(inputs, wanted, vocabulary, progress)
    samples = tuple(stratified([sample for sample in wanted if sample.id in words.ready]))
    surveyed = survey(inputs, progress)
    groups = group_numbers(samples, progress, surveyed.copies)
    unignored = None
    if inputs.ignored:
        plain = replace(inputs, ignored=())
        plain_vocabulary = vocabulary_for(plain, training_examples(plain), progress)
        unignored = find_words(plain, samples[:MOST_TESTED], plain_vocabulary, progress)
    return Evidence(samples, surveyed.everything, surveyed.source, surveyed.copies, words, groups, unignored)
