"""The measures of one picture, counted in the label image that is exported, so that the two always agree."""

from dataclasses import dataclass

import numpy as np

from tileviz.engine.measuring.pieces import Blocks


@dataclass(frozen=True, eq=False)
class Measures:
    """Each class's area in pixels and its number of pieces, with the `blocks` that they were counted in."""

    areas: dict[str, int]
    pieces: dict[str, int]
    blocks: Blocks


def measure(label_image: np.ndarray, classes: tuple[str, ...]) -> Measures:
    """Measure a label image, in which n is the n-th of `classes`."""
    blocks = Blocks.of(label_image)
    _, *areas = blocks.areas(len(classes) + 1).tolist()
    pieces = [blocks.count_pieces(label) if area else 0 for label, area in enumerate(areas, 1)]
    return Measures(dict(zip(classes, areas, strict=True)), dict(zip(classes, pieces, strict=True)), blocks)
