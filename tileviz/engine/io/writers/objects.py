"""A picture's objects as the writers take them: each a class, a box and perhaps polygons, all in pixels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Box, Sample
from tileviz.engine.dataset.pieces import Blocks
from tileviz.engine.dataset.shapes import Area, Polygons, Segment, mapped, placement
from tileviz.engine.io.label_images.rasterising import rasterise


class Object(NamedTuple):
    """An object fills its `polygons`, each (corners, 2), or with none its box."""

    label: str
    xyxy: Area
    polygons: Sequence[np.ndarray] = ()


def pieces_as_objects(blocks: Blocks, value: int, label: str) -> list[Object]:
    """Return an object for each piece that has this value."""
    objects = []
    for polygon in blocks.outlines(value):
        x0, y0 = polygon.min(axis=0).tolist()
        x1, y1 = polygon.max(axis=0).tolist()
        objects.append(Object(label, (x0, y0, x1, y1), [polygon]))
    return objects


def objects_of(sample: Sample) -> list[Object]:
    """Return a sample's boxes, and the pieces of each class that only its label images have."""
    objects = [Object(box.label, box.xyxy, _polygons(box, sample)) for box in sample.boxes]
    boxed = {box.label for box in sample.boxes}
    if any(name not in boxed for image in sample.label_images for name in image.classes):
        for name, blocks in _pixels(replace(sample, boxes=())).items():
            if name not in boxed:
                objects += pieces_as_objects(blocks, True, name)
    return objects


def _polygons(box: Box, sample: Sample) -> list[np.ndarray]:
    if box.shape is None:
        return []
    if isinstance(box.shape, Polygons):
        return [mapped(part, placement(box.shape, box.xyxy)) for part in box.shape.parts]
    label_images = sample.label_images if isinstance(box.shape, Segment) else ()
    alone = replace(sample, boxes=(box,), label_images=label_images, unknown=())
    return _pixels(alone)[box.label].outlines(True)


def _pixels(sample: Sample) -> dict[str, Blocks]:
    """Return which pixels each class has, without the strokes, which mark only a part of an object."""
    coverage = rasterise(replace(sample, paint=()), (sample.width, sample.height))
    return {name: Blocks.of(image > 0.5) for name, image in coverage.classes.items()}


def plain_number(value: float) -> float:
    """Return a number of pixels to the hundredth, and as a whole number if it is one."""
    rounded = round(float(value), 2)
    return int(rounded) if rounded.is_integer() else rounded
