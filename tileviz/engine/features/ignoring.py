"""Take the words of the ignored areas, which describe only their cover, out of a sample's codes."""

import math
from dataclasses import replace

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Area, Sample, outside
from tileviz.engine.features import sift
from tileviz.engine.features.kinds import Kind


def margin_of(sample: Sample, kind: Kind) -> float:
    """Return how far beyond an area, as a share of the frame, a still's words can see into it.

    SIFT sees a fixed number of pixels, which is more of a small picture. A video has no margin, since what
    moves just beside a clock still counts.
    """
    if sample.frames:
        return 0
    if kind.network:
        return kind.patch / 2
    pixels = min(max(sample.width * sample.height, sift.MIN_PIXELS), kind.max_pixels)
    return kind.patch / 2 * math.sqrt(kind.max_pixels / pixels)


def without_areas(codes: Codes, areas: tuple[Area, ...], margin: float) -> Codes:
    """Drop the words in the areas. Patches must fill their lattice, so those take the nearest one outside."""
    kept = codes.only(outside(areas, codes.positions, margin))
    _, rows, columns, _ = codes.patches.shape
    hidden = ~outside(areas, sift.lattice(columns, rows), margin).reshape(rows, columns)
    if not hidden.any():
        return kept
    if hidden.all():
        return replace(kept, patches=np.zeros_like(codes.patches))
    from scipy.ndimage import distance_transform_edt  # Slow to import.

    row, column = distance_transform_edt(hidden, return_distances=False, return_indices=True)
    return replace(kept, patches=codes.patches[:, row, column])
