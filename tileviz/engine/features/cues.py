"""Colour words and contrast words: what SIFT, which is grey and normalised, throws away.

Each is a fixed quantisation, so they need no vocabulary. None depends on where in the frame it is.
A *place* is a cell of a grid of `CUE_GRID` a side, and places go row by row.
"""

from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.codes import COLOUR_WORDS, CUE_GRID, CUE_LEVELS

#: A colour word is one of 6 steps of CIELAB's lightness, by 9 of a, by 9 of b. The edges crowd near grey.
_LIGHTNESS_STEPS = 6
_MOST_LIGHTNESS = 100
_A_EDGES = np.array([-25, -14, -7, -2, 2, 7, 14, 28])
_B_EDGES = np.array([-28, -14, -7, -2, 3, 9, 18, 32])

#: In comparing colours, lightness counts for less than a and b, since shading changes it.
_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)
#: Two colours at a distance d are alike by exp(-(d / _ALIKE_DISTANCE)²).
_ALIKE_DISTANCE = 7
#: Lower exponents make no difference, and are slow.
_LEAST_EXPONENT = -20
#: The blurs, in pixels, under which fine and coarse contrast are measured.
_FINE_BLUR = 0.5
_COARSE_BLUR = 3

_CELLS = np.mgrid[:CUE_GRID, :CUE_GRID].reshape(2, -1).T
#: Each place's colour is compared with those of every second row and column.
_REFERENCES = np.flatnonzero((_CELLS % 2 == 0).all(axis=1))
_REFERENCE_POSITIONS = _CELLS[_REFERENCES].astype(np.float32) / CUE_GRID
_ONES = np.ones(len(_REFERENCES), np.float32)
#: Each reference's 1, its position and its position squared, whose weighted sums give a mean and a spread.
_REFERENCE_POWERS = np.column_stack([_ONES, _REFERENCE_POSITIONS, _REFERENCE_POSITIONS**2])
#: These factors turn a colour into one number, which in practice no other colour has.
_COLOUR_KEY = np.array([1e6, 1e3 * np.e, np.pi])


class _Rarity(NamedTuple):
    """How each place's colour stands to the rest of the picture.

    Objects tend to have colours that are unusual in their picture, and gathered in one spot.
    """

    #: The mean distance to the other colours, (places,).
    distance: np.ndarray
    #: The share of the picture that has a like colour, (places, 1).
    share: np.ndarray
    #: The standard deviation of where those like colours lie, down and across, (places, 2).
    spread: np.ndarray


def cue_words(picture: np.ndarray) -> np.ndarray:
    """Return (CUE_GRID, CUE_GRID, 10) word numbers: each place's colour, then how it stands out."""
    lab = cv2.cvtColor(_at_places(picture).astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    lightness, a, b = lab.T
    rarity = _rarity(lab)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32) * (_MOST_LIGHTNESS / 255)
    fine = _contrast(grey, _FINE_BLUR)
    coarse = _contrast(grey, _COARSE_BLUR)

    within_picture = [_rank(values) for values in (rarity.distance, fine, coarse, lightness)]
    # The gains and offsets lay the usual range of each measure over the `CUE_LEVELS`.
    absolute = [
        -1.5 * np.log2(rarity.share),
        30 * rarity.spread,
        1.7 * np.log2(fine + 0.25) + 3.5,
        1.9 * np.log2(coarse + 0.1) + 6.3,
    ]
    levels = np.column_stack(within_picture + absolute).clip(0, CUE_LEVELS - 1).astype(int)
    _, cue_count = levels.shape
    first_words = COLOUR_WORDS + CUE_LEVELS * np.arange(cue_count)

    words = np.column_stack([_colour_words(lightness, a, b), first_words + levels])
    return words.astype(np.uint16).reshape(CUE_GRID, CUE_GRID, -1)


def _at_places(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (CUE_GRID, CUE_GRID), interpolation=cv2.INTER_AREA)


def _colour_words(lightness: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    lightness_step = np.minimum(lightness * (_LIGHTNESS_STEPS / _MOST_LIGHTNESS), _LIGHTNESS_STEPS - 1)
    steps = (lightness_step.astype(int), np.digitize(a, _A_EDGES), np.digitize(b, _B_EDGES))
    return np.ravel_multi_index(steps, (_LIGHTNESS_STEPS, len(_A_EDGES) + 1, len(_B_EDGES) + 1))


def _rarity(lab: np.ndarray) -> _Rarity:
    """Compare each colour with the references. One that recurs, as greys and plain skies do, is done once."""
    colours = lab * _LAB_WEIGHTS
    _, firsts, kinds = np.unique(colours.astype(float) @ _COLOUR_KEY, return_index=True, return_inverse=True)
    distinct = colours[firsts]
    references = colours[_REFERENCES]

    # One product gives every |c|² − 2·c·r + |r|². Its array then serves each step, since fresh ones are slow.
    left = np.column_stack([np.vecdot(distinct, distinct), distinct, np.ones_like(firsts, np.float32)])
    right = np.vstack([_ONES, -2 * references.T, np.vecdot(references, references)])
    squared = left @ right
    np.abs(squared, out=squared)  # Rounding can take a distance of 0 just below it.
    distance = np.sqrt(squared) @ _ONES / len(references)

    exponents = np.multiply(squared, -1 / _ALIKE_DISTANCE**2, out=squared)
    exponents.clip(_LEAST_EXPONENT, 0, out=exponents)
    alike = np.exp(exponents, out=exponents)
    alike_count, position_sum, square_sum = np.hsplit(alike @ _REFERENCE_POWERS, [1, 3])
    spread = np.sqrt((square_sum / alike_count - (position_sum / alike_count) ** 2).clip(0))
    return _Rarity(distance[kinds], alike_count[kinds] / len(references), spread[kinds])


def _contrast(grey: np.ndarray, blur: float) -> np.ndarray:
    """Return the mean steepness of the blurred picture at each place."""
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    down = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, ksize=1)
    across = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1)
    return _at_places(np.sqrt(down * down + across * across)).ravel()


def _rank(values: np.ndarray) -> np.ndarray:
    """Return each value's rank, from 0 to `CUE_LEVELS`.

    Equal values get one rank, since breaking ties by order would smuggle in their position.
    """
    return np.searchsorted(np.sort(values), values) * CUE_LEVELS / len(values)
