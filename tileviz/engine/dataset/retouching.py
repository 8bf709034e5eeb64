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
    from scipy import ndimage  # It is slow to import.

    under = np.zeros((accepted.height, accepted.width), np.uint8)
    draw_stroke(under, stroke, accepted.width / picture_width, 1)
    _, top, _, height = cv2.boundingRect(under)
    covered = accepted.band(range(top, top + height))[under[top : top + height] > 0]
    touched = set(np.unique(covered).tolist()) - {0}
    if not (touched or (stroke.label and height)):
        return accepted

    # Only the rows of the stroke and of what it touches are unpacked, since a picture may be huge.
    reached = [top, top + height - 1, *accepted.rows_of(touched)]
    rows = range(min(reached), max(reached) + 1)
    numbers = accepted.band(rows)
    names = [*accepted.names, stroke.label] if stroke.label else list(accepted.names)
    own_number = len(names) if stroke.label else 0
    numbers[under[rows.start : rows.stop] > 0] = own_number
    windows = ndimage.find_objects(numbers, len(names))
    for number in sorted(touched):
        if window := windows[number - 1]:  # Otherwise the stroke has covered all of it.
            around = numbers[window]
            if names[number - 1] == stroke.label:
                around[around == number] = own_number
            else:
                _number_pieces(around, number, names)
    return accepted.with_band(rows, numbers, names)


def _number_pieces(numbers: np.ndarray, number: int, names: list[str]) -> None:
    """Give each piece of an object but the first a new number, and add its class to `names`."""
    labels, pieces = cv2.connectedComponents((numbers == number).view(np.uint8), connectivity=8)
    further = pieces > 1
    numbers[further] = len(names) + pieces[further] - 1
    names += [names[number - 1]] * (labels - 2)
