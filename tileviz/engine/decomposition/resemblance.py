"""Let a few painted tokens speak for all that look like them, by way of the vocabulary.

A stroke shows one cow in one light. The vocabulary was learned from many pictures, with no labels, so the
words near a token say what is typical of such things. Each token u, centred and of unit length, becomes

    unit(u + unit(Σ_w exp(u·w / temperature) · w))

over the words w, which are centred and scaled in the same way.
"""

import numpy as np

_TEMPERATURE = 0.125
#: Before that, the mean of a token's four neighbours gets this share of it.
_CONTEXT = 0.6


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors along the last axis scaled to a length of 1. Zero stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


class Resemblance:
    """Draws tokens towards the `words` that they resemble, which are (words, dimensions)."""

    def __init__(self, words: np.ndarray) -> None:
        self._mean = words.mean(axis=0)
        self._words = unit(words - self._mean)

    def __call__(self, tokens: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
        """Return the new vectors, shaped like the tokens, (..., dimensions)."""
        in_context = (1 - _CONTEXT) * tokens + _CONTEXT * surroundings
        own = unit(in_context - self._mean).reshape(-1, len(self._mean))
        typical = np.exp(own @ self._words.T / _TEMPERATURE) @ self._words
        return unit(own + unit(typical)).reshape(tokens.shape)
