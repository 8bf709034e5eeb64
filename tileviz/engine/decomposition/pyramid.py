"""The layout of LP-SPM's classifiers: (classes, `PARTS`, words), with weights for each part of an object."""

import cv2
import numpy as np

#: The first parts are three horizontal bands, and the next are four quarters.
BANDS = slice(0, 3)
QUARTERS = slice(3, 7)
#: The bands and the quarters together are the sub-regions. The last part is the whole object.
SUB_REGIONS = slice(0, 7)
WHOLE_OBJECT = 7
PARTS = 8


def object_parts(image: np.ndarray) -> list[np.ndarray]:
    """Return a truth image for each part of the object in `image`. The parts divide its bounding box."""
    solid = image >= image.max() / 2
    left, top, width, height = cv2.boundingRect(solid.astype(np.uint8))
    rows, columns = np.indices(image.shape)
    # What is faint enough to lie outside the box goes to the nearest part.
    down = (rows + 0.5 - top).clip(0)
    across = (columns + 0.5 - left).clip(0)
    band = np.minimum(3 * down // height, 2)
    bands = [image * (band == number) for number in range(3)]
    upper = down < height / 2
    on_left = across < width / 2
    quarters = [upper & on_left, upper & ~on_left, ~upper & on_left, ~upper & ~on_left]
    return [*bands, *(image * quarter for quarter in quarters), image]


def spread_evenly(pyramid: np.ndarray) -> np.ndarray:
    """Return a word's weight for each class if the word were spread evenly over the sub-regions."""
    return pyramid[:, BANDS].mean(axis=1) + pyramid[:, QUARTERS].mean(axis=1) + pyramid[:, WHOLE_OBJECT]
