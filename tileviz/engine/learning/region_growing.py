"""Seeded region growing, which carries a Background stroke up to the edges of the things beside it.

People paint well clear of edges. The pixels between would teach nothing, and outlines would swell into them.
"""

import cv2
import numpy as np

#: A region grows at most this many pixels from its stroke.
REACH = 48
#: Noise is first blurred with the first σ, and a stroke's own colour at each place is taken with the second.
_SIGMAS = (1, 4)
#: A colour may differ from the stroke's by this many times the usual difference on the stroke, and this more.
_TOLERANCE = 5
_LEAST_TOLERANCE = 2 / 255
#: If more than this share of the classes' paint passes for background, colour cannot stop a region.
_MOST_ALIKE = 0.25


def grown(values: np.ndarray, seeds: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the `seeds` with the pixels of like colour that join them.

    `values` are (height, width, channels), from 0 to 1. `classes` marks the paint that is no background.
    Without any, nothing shows that the things differ in colour, and the seeds stay as they are.
    """
    if not (seeds.any() and classes.any()):
        return seeds
    of_noise, of_stroke = _SIGMAS
    colours = _blurred(values, of_noise)
    weights = seeds[..., None].astype(np.float32)
    on_seeds = _blurred(colours * weights, of_stroke)[seeds] / _blurred(weights, of_stroke)[seeds]
    # OpenCV numbers the seeds from 1, row by row, which is also their order in `on_seeds`.
    distances, nearest = cv2.distanceTransformWithLabels(
        (~seeds).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    offsets = colours - on_seeds.take(nearest - 1, axis=0)
    differences = np.sqrt(np.einsum("yxc,yxc->yx", offsets, offsets))
    is_alike = differences < _TOLERANCE * np.median(differences[seeds]) + _LEAST_TOLERANCE
    if is_alike[classes].mean() > _MOST_ALIKE:
        return seeds
    is_open = seeds | (is_alike & (distances < REACH) & ~classes)
    count, pieces = cv2.connectedComponents(is_open.view(np.uint8), connectivity=4)
    is_seeded = np.bincount(pieces[seeds], minlength=count) > 0
    return np.asarray(is_seeded.take(pieces))


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma).reshape(image.shape)
