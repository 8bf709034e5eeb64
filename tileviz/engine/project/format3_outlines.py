"""Lock the accepted outlines of an older project, which has them as boxes with run lengths."""

from dataclasses import replace

import numpy as np

from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.coverage import cover_places
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.retouching import retouched
from tileviz.engine.dataset.shapes import RunLengths


def with_outlines_locked(sample: Sample) -> Sample:
    """Return the sample with its outlines, and the paint on them, as its accepted result.

    Its other boxes are a part of that too, and are still there once it is unlocked.
    """
    shapes = {box: box.shape for box in sample.boxes if isinstance(box.shape, RunLengths) and not box.flags}
    if not shapes or sample.label_images:
        return sample
    width, height = max((shape.width, shape.height) for shape in shapes.values())
    size = min(width, sample.width), min(height, sample.height)
    numbers = np.zeros(size[::-1], np.int32)
    for number, box in enumerate(sample.boxes, 1):
        alone = replace(sample, boxes=(box,), paint=(), label_images=(), unknown=())
        numbers[cover_places(alone, [], size).classes[box.label] > 0.5] = number
    accepted = Accepted.of(numbers, [box.label for box in sample.boxes])
    for stroke in sample.paint:
        accepted = retouched(accepted, stroke, sample.width)
    return replace(sample, accepted=accepted, boxes=tuple(box for box in sample.boxes if box not in shapes))
