"""Is the best tiling's gain more than noise? Some tiling always wins, even on pictures with no layout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

#: This many randomly shifted copies of the data set the chance level, and as many with shuffled labels.
SHUFFLES = 7
#: Such copies stay under the bound this often.
_CONFIDENCE = 0.995
#: A smaller gain than this is only the rounding of float32.
_ROUNDING = 1e-6

#: The greatest mean divergence for each number of regions.
Best = dict[int, float]


@dataclass(frozen=True)
class Gain:
    """What the best tiling with `regions` regions gains over the undivided frame, before λ.

    `chance` is the mean of that gain when each group of samples is shifted at random. `bound` is the gain
    that neither shifted data nor shuffled labels would pass more than one time in 200. Both are None until
    they have been computed.
    """

    regions: int
    gain: float
    chance: float | None = None
    bound: float | None = None

    @property
    def beats_chance(self) -> bool | None:
        """Whether the gain is more than noise, or None if the chance level is not known."""
        if self.bound is None:
            return None
        return self.gain > max(self.bound, _ROUNDING)


def measure_gain(regions: int, real: Best, shifted: Sequence[Best], relabelled: Sequence[Best] = ()) -> Gain:
    """Return the gain at that number of regions, beside the gains on altered copies if there are any.

    Shifts alone would not do. A region that wraps around is more varied than one in a single piece, so on
    pictures that have no layout at all, shifts gain a little less than chance really does.
    """
    gain = _over_undivided(real, regions)
    if not shifted:
        return Gain(regions, gain)
    by_shifts = [_over_undivided(best, regions) for best in shifted]
    bound = _upper_bound(by_shifts)
    if relabelled:
        bound = max(bound, _upper_bound([_over_undivided(best, regions) for best in relabelled]))
    return Gain(regions, gain, chance=float(np.mean(by_shifts)), bound=bound)


def _upper_bound(gains: Sequence[float]) -> float:
    """Return the upper end of a prediction interval for one more copy, from Student's t:

    mean + t(copies − 1) · standard deviation · √(1 + 1 / copies)
    """
    from scipy.special import stdtrit  # Slow to import.

    copies = len(gains)
    margin = stdtrit(copies - 1, _CONFIDENCE) * np.std(gains, ddof=1) * np.sqrt(1 + 1 / copies)
    return float(np.mean(gains) + margin)


def shuffled_order(groups: np.ndarray, kinds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the sample whose labels each sample takes. Groups move as one, and classes keep their sizes.

    `groups` numbers each sample's group from 0, and `kinds` its set of labels. The labels are lined up group
    by group, with like groups together, and are dealt to the groups in a random order. Each group starts at
    a random one of its samples and wraps around, which keeps neighbours in time together.
    """
    by_group = np.argsort(groups, kind="stable")
    members = np.split(by_group, np.cumsum(np.bincount(groups))[:-1])
    givers = sorted(members, key=lambda samples: kinds[samples[0]])
    takers = [members[group] for group in random.permutation(len(members))]
    turned = [np.roll(samples, random.integers(len(samples))) for samples in takers]
    order = np.empty(len(groups), np.intp)
    order[np.concatenate(turned)] = np.concatenate(givers)
    return order


def _over_undivided(best: Best, regions: int) -> float:
    return best[regions] - best[1]
