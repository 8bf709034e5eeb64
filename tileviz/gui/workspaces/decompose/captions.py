"""What the Decompose workspace says of the cell under the pointer."""

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.teaching import SURE

_CLASSES_NAMED = 4


def readout(heatmap: Heatmap, x: float, y: float) -> str:
    """Name the class that is outlined here, or else list the cell's classes by weight and then by score."""
    if heatmap.outline:
        label, certainty = heatmap.outline.at_point(x, y)
        name = heatmap.classes[label - 1] if label else "No class"
        return name if certainty >= SURE else f"{name}, but unsure"
    [cell] = heatmap.cells.at(np.array([[x, y]]))
    weights = heatmap.weights[:, cell]
    scores = heatmap.scores[:, cell]
    strongest = np.lexsort((-scores, -weights))[:_CLASSES_NAMED]
    return "\n".join(
        f"{heatmap.classes[label]}: weight {weights[label]:.2f}, score {scores[label]:+.2f}"
        for label in strongest
    )
