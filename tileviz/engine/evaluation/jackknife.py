"""How far a difference in MAP could be chance, by a paired jackknife over blocks of the test samples.

Each block is left out in turn, and both methods are measured without it. The spread of their difference
gives its standard error. Samples of one group share a block, and a sample keeps its block in every split,
so neither near-copies nor further splits of the same samples pass for more evidence.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.evaluation.metrics import Scored, average_precision

BLOCKS = 20
#: Splits learn from each other's test samples, so their errors go together, which can double the variance.
_SHARED_TRAINING = 2


class Gain(NamedTuple):
    """By how many points of MAP a method is ahead of another. Its 95% interval is `points` ± `margin`.

    The margin is infinite if the test samples are all of one group, and NaN if it was not measured.
    """

    points: float
    margin: float

    @property
    def within_noise(self) -> bool:
        """Whether the interval holds zero, so that either method may be the better."""
        return abs(self.points) <= self.margin


def deal_blocks(groups: Iterable[str]) -> dict[str, int]:
    """Return a block for each of these groups. They are dealt out in turn, in order of name."""
    return {group: number % BLOCKS for number, group in enumerate(sorted(set(groups)))}


def without_each_block(truth: np.ndarray, scores: np.ndarray, blocks: np.ndarray) -> dict[int, float]:
    """Return the MAP, in percent, with each of the samples' `blocks` left out. It is NaN if none is left.

    A class that lies wholly within a block keeps its precision, so every MAP is of the same classes.
    """

    def precision(label: int, kept: np.ndarray) -> float:
        rows = kept if truth[kept, label].any() else slice(None)
        return average_precision(truth[rows, label], scores[rows, label])

    present = np.flatnonzero(truth.any(axis=0)).tolist()
    found = {}
    for block in np.unique(blocks).tolist():
        kept = blocks != block
        found[block] = (
            100 * float(np.mean([precision(label, kept) for label in present])) if kept.any() else math.nan
        )
    return found


def paired_gain(pairs: Sequence[tuple[Scored, Scored]]) -> Gain:
    """Return the mean lead of the first method over the second, given both their scores on each split."""
    from scipy.special import stdtrit  # It is slow to import.

    leads = [ours.values["map"] - theirs.values["map"] for ours, theirs in pairs]
    points = float(np.mean(leads))
    partial_leads = [_partial_leads(ours, theirs) for ours, theirs in pairs]
    blocks = sorted({block for split in partial_leads for block in split})
    if len(blocks) < 2:
        return Gain(points, math.inf if blocks else math.nan)
    # A split that does not test a block is the same without it.
    by_split = [
        [split.get(block, lead) for block in blocks] for split, lead in zip(partial_leads, leads, strict=True)
    ]
    variance = (len(blocks) - 1) * np.nanmean(by_split, axis=0).var()
    if len(pairs) > 1:
        variance *= _SHARED_TRAINING
    return Gain(points, float(stdtrit(len(blocks) - 1, 0.975) * np.sqrt(variance)))


def _partial_leads(ours: Scored, theirs: Scored) -> Mapping[int, float]:
    return {block: value - theirs.map_without[block] for block, value in ours.map_without.items()}
