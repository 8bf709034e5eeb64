"""Descriptors under which a few strokes speak for all that looks like them, by way of the vocabulary.

A stroke shows one cow in one light. The vocabulary was learned from many pictures, with no labels, so the
words near a token say what is typical of such things. Each token u, centred and of unit length, becomes

    unit(u + unit(Σ_w exp(u·w / temperature) · w))

over the words w, which are centred and scaled in the same way. Features without tokens describe a place
by the mean of the words around it.
"""

from functools import lru_cache

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID
from tileviz.engine.learning.logistic import counts_in_windows, root_shares

#: The sides of the windows whose words describe a place, in steps of the cue words' lattice.
_WINDOWS = (2, 4)
_DIMENSIONS = 256
#: SIFT changes when a thing is turned, which one stroke cannot show, so colour weighs this much more.
_COLOUR_WEIGHT = 1.5
#: The colour words' steps of lightness, of green to red and of blue to yellow.
_COLOUR_STEPS = (6, 9, 9)
#: A colour also counts for those this many steps around it, since one stroke shows only one shade.
_COLOUR_BLUR = (1.0, 0.7, 0.7)
_TEMPERATURE = 0.125
#: Before a token is drawn towards the words, the mean of its four neighbours gets this share of it.
_CONTEXT = 0.6


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors along the last axis scaled to a length of 1. Zero stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def towards_words(words: np.ndarray, tokens: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
    """Return tokens, (..., dimensions), drawn towards the `words` that they resemble."""
    mean = words.mean(axis=0)
    directions = unit(words - mean)
    own = unit((1 - _CONTEXT) * tokens + _CONTEXT * surroundings - mean).reshape(-1, len(mean))
    typical = np.exp(own @ directions.T / _TEMPERATURE) @ directions
    return unit(own + unit(typical)).reshape(tokens.shape)


@lru_cache(maxsize=2)
def _projection(dimensions: int) -> np.ndarray:
    """Return a fixed random matrix that shortens vectors and about keeps their distances."""
    return np.random.default_rng(0).standard_normal((dimensions, _DIMENSIONS), np.float32)


def window_descriptors(words: np.ndarray, codes: Codes) -> np.ndarray:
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
