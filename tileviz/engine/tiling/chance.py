"""Is the best tiling's gain more than noise? Some tiling always wins, even on pictures with no layout."""

from dataclasses import dataclass

import numpy as np

#: How many randomly shifted copies of the data set the chance level.
SHUFFLES = 7
#: Shifted data stays under the bound this often.
_CONFIDENCE = 0.995
#: A smaller gain than this is only the rounding of float32.
_ROUNDING = 1e-6

#: The greatest mean divergence for each number of regions.
Best = dict[int, float]


@dataclass(frozen=True)
class Gain:
    """What the best tiling with `regions` regions gains over the undivided frame, before λ.

    `chance` is the mean of that gain when each group of samples is shifted at random, and `bound` the gain
    that shifted data would pass one time in 200. Both are None until they have been computed.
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


def measure_gain(regions: int, real: Best, shuffled: tuple[Best, ...]) -> Gain:
    """Return the gain at that number of regions, beside the gain on the `shuffled` copies if there are any.

    The bound is the upper end of a prediction interval for one more copy, from Student's t:

        mean + t(copies − 1) · standard deviation · √(1 + 1 / copies)
    """
    gain = _over_undivided(real, regions)
    if not shuffled:
        return Gain(regions, gain)

    from scipy.special import stdtrit  # Slow to import.

    copies = len(shuffled)
    by_chance = np.array([_over_undivided(best, regions) for best in shuffled])
    mean = by_chance.mean()
    margin = stdtrit(copies - 1, _CONFIDENCE) * by_chance.std(ddof=1) * np.sqrt(1 + 1 / copies)
    return Gain(regions, gain, chance=float(mean), bound=float(mean + margin))


def _over_undivided(best: Best, regions: int) -> float:
    return best[regions] - best[1]
