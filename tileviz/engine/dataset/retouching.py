"""What a stroke of the brush or the eraser does to an accepted result."""

import cv2
import numpy as np

from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.coverage import draw_stroke
from tileviz.engine.dataset.model import Paint


def retouched(accepted: Accepted, stroke: Paint, picture_width: int) -> Accepted:
    """Return an accepted result with a stroke on it. No pixel beside the stroke changes its class.

    A stroke of a class makes one object of itself and those of that class that it lies on.
    Any other object that it cuts through falls into its pieces.
    """
    under = np.zeros((accepted.height, accepted.width), np.uint8)
    draw_stroke(under, stroke, accepted.width / picture_width, 1)
    left, top, width, height = cv2.boundingRect(under)
    window = np.s_[top : top + height, left : left + width]
    brushed = under[window].view(bool)

    numbers = accepted.numbers()
    touched = [number for number in np.unique(numbers[window][brushed]).tolist() if number]
    names = list(accepted.names)
    if stroke.label:
        names.append(stroke.label)
    own_number = len(names) if stroke.label else 0
    numbers = _with_room(numbers, own_number)
    numbers[window][brushed] = own_number
    for number in touched:
        pixels = numbers == number
        if names[number - 1] == stroke.label:
            numbers[pixels] = own_number
        elif pixels.any():
            numbers = _in_pieces(numbers, pixels, names[number - 1], names)
    return Accepted.of(numbers, names)


def _with_room(numbers: np.ndarray, highest: int) -> np.ndarray:
    """Return the image in a type that can hold this number too."""
    return numbers.astype(np.promote_types(numbers.dtype, np.min_scalar_type(highest)), copy=False)


def _in_pieces(numbers: np.ndarray, pixels: np.ndarray, name: str, names: list[str]) -> np.ndarray:
    """Give each piece of these pixels but the first a new number, and add its name to `names`."""
    left, top, width, height = cv2.boundingRect(pixels.view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    count, pieces = cv2.connectedComponents(pixels[window].view(np.uint8), connectivity=8)
    numbers = _with_room(numbers, len(names) + count)
    further = pieces > 1
    numbers[window][further] = pieces[further] - 1 + len(names)
    names += [name] * (count - 2)
    return numbers
