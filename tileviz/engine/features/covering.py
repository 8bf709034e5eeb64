"""Cover a picture's ignored areas with a blur of the rest, for the searches that compare fine detail.

A plain fill would give every picture the same sharp edges, which would pass for a likeness or for a mark.
"""

import math

import cv2
import numpy as np

from tileviz.engine.dataset.model import Area

#: A picture that was shrunk in reading has mixed an area with this many pixels around it.
_BLED = 3
#: The blur is worked out on a square of this many cells a side, and has this deviation in cells.
_CELLS = 32
_BLUR = 2


def hidden_pixels(areas: tuple[Area, ...], shape: tuple[int, ...]) -> np.ndarray:
    """Return which pixels of a picture of this shape may show something of the areas."""
    height, width = shape[:2]
    hidden = np.zeros((height, width), bool)
    for x0, y0, x1, y1 in areas:
        rows = slice(max(int(y0 * height) - _BLED, 0), math.ceil(y1 * height) + _BLED)
        columns = slice(max(int(x0 * width) - _BLED, 0), math.ceil(x1 * width) + _BLED)
        hidden[rows, columns] = True
    return hidden


def covered(picture: np.ndarray, areas: tuple[Area, ...]) -> np.ndarray:
    """Return a picture, (height, width, channels), that owes nothing to the pixels in the areas."""
    return filled(picture, hidden_pixels(areas, picture.shape)) if areas else picture


def filled(picture: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Return a picture with a blur of the rest in the place of the `hidden` pixels."""

    def blurred(values: np.ndarray) -> np.ndarray:
        heeded = np.where(hidden, np.float32(0), np.nan_to_num(values).astype(np.float32))
        cells = cv2.resize(heeded, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        # Far inside an area no blur reaches, and a trace of the picture's mean decides.
        return cv2.GaussianBlur(cells, (0, 0), _BLUR) + 1e-3 * cells.mean()

    weights = blurred(np.ones_like(hidden)).clip(1e-9)
    result = picture.copy()
    for channel in np.moveaxis(result, -1, 0):
        blur = cv2.resize(blurred(channel) / weights, picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)[
            hidden
        ]
        channel[hidden] = blur if picture.dtype.kind == "f" else blur.round()
    return result
