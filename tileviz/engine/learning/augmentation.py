"""Data augmentation for the pixel classifier: a pixel's vector as it would be in other light, or magnified.

Both follow from the filter responses themselves, so no picture is filtered again.
"""

from functools import cache

import numpy as np

from tileviz.engine.features.filters import filters_of

#: Each example's brightness is multiplied by e to a random power with this deviation.
_BRIGHTNESS_SPREAD = 0.6
#: Half of the examples keep their size. So where classes differ in size alone, the true examples prevail.
_OCTAVES = (0, 0, 1, -1)


def relit(vectors: np.ndarray, channels: int, random: np.random.Generator) -> np.ndarray:
    """Return each vector at a random brightness."""
    powers = np.array([each.kind.brightness_power for each in filters_of(channels)], np.float32)
    gains = _BRIGHTNESS_SPREAD * random.standard_normal((len(vectors), 1), np.float32)
    return np.asarray(vectors * np.exp(gains * powers))


def rescaled(vectors: np.ndarray, channels: int, random: np.random.Generator) -> np.ndarray:
    """Return each vector as it is, or at double or half the magnification."""
    octaves = random.choice(_OCTAVES, len(vectors))
    varied = np.empty_like(vectors)
    for octave in set(_OCTAVES):
        varied[octaves == octave] = magnified(vectors[octaves == octave], channels, octave)
    return varied


def magnified(vectors: np.ndarray, channels: int, octave: int) -> np.ndarray:
    """Return about what the vectors would be if the picture were doubled (1), kept (0) or halved (−1)."""
    sources, factors = _shift(channels, octave)
    return np.asarray(vectors[:, sources] * factors)


@cache
def _shift(channels: int, octave: int) -> tuple[np.ndarray, np.ndarray]:
    """Return for each value of a magnified vector the place that it is taken from, and its factor.

    In a doubled picture, each scale sees what the next finer one saw. The finest and coarsest stand in for
    those beyond them. Derivatives are per step, so they need a factor only where the steps do not double.
    """
    filters = filters_of(channels)
    places = {(each.plane, each.kind, each.scale): place for place, each in enumerate(filters)}
    sources, factors = [], []
    for place, each in enumerate(filters):
        source = places.get((each.plane, each.kind, each.scale - octave), place)
        is_coarsest = source == place and octave < 0
        stretch = 1 if is_coarsest else 2**octave * filters[source].scale_step / each.scale_step
        sources.append(source)
        factors.append(stretch**-each.kind.size_power)
    return np.array(sources), np.array(factors, np.float32)
