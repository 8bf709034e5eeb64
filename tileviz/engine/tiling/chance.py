"""Is the best tiling's gain more than noise? Some tiling always wins, even on pictures with no layout."""

from dataclasses import dataclass

import numpy as np

#: How many randomly shifted copies of the data set the chance level.
SHUFFLES = 7
_CONFIDENCE = 0.995
_ROUNDING = 1e-6  # A smaller gain is the noise of float32.


#: The greatest mean divergence for each number of regions.
Best = dict[int, float]


@dataclass(frozen=True)
class Gain:
    """What the best tiling with `regions` regions gains over the undivided frame, before λ.

    `chance` is the mean of that gain when each sample is shifted at random, and `bound` the gain that
    shifted data would pass one time in 200. Both are None until they have been computed.
    """

    regions: int
    gain: float
    chance: float | None = None
    bound: float | None = None

    @property
    def beats_chance(self) -> bool | None:
        return None if self.bound is None else self.gain > max(self.bound, _ROUNDING)

    def __str__(self) -> str:
        if self.gain <= _ROUNDING:
            return "No tiling beats the undivided frame."
        text = f"The best tiling ({self.regions} regions) gains {self.gain:.3g} over the undivided frame"
        if self.chance is None:
            return f"{text}."
        verdict = "more than chance" if self.beats_chance else "no better than chance"
        return f"{text}: {verdict} ({self.chance:.2g} on randomly shifted pictures)."


def measure_gain(regions: int, real: Best, shuffled: tuple[Best, ...]) -> Gain:
    gain = real[regions] - real[1]
    if not shuffled:
        return Gain(regions, gain)
    from scipy.special import stdtrit  # Slow to import.

    gains = np.array([best[regions] - best[1] for best in shuffled])
    # A prediction interval for one more draw, from Student's t.
    margin = stdtrit(len(gains) - 1, _CONFIDENCE) * gains.std(ddof=1) * np.sqrt(1 + 1 / len(gains))
    return Gain(regions, gain, float(gains.mean()), float(gains.mean() + margin))
