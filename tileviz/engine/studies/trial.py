"""One split, ready for experiments. Whatever is learned here sees only its training samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.cached import with_softness
from tileviz.engine.analysis.tilings.pooler import Pooler
from tileviz.engine.analysis.tilings.scoring import Comparison
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import folds
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.jackknife import deal_blocks, without_each_block
from tileviz.engine.evaluation.machines import KernelMachine, LinearMachine, Machine
from tileviz.engine.evaluation.metrics import Scored, score
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.progress import Progress

#: The automatic choice is the kernel SVM up to this many training samples, and the linear one beyond.
_AUTO_KERNEL_SAMPLES = 3000
# These two limits bound the memory.
_MAX_KERNEL_ENTRIES = 60_000_000
_MAX_TRAINING_SAMPLES = 10_000
_CUT_FOLDS = 3
_SECONDS_AN_HOUR = 3600


def machine_kind(choice: str, train: int, test: int) -> type[Machine]:
    """Return the kind of SVM for the user's `choice` and these numbers of samples.

    The size of the test split can make this raise `UserError`, but it never sways the choice.
    """
    use_kernel = choice == "kernel" or (choice == "auto" and train <= _AUTO_KERNEL_SAMPLES)
    if use_kernel and train * (train + test) > _MAX_KERNEL_ENTRIES:
        raise UserError(
            f"The χ² kernel for {train:,} training and {test:,} test samples is past the limit of "
            f"{_MAX_KERNEL_ENTRIES:,} entries. Use the linear SVM, or fewer training samples."
        )
    if train > _MAX_TRAINING_SAMPLES:
        raise UserError(
            f"The limit is {_MAX_TRAINING_SAMPLES:,} training samples, not {train:,}. Train on fewer a class."
        )
    return KernelMachine if use_kernel else LinearMachine


@dataclass(frozen=True, eq=False)
class Trial:
    """One split's samples with their words, and the means to test a method on them.

    `classes` are those of the whole report, of which this split's training samples may lack some.
    """

    inputs: Inputs
    encoded: Encoded
    train: tuple[Sample, ...]
    test: tuple[Sample, ...]
    source: LabelSource
    classes: tuple[str, ...]

    @property
    def samples(self) -> tuple[Sample, ...]:
        """The training samples and then the test samples, which is the order that a `Machine` expects."""
        return self.train + self.test

    def truth(self, samples: Sequence[Sample]) -> np.ndarray:
        """Return whether each sample has each class, (samples, classes)."""
        rows = []
        for sample in samples:
            own_classes = sample.classes(self.source)
            rows.append([name in own_classes for name in self.classes])
        return np.array(rows, bool)

    @cached_property
    def folds(self) -> np.ndarray:
        """A fold for each training sample, with which a machine finds where the background begins."""
        return np.array(folds(self.train, _CUT_FOLDS))

    @cached_property
    def machine(self) -> Machine:
        kind = machine_kind(self.inputs.evaluation.machine, len(self.train), len(self.test))
        return kind(self.truth(self.train), self.folds)

    def softness(self, progress: Progress) -> float:
        """Return the width of the learned tilings' edges, as chosen on the training samples."""
        comparison = Comparison(self.encoded, self.train, self.source, edges=self.inputs.tiling.edges)
        return with_softness(comparison, progress).softness

    def pooler(self, softness: float) -> Pooler:
        """Return a pooler of all of `samples`."""
        return Pooler(self.encoded, self.samples, softness)

    def comparison(self, fitness: str, softness: float) -> Comparison:
        """Return what tilings are ranked on: the training samples, under this fitness function."""
        return Comparison(self.encoded, self.train, self.source, fitness, softness=softness)

    def tested(self, embedding: np.ndarray, progress: Progress) -> Scored:
        """Learn the classes from an embedding, and measure how well that does on the test samples."""
        return self.scored(self.machine.scores(embedding, progress))

    def scored(self, scores: np.ndarray) -> Scored:
        """Measure scores, (test samples, classes), against the test samples' labels."""
        has_a_class = self.machine.truth.any(axis=1)
        truth = self.truth(self.test)
        marked = np.array([[name in sample.difficult for name in self.classes] for sample in self.test], bool)
        scored = score(truth, scores, self._test_hours, not has_a_class.all(), difficult=marked & truth)
        return replace(scored, map_without=without_each_block(truth, scores, self._test_blocks))

    @cached_property
    def _test_blocks(self) -> np.ndarray:
        """The jackknife's block of each test sample. All samples are dealt, so that splits agree on them."""
        block_of = deal_blocks(sample.group or sample.id for sample in self.samples)
        return np.array([block_of[sample.group or sample.id] for sample in self.test])

    @cached_property
    def _test_hours(self) -> float | None:
        """The length of the test samples, or None unless they are all windows of recordings."""
        if not all(sample.interval for sample in self.test):
            return None
        seconds = 0.0
        for sample in self.test:
            timing = read_timing(sample.path)
            first, end = sample.span
            seconds += timing.time(end) - timing.time(first)
        return seconds / _SECONDS_AN_HOUR
