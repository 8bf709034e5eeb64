"""Colour words and contrast words: what SIFT, which is grey and normalised, throws away.

Each is a fixed quantisation, so they need no vocabulary. None depends on where in the frame it is.
"""

import cv2
import numpy as np

from tileviz.engine.dataset.codes import COLOUR_WORDS, CUE_GRID, CUE_LEVELS

_A_STEPS = np.array([-25, -14, -7, -2, 2, 7, 14, 28])
_B_STEPS = np.array([-28, -14, -7, -2, 3, 9, 18, 32])

_PLACES = np.mgrid[:CUE_GRID, :CUE_GRID].reshape(2, -1).T.astype(np.float32) / CUE_GRID
_REFERENCES = np.flatnonzero((np.mgrid[:CUE_GRID, :CUE_GRID] % 2 == 0).all(axis=0))


def cue_words(picture: np.ndarray) -> np.ndarray:
    """Return (CUE_GRID, CUE_GRID, 10) word numbers: each place's colour, then how it stands out."""
    lab = cv2.cvtColor(_small(picture).astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    lightness, a, b = lab.T
    colour = (
        np.minimum(lightness * 0.06, 5).astype(int) * 81
        + np.digitize(a, _A_STEPS) * 9
        + np.digitize(b, _B_STEPS)
    )

    # Objects tend to have colours that are unusual in their picture and gathered in one place.
    points = lab * np.array([0.6, 1, 1], np.float32)
    others, places = points[_REFERENCES], _PLACES[_REFERENCES]
    squared = np.vecdot(points, points)[:, None] + np.vecdot(others, others)
    work = 2 * points @ others.T  # Reused, since a fresh megabyte for each step is slow.
    np.subtract(squared, work, out=squared).clip(0, out=squared)
    unusual = np.sqrt(squared, out=work).mean(axis=1)
    alike = np.exp(np.divide(squared, -49, out=work).clip(-20, out=work), out=work)
    mass = alike.sum(axis=1, keepdims=True)
    spread = np.sqrt((alike @ places**2 / mass - (alike @ places / mass) ** 2).clip(0))

    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32) * (100 / 255)
    fine, coarse = _contrast(grey, 0.5), _contrast(grey, 3)
    levels = np.column_stack(
        [
            *(_rank(values) for values in (unusual, fine, coarse, lightness)),
            -1.5 * np.log2(mass / len(others)),
            30 * spread,
            1.7 * np.log2(fine + 0.25) + 3.5,
            1.9 * np.log2(coarse + 0.1) + 6.3,
        ]
    )
    words = (
        levels.clip(0, CUE_LEVELS - 1).astype(int) + COLOUR_WORDS + CUE_LEVELS * np.arange(levels.shape[1])
    )
    return np.column_stack([colour, words]).astype(np.uint16).reshape(CUE_GRID, CUE_GRID, -1)


def _small(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (CUE_GRID, CUE_GRID), interpolation=cv2.INTER_AREA)


def _contrast(grey: np.ndarray, blur: float) -> np.ndarray:
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    slopes = (cv2.Sobel(smooth, -1, across, 1 - across, ksize=1) for across in (0, 1))
    return _small(cv2.magnitude(*slopes)).ravel()


def _rank(values: np.ndarray) -> np.ndarray:
    """Equal values get one rank. Breaking ties by order would smuggle in their position."""
    return np.searchsorted(np.sort(values), values) * CUE_LEVELS / len(values)
