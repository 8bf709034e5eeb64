"""A sample's own labels at the picture's size: each pixel's class, and the objects that they tell apart."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tileviz.engine.dataset import run_lengths
from tileviz.engine.dataset.model import Box, LabelImage, Sample
from tileviz.engine.dataset.shapes import Polygons, RunLengths, mapped, placement, stretching
from tileviz.engine.decomposition.segmentation import Segmentation, enlarged, label_type
from tileviz.engine.io.label_images.rasterising import label_values
from tileviz.engine.measuring.pieces import Window

_PIECES_AN_OBJECT = 2


def own_segmentation(sample: Sample, classes: tuple[str, ...], numbered: bool = False) -> Segmentation:
    """Return what was accepted of a sample, or else its label images and boxes, without its paint.

    Each box is one object, and so is each value of a label image that numbers objects. One with a single
    value does so only if its dataset is known to be `numbered`. Where boxes overlap, the smaller shows.
    Any class that is not one of `classes` is background.
    """
    size = (sample.width, sample.height)
    if sample.accepted:
        locked = sample.accepted.labels(classes).astype(label_type(classes))
        return Segmentation(classes, locked, size, given=sample.accepted.numbers())
    shape = (sample.height, sample.width)
    label_of = {name: label for label, name in enumerate(classes, 1)}
    labels = np.zeros(shape, label_type(classes))
    numbers = np.zeros(shape, np.int32)
    unknown = np.full(shape, not sample.is_annotated)
    values = [enlarged(label_values(image), size) for image in sample.label_images]
    for image, pixels in zip(sample.label_images, values, strict=True):
        regions = _regions_at(image, pixels)
        own = np.array([0, *(label_of.get(each.label or "", 0) for each in image.regions)], labels.dtype)
        has_class = own[regions] > 0
        unknown |= regions == 0
        labels[has_class] = own[regions[has_class]]
        is_numbered = (numbered or has_values_alike(image)) and _are_objects(regions * has_class)
        numbers[has_class] = regions[has_class] + numbers.max() if is_numbered else 0

    in_label_images = labels.copy()
    largest_first = sorted((box for box in sample.boxes if box.label in label_of), key=_area, reverse=True)
    for number, box in enumerate(largest_first, int(numbers.max()) + 1):
        window, mask = _cutout(box, sample, values)
        if box.shape is None and (in_label_images[window] == label_of[box.label]).any():
            continue  # It only bounds those pixels.
        labels[window][mask] = label_of[box.label]
        numbers[window][mask] = number
    unknown &= labels == 0
    for box in sample.unknown:
        window, mask = _cutout(box, sample, values)
        unknown[window][mask] = True
    labels[unknown] = 0
    return Segmentation(
        classes,
        labels,
        size,
        given=numbers if numbers.any() else None,
        unknown=unknown if unknown.any() else None,
    )


def has_values_alike(image: LabelImage) -> bool:
    """Say whether several of a label image's values have one class, as the numbers of objects do."""
    return len(image.classes) < sum(bool(region.label) for region in image.regions)


def _are_objects(numbers: np.ndarray) -> bool:
    """Say whether values lie in few pieces each. Those of classes that were merged into one do not."""
    from skimage.measure import label

    _, pieces = label(numbers, return_num=True)
    return bool(pieces <= _PIECES_AN_OBJECT * np.count_nonzero(np.bincount(numbers.ravel())[1:]))


def _area(box: Box) -> float:
    x0, y0, x1, y1 = box.xyxy
    return (x1 - x0) * (y1 - y0)


def _regions_at(image: LabelImage, pixels: np.ndarray) -> np.ndarray:
    """Return which of a label image's regions each pixel lies in, counted from 1, or 0 for none."""
    if not image.regions:
        return np.zeros(pixels.shape, np.int32)
    values = np.array([region.value for region in image.regions]).astype(pixels.dtype)
    order = np.argsort(values).astype(np.int32)
    nearest = order.take(np.searchsorted(values[order], pixels), mode="clip")
    return np.where(values[nearest] == pixels, nearest + 1, 0)


def _cutout(box: Box, sample: Sample, values: Sequence[np.ndarray]) -> tuple[Window, np.ndarray]:
    """Return the rows and columns round an object, and its pixels in those. It has at least one."""
    x0, y0, x1, y1 = box.xyxy
    shape = box.shape
    start, stop = (math.floor, math.ceil) if shape else (round, round)
    left = min(max(start(x0), 0), sample.width - 1)
    top = min(max(start(y0), 0), sample.height - 1)
    width = max(min(stop(x1), sample.width) - left, 1)
    height = max(min(stop(y1), sample.height) - top, 1)
    window = (slice(top, top + height), slice(left, left + width))
    whole = np.ones((height, width), bool)
    if shape is None:
        return window, whole
    to_window = stretching((-left, -top, 1 - left, 1 - top)) @ placement(shape, box.xyxy)
    if isinstance(shape, Polygons):
        parts = [mapped(part, to_window) for part in shape.parts]
        mask = run_lengths.decode(run_lengths.fill(parts, width, height))
    elif isinstance(shape, RunLengths):
        # OpenCV has whole numbers at the centres of pixels, and annotations have them at the corners.
        to_corners = stretching((0.5, 0.5, 1.5, 1.5))
        matrix = np.linalg.inv(to_corners) @ to_window @ to_corners
        mask = cv2.warpAffine(
            run_lengths.to_pixels(shape), matrix[:2], (width, height), flags=cv2.INTER_NEAREST
        )
    else:
        mask = values[0][window] == shape.value
    return window, mask > 0 if mask.any() else whole
