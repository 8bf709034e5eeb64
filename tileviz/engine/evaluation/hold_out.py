"""The accuracy of the audit's classifier on one fixed split, rather than by cross-validation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.evaluation.accuracy import _SHARED_TRAINING, Accuracy, Validation, _shares
from tileviz.engine.evaluation.selection import unseen_scores


@dataclass(frozen=True, eq=False)
class _TestSet(Validation):
    """The tested samples of a larger task, which decides whether classes are exclusive."""

    @cached_property
    def exclusive(self) -> bool:
        return self.name_one

    def _draws(self, members: np.ndarray, proportions: np.ndarray, error: float) -> np.ndarray:
        """No tested sample is learned from, so their errors do not go together as those of folds do."""
        return super()._draws(members, proportions, error) * _SHARED_TRAINING


class HoldOut:
    """A test on the samples that the mask `tested` chooses, of a classifier that learns from the others."""

    def __init__(self, kernel: np.ndarray, task: Validation, tested: np.ndarray) -> None:
        self._tested = tested
        self._judge = _TestSet(task.targets[tested], task.groups[tested], name_one=task.exclusive)
        # As in `Validation.scores`, zero is set midway between a class and the rest, but by the others alone.
        learned = ~tested
        known = task.targets[learned]
        unseen = unseen_scores(kernel[np.ix_(learned, learned)], known, task.folds[learned])
        middle = (unseen * (_shares(known) + _shares(~known))).sum(axis=0) / 2
        self._scores = unseen_scores(kernel, task.targets, tested)[tested] - middle

    @property
    def accuracy(self) -> Accuracy:
        return self._judge.judged(self._scores)

    def gain(self, baseline: np.ndarray) -> tuple[float, float]:
        """Return the gain on the tested samples over `baseline`, which scores all, and its error."""
        return self._judge.gain(self._scores, baseline[self._tested])
