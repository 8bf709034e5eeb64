"""Linear classifiers, and the scores that they give to cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.features.codes import Codes


@dataclass(frozen=True, eq=False)
class Scorer:
    """A point's score for class p is ``weights[p]`` at its word. A cell's is the mean, less ``offsets[p]``.

    The mean, unlike a sum, does not depend on the picture's size. It is taken under a Gaussian of
    `context` times the frame's side, which also gives a score to cells that hold no point.
    """

    weights: np.ndarray
    offsets: np.ndarray
    context: float

    def scores(self, codes: Codes, cells: Cells, classes: list[int]) -> np.ndarray:
        """(classes, cells), weighted by area so that cells of a grid count 1 each."""
        height, width = cells.raster.shape
        x, y = (codes.positions * (width, height)).astype(np.intp).T
        values = [*self.weights[classes][:, codes.words], None]
        sums = [np.bincount(y * width + x, value, height * width).reshape(height, width) for value in values]
        spread = self.context * width, self.context * height
        *totals, points = cells.means(np.array([_blurred(image, spread) for image in sums]))
        means = np.reshape(totals, (len(classes), len(cells))) / np.maximum(points, 1e-12)
        return (means - self.offsets[classes, None]) * cells.areas * len(cells)


def _blurred(image: np.ndarray, spread: tuple[float, float]) -> np.ndarray:
    return cv2.GaussianBlur(
        image.astype(np.float32), (0, 0), spread[0], sigmaY=spread[1], borderType=cv2.BORDER_CONSTANT
    )
