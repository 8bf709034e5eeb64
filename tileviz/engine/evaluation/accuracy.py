"""Estimate how well histograms tell classes apart, in a fraction of the time that an SVM would take.

The estimate is the cross-validated accuracy of kernel ridge regression. Samples of one group, such as
near-copies, share a fold and count as one in the uncertainty.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tileviz.engine.evaluation.intervals import score_interval
from tileviz.engine.evaluation.selection import unseen_scores

FOLDS = 10
#: Folds learn from each other's samples, so their errors go together. That can double the variance, since
#: each pair of samples meets twice: once with each of them as the one tested.
_SHARED_TRAINING = 2


class Accuracy(NamedTuple):
    """The mean over classes of the share told rightly, its standard `error`, and `chance`, from 0 to 1.

    Its 95% interval runs from `low` to `high`.
    """

    value: float
    error: float
    chance: float
    low: float
    high: float


def interval_text(value: float, low: float, high: float) -> str:
    """Return percentages as in "93% (81–98)". The interval is rounded outwards, so it claims no more."""
    return f"{value:.0f}% ({math.floor(round(low, 3))}–{math.ceil(round(high, 3))})"


def hellinger_kernel(histograms: np.ndarray) -> np.ndarray:
    """Return the kernel, (samples, samples), of counts (samples, words) or (samples, regions, words).

    Each sample's counts are scaled to add up to 1 and square-rooted, so a region weighs as its words do.
    """
    counts = histograms.reshape(len(histograms), -1).astype(np.float32)
    counts /= counts.sum(axis=1, keepdims=True).clip(1e-9)
    roots = np.sqrt(counts, out=counts)
    return roots @ roots.T


@dataclass(frozen=True, eq=False)
class Validation:
    """The labels and folds on which kernels are tested.

    `truth` is (samples, classes) and boolean, and `groups` numbers each sample's group. If no sample has
    two classes, the task is to name a sample's class, and those with none are one class more. Otherwise
    it is to say of each class whether the sample has it, and chance is a half. With `name_one` it is
    always to name one class, and any of the sample's own is right, as in Evaluate.
    """

    truth: np.ndarray
    groups: np.ndarray
    seed: int = 0
    name_one: bool = False

    @cached_property
    def exclusive(self) -> bool:
        """Whether the task is to name one class for each sample."""
        return self.name_one or bool(self.truth.sum(axis=1).max() <= 1)

    @cached_property
    def targets(self) -> np.ndarray:
        """The `truth`, and where classes are exclusive a last column for any samples that have none."""
        unlabelled = ~self.truth.any(axis=1)
        if self.exclusive and unlabelled.any():
            return np.column_stack([self.truth, unlabelled])
        return self.truth

    @cached_property
    def folds(self) -> np.ndarray:
        """A fold for each sample. Groups stay whole, and each class's groups are dealt out in turn."""
        _, firsts, group_of = np.unique(self.groups, return_index=True, return_inverse=True)
        rarest_class = (self.targets[firsts] / self.targets.sum(axis=0).clip(1)).argmax(axis=1)
        shuffle = np.random.default_rng(self.seed).random(len(firsts))
        turn = np.lexsort((shuffle, rarest_class)).argsort()
        return turn[group_of] % FOLDS

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        """Return each sample's score for each of `targets`, as learned from the other folds.

        Zero lies midway between the mean scores of a class and of the rest, so a rare class is not outvoted.
        """
        scores = unseen_scores(kernel, self.targets, self.folds)
        of_members = (scores * _shares(self.targets)).sum(axis=0)
        of_others = (scores * _shares(~self.targets)).sum(axis=0)
        return scores - (of_members + of_others) / 2

    def accuracy(self, kernel: np.ndarray) -> Accuracy:
        """Return the accuracy over all classes that a kernel, (samples, samples), reaches."""
        return self.judged(self.scores(kernel))

    def judged(self, scores: np.ndarray, only: int | None = None) -> Accuracy:
        """Return the accuracy of `scores`: over all classes, or of telling the class `only` from the rest."""
        right, members = self._outcomes(scores, only)
        proportions = (right & members).sum(axis=0) / members.sum(axis=0)
        chance = 0.5
        if self.exclusive and only is None:
            right_answers = np.mean([members[own].sum(axis=1).mean() for own in members.T])
            chance = float(right_answers / members.shape[1])
        error = self._error(right, members)
        low, high = score_interval(proportions, self._draws(members, proportions, error))
        return Accuracy(float(proportions.mean()), error, chance, low, high)

    def gain(self, scores: np.ndarray, baseline: np.ndarray, only: int | None = None) -> tuple[float, float]:
        """Return by how much `scores` are more accurate than `baseline`, and that gain's standard error."""
        right, members = self._outcomes(scores, only)
        right_before, _ = self._outcomes(baseline, only)
        change = right.astype(np.float32) - right_before
        return float((change * _shares(members)).sum(axis=0).mean()), self._error(change, members)

    def _outcomes(self, scores: np.ndarray, only: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return whether each sample is told rightly in each set of samples, and whether it is in that set.

        The sets are the classes, or for questions of yes and no each class and the rest beside it.
        """
        if self.exclusive and only is None:
            members = self.targets
            right = members & np.take_along_axis(members, scores.argmax(axis=1)[:, None], axis=1)
        else:
            columns = slice(None) if only is None else [only]
            said, has = scores[:, columns] > 0, self.targets[:, columns]
            right, members = np.hstack([said, ~said]), np.hstack([has, ~has])
        present = members.any(axis=0)
        return right[:, present], members[:, present]

    def _error(self, outcomes: np.ndarray, members: np.ndarray) -> float:
        """Return the standard error of the mean of the sets' mean outcomes, with each group as one draw."""
        shares = _shares(members)
        deviations = (outcomes - (outcomes * shares).sum(axis=0)) * shares
        _, group_of = np.unique(self.groups, return_inverse=True)
        by_group = np.bincount(group_of, deviations.mean(axis=1))
        return float(np.linalg.norm(by_group))

    def _draws(self, members: np.ndarray, proportions: np.ndarray, error: float) -> np.ndarray:
        """Return how many independent draws each set of samples is worth.

        A group is one draw, and groups of unequal size are worth fewer (Kish's effective number). Sets that
        share groups may err together. Then the standard `error` is more than those draws explain.
        """
        _, group_of = np.unique(self.groups, return_inverse=True)
        draws = np.array([own.sum() ** 2 / np.square(np.bincount(group_of[own])).sum() for own in members.T])
        explained = (proportions * (1 - proportions) / draws).sum() / len(draws) ** 2
        design_effect = max(1, error**2 / explained) if explained else 1
        return draws / (design_effect * _SHARED_TRAINING)


def _shares(members: np.ndarray) -> np.ndarray:
    """Return each sample's weight in the mean of each column's members."""
    return members / members.sum(axis=0).clip(1)
