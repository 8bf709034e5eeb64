"""Vectors that stand in for tokens, so that strokes can teach features that have none."""

from functools import lru_cache

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID
from tileviz.engine.decomposition.logistic import counts_in_windows, root_shares
from tileviz.engine.decomposition.resemblance import unit

#: The sides of the windows whose words describe a place, in steps of the cue words' lattice.
_WINDOWS = (2, 4)
_DIMENSIONS = 256
#: SIFT changes when a thing is turned, which one stroke cannot show, so colour weighs this much more.
_COLOUR_WEIGHT = 1.5
#: The colour words' steps of lightness, of green to red and of blue to yellow.
_COLOUR_STEPS = (6, 9, 9)
#: A colour also counts for those this many steps around it, since one stroke shows only one shade.
_COLOUR_BLUR = (1.0, 0.7, 0.7)


@lru_cache(maxsize=2)
def _projection(dimensions: int) -> np.ndarray:
    """Return a fixed random matrix that shortens vectors and about keeps their distances."""
    return np.random.default_rng(0).standard_normal((dimensions, _DIMENSIONS), np.float32)


def stand_in_tokens(words: np.ndarray, codes: Codes) -> np.ndarray:
    """Return what is near each place as a short vector of unit length, (rows, columns, dimensions).

    `words` are the vocabulary's centres. A stroke meets only a few of them, so their mean takes the place of
    their histogram, and lets similar words count as well.
    """
    from scipy import ndimage  # Slow to import.

    centred = unit(words - words.mean(axis=0))
    blocks = []
    for counts, colours, contrasts in counts_in_windows(codes, len(words), _WINDOWS):
        texture = unit(counts @ centred)
        shades = ndimage.gaussian_filter(colours.reshape(-1, *_COLOUR_STEPS), (0, *_COLOUR_BLUR), truncate=2)
        shades = shades.reshape(colours.shape)
        blocks += [texture, _COLOUR_WEIGHT * root_shares(shades), root_shares(contrasts)]
    vectors = np.hstack(blocks)
    shortened = unit(vectors @ _projection(vectors.shape[1]))
    return shortened.reshape(STANDARD_GRID, STANDARD_GRID, -1)
