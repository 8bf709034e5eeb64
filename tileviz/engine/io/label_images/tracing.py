"""Trace the outlines of a sample's label images and shapes, for drawing."""

from dataclasses import replace

import cv2
import numpy as np

from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.progress import QUIET, Progress

#: Outlines are traced on an image whose longer side has this many pixels.
_SIDE = 768
#: An outline may stray from the pixels' edges by this many of them, which takes the stairs out of it.
_TOLERANCE = 1.2

#: Each class's closed lines, each (corners, 2) in the unit square.
Traced = dict[str, list[np.ndarray]]


def trace_shapes(sample: Sample, progress: Progress = QUIET) -> Traced:
    """Return the outlines of all that is more exact than a box. Raise `UserError` if a file is unreadable."""
    if not sample.has_shapes:
        return {}
    scale = _SIDE / max(sample.width, sample.height)
    size = (max(round(sample.width * scale), 1), max(round(sample.height * scale), 1))
    shaped = replace(sample, boxes=tuple(box for box in sample.boxes if box.shape), paint=())
    traced = {}
    for name, image in rasterise(shaped, size).classes.items():
        progress.check()
        contours, _ = cv2.findContours((image > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        simplified = [cv2.approxPolyDP(contour, _TOLERANCE, closed=True) for contour in contours]
        if simplified:
            traced[name] = [(contour.reshape(-1, 2) + 0.5) / size for contour in simplified]
    return traced
