"""A picture's objects as the writers take them: each a class, a box and perhaps polygons, all in pixels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Box, Dataset, Flag, Sample
from tileviz.engine.dataset.shapes import Area, Polygons, Segment, mapped, placement
from tileviz.engine.decomposition.segmentation import enlarged
from tileviz.engine.io.label_images.own_objects import own_segmentation
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.measuring.objects import Objects, find_objects
from tileviz.engine.measuring.pieces import Blocks

#: A polygon may stray this many pixels out of its picture, as rounding makes it do.
_OVERSHOOT = 0.5


class Object(NamedTuple):
    """An object fills its `polygons`, each (corners, 2), or with none its box."""

    label: str
    xyxy: Area
    polygons: Sequence[np.ndarray] = ()
    flags: tuple[Flag, ...] = ()

    @property
    def rectangle(self) -> np.ndarray:
        """The box as a polygon."""
        x0, y0, x1, y1 = self.xyxy
        return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def lists_every_object(sample: Sample, dataset: Dataset) -> bool:
    """Say whether the rest of a picture is background. Paint or a class's label shows that it may not be."""
    holds_a_class = sample.paint or any(label in dataset.counts["boxes"] for label in sample.labels)
    return sample.is_annotated or not holds_a_class


def has_polygons(sample: Sample) -> bool:
    """Say whether any of a sample's objects is more exact than a box, without reading its label images."""
    return any(box.shape for box in sample.boxes) or bool(sample.accepted or _only_in_label_images(sample))


def _only_in_label_images(sample: Sample) -> set[str]:
    classes = {name for image in sample.label_images for name in image.classes}
    return classes - {box.label for box in sample.boxes}


def outlined_objects(objects: Objects, classes: Sequence[str]) -> list[Object]:
    """Return numbered objects in their order, each with a polygon for each of its pieces."""
    outlined = []
    for cutout in objects:
        corner = cutout.xyxy[:2]
        polygons = [polygon + corner for polygon in Blocks.of(cutout.mask).outlines(True)]
        outlined.append(Object(classes[cutout.label - 1], cutout.xyxy, polygons))
    return outlined


def objects_of(sample: Sample) -> list[Object]:
    """Return what was accepted of a sample, or its boxes and the objects that only its label images have."""
    if sample.accepted:
        return _drawn_objects(sample, sample.accepted.classes)
    objects = [Object(box.label, box.xyxy, _polygons(box, sample), box.flags) for box in sample.boxes]
    # Each class is read alone, since those of several channels may overlap.
    for name in sorted(_only_in_label_images(sample)):
        objects += _drawn_objects(replace(sample, boxes=()), (name,))
    return objects


def _drawn_objects(sample: Sample, classes: tuple[str, ...]) -> list[Object]:
    """Return the objects that a sample's labels number, and the unsplit pieces of those that they do not."""
    own = own_segmentation(sample, classes)
    objects = find_objects(own.labels, "off", given=own.given)
    return outlined_objects(Objects(enlarged(objects.numbers, own.size), objects.labels), classes)


def _polygons(box: Box, sample: Sample) -> list[np.ndarray]:
    if box.shape is None:
        return []
    if isinstance(box.shape, Polygons):
        parts = [mapped(part, placement(box.shape, box.xyxy)) for part in box.shape.parts]
        far_corner = np.add((sample.width, sample.height), _OVERSHOOT)
        if all(((part >= -_OVERSHOOT) & (part <= far_corner)).all() for part in parts):
            return parts  # Any other is traced from its pixels, which cuts it to the picture.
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
