"""Turn a sample's annotations into images: how much of each pixel each class covers, and how much is unknown.

The rules, in order:

1. A picture with no box and no label image is unknown all over, since it may be waiting for its turn.
2. Otherwise what nothing covers is background, but for the values that a label image does not explain.
3. Boxes and their shapes add to the label images. A plain box around pixels that a label image gives to the
   same class only bounds those pixels, and adds nothing.
4. The sample's `unknown` parts overrule all of these, and paint overrules everything.
5. An accepted result takes the place of all the above.

Nothing here reads a file. `engine.io.label_images.rasterising` does, and is what other code calls.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tileviz.engine.dataset import run_lengths
from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.model import THINNEST_RADIUS, Box, LabelImage, Paint, Sample
from tileviz.engine.dataset.shapes import Area, Polygons, RunLengths, Segment, mapped, placement, stretching

#: An image's width and height.
Size = tuple[int, int]

#: Polygons and strokes are drawn at least this large and then shrunk, which gives parts of pixels.
_DRAWING_SIDE = 256
#: A large label image is read at this many points along each side of a pixel that is asked for.
_POINTS_A_PIXEL = 16
#: OpenCV draws no thicker line.
_THICKEST = 32_767


@dataclass(frozen=True, eq=False)
class Coverage:
    """Where a picture's classes are. Every image is (height, width) float32, from 0 to 1.

    `classes` has an image for each class that is in the picture, and they may overlap. `unknown` is the share
    of each pixel of which nothing is known. `objects`, if asked for, has each box and each class of a label
    image on its own.
    """

    classes: dict[str, np.ndarray]
    unknown: np.ndarray
    objects: tuple[tuple[str, np.ndarray], ...] = ()

    @property
    def background(self) -> np.ndarray:
        """The share of each pixel that is known to hold no class."""
        return (1 - self.unknown - sum(self.classes.values())).clip(0)


def cover_places(
    sample: Sample, values: Sequence[np.ndarray], size: Size, keep_objects: bool = False
) -> Coverage:
    """Return the coverage of all that has a place. `values` are the pixels of the sample's label images."""
    if sample.accepted:
        return _cover_accepted(sample.accepted, size, keep_objects)
    left_out = _filled(size, 0)
    for box in sample.unknown:
        np.maximum(left_out, _object_image(box, sample, values, size), out=left_out)
    allowed = 1 - left_out

    classes: dict[str, np.ndarray] = {}
    objects = []
    for name, whole_object in _objects(sample, values, size):
        image = np.minimum(whole_object, allowed)
        classes[name] = np.maximum(classes.get(name, 0), image)
        if keep_objects:
            objects.append((name, image))

    unknown = np.maximum(_unexplained(sample, values, size), left_out)
    for image in classes.values():
        np.minimum(unknown, 1 - image, out=unknown)
    coverage = Coverage(classes, unknown, tuple(objects))
    return _with_paint(coverage, sample, size, keep_objects) if sample.paint else coverage


def _cover_accepted(accepted: Accepted, size: Size, keep_objects: bool) -> Coverage:
    labels = _thinned(accepted.labels(accepted.classes), size)
    classes = {name: _resized(labels == label, size) for label, name in enumerate(accepted.classes, 1)}
    return Coverage(classes, _filled(size, 0), tuple(classes.items()) if keep_objects else ())


def _objects(sample: Sample, values: Sequence[np.ndarray], size: Size) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and the image of each class of each label image, and then of each box."""
    painted: dict[str, np.ndarray] = {}
    for label_image, all_pixels in zip(sample.label_images, values, strict=True):
        pixels = _thinned(all_pixels, size)
        for name in label_image.classes:
            image = _resized(_having(pixels, _values_of(label_image, name)), size)
            if not image.any():  # Thinning missed it.
                image = _resized(_having(all_pixels, _values_of(label_image, name)), size)
            painted[name] = np.maximum(painted.get(name, 0), image)
            yield name, image
    for box in sample.boxes:
        image = _object_image(box, sample, values, size)
        only_bounds = box.shape is None and box.label in painted and (image * painted[box.label]).any()
        if not only_bounds:
            yield box.label, image


def _unexplained(sample: Sample, values: Sequence[np.ndarray], size: Size) -> np.ndarray:
    """Return an image of where it is not known that what no class covers is background."""
    if not sample.is_annotated:
        return _filled(size, 1)
    unexplained = _filled(size, 0)
    for label_image, pixels in zip(sample.label_images, values, strict=True):
        explained = _having(_thinned(pixels, size), [region.value for region in label_image.regions])
        np.maximum(unexplained, _resized(~explained, size), out=unexplained)
    return unexplained


def _thinned(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Return evenly spaced rows and columns of an image, if it has far more than `size` needs."""
    width, height = size
    for axis, wanted in enumerate((height * _POINTS_A_PIXEL, width * _POINTS_A_PIXEL)):
        if pixels.shape[axis] > wanted:
            middles = (np.arange(wanted) + 0.5) * pixels.shape[axis] / wanted
            pixels = pixels.take(middles.astype(np.intp), axis)
    return pixels


def _values_of(label_image: LabelImage, name: str) -> list[int]:
    return [region.value for region in label_image.regions if region.label == name]


def _having(pixels: np.ndarray, values: Sequence[int]) -> np.ndarray:
    """Return which pixels have one of these values."""
    if pixels.dtype != np.uint8:
        return np.isin(pixels, values)
    table = np.isin(np.arange(256), values).astype(np.uint8)
    return cv2.LUT(pixels, table).view(bool)  # Ten times as fast as NumPy.


def _object_image(box: Box, sample: Sample, values: Sequence[np.ndarray], size: Size) -> np.ndarray:
    """Return how much of each pixel an object covers. A shape too thin to show counts as its box."""
    if box.shape is not None:
        image = _resized(_shape_pixels(box, sample, values, _drawing_size(size)), size)
        if image.any():
            return image
    x0, y0, x1, y1 = box.xyxy
    return box_image((x0 / sample.width, y0 / sample.height, x1 / sample.width, y1 / sample.height), size)


def box_image(area: Area, size: Size) -> np.ndarray:
    """Return how much of each pixel a rectangle in the unit square covers."""
    x0, y0, x1, y1 = area
    width, height = size
    return np.outer(_covered_between(y0, y1, height), _covered_between(x0, x1, width)).astype(np.float32)


def _covered_between(start: float, end: float, side: int) -> np.ndarray:
    """Return how much of each pixel along one side of an image lies between two places from 0 to 1."""
    pixels = np.arange(side)
    return (end * side - pixels).clip(0, 1) - (start * side - pixels).clip(0, 1)


def _shape_pixels(box: Box, sample: Sample, values: Sequence[np.ndarray], polygon_size: Size) -> np.ndarray:
    """Return an image of 0 and 1 of a box's shape. Polygons get `polygon_size`, and pixels the picture's."""
    shape = box.shape
    assert shape is not None
    if isinstance(shape, Polygons):
        return run_lengths.decode(_filled_polygons(shape, box.xyxy, sample, polygon_size))
    if isinstance(shape, RunLengths):
        own = run_lengths.to_pixels(shape)
    else:
        own = (values[0] == shape.value).view(np.uint8)
    # OpenCV has whole numbers at the centres of pixels, and annotations have them at the corners.
    to_corners = stretching((0.5, 0.5, 1.5, 1.5))
    matrix = np.linalg.inv(to_corners) @ placement(shape, box.xyxy) @ to_corners
    return cv2.warpAffine(own, matrix[:2], (sample.width, sample.height), flags=cv2.INTER_NEAREST)


def _filled_polygons(shape: Polygons, box: Area, sample: Sample, size: Size) -> run_lengths.Encoded:
    width, height = size
    scaling = np.diag([width / sample.width, height / sample.height, 1])
    matrix = scaling @ placement(shape, box)
    return run_lengths.fill([mapped(part, matrix) for part in shape.parts], width, height)


def _with_paint(coverage: Coverage, sample: Sample, size: Size, keep_objects: bool) -> Coverage:
    """Lay a sample's strokes over all else, each later one over the earlier."""
    labels = list(dict.fromkeys(stroke.label for stroke in sample.paint))
    canvas = _painted_canvas(sample, labels, _drawing_size(size))
    spared = _resized(canvas == 0, size)
    classes = {name: image * spared for name, image in coverage.classes.items()}
    objects = [(name, image * spared) for name, image in coverage.objects]
    for number, label in enumerate(labels, 1):
        if label is not None:
            brushed = _resized(canvas == number, size)
            classes[label] = classes.get(label, 0) + brushed
            if keep_objects:
                objects.append((label, brushed))
    return Coverage(classes, coverage.unknown * spared, tuple(objects))


def _painted_canvas(sample: Sample, labels: list[str | None], size: Size) -> np.ndarray:
    """Return an image that is 0 where there is no paint, and n where the paint is the n-th of `labels`."""
    width, height = size
    # The brush is round only in an image of the picture's own shape.
    scale = max(width / sample.width, height / sample.height)
    scale = min(scale, 4 * max(size) / max(sample.width, sample.height))
    if any(stroke.radius <= THINNEST_RADIUS for stroke in sample.paint):
        scale = min(scale, 1)  # Drawn any larger, it would spill into the pixels beside its own.
    canvas = np.zeros((math.ceil(sample.height * scale), math.ceil(sample.width * scale)), np.uint16)
    for stroke in sample.paint:
        draw_stroke(canvas, stroke, scale, labels.index(stroke.label) + 1)
    return canvas


def draw_stroke(image: np.ndarray, stroke: Paint, scale: float, value: int) -> None:
    """Give the pixels under a stroke this value, in an image `scale` times as large as its picture."""
    points = np.floor(np.array(stroke.points) * scale).astype(np.int32)
    path = np.vstack([points[:1], points])  # A single point makes no line.
    thickness = min(max(round(2 * stroke.radius * scale), 1), _THICKEST)
    if scale == 1:  # OpenCV's line of an even thickness is one pixel wider, and of an odd one two.
        thickness = max(thickness - thickness % 2, 1)
    # A piece holds together at its corners, so a cut of one pixel must leave it no corner to hold by.
    steps = cv2.LINE_4 if stroke.label is None and thickness == 1 else cv2.LINE_8
    cv2.polylines(image, [path], isClosed=False, color=value, thickness=thickness, lineType=steps)


def _drawing_size(size: Size) -> Size:
    width, height = size
    factor = math.ceil(_DRAWING_SIDE / max(size))
    return width * factor, height * factor


def _filled(size: Size, value: float) -> np.ndarray:
    width, height = size
    return np.full((height, width), value, np.float32)


def _resized(chosen: np.ndarray, size: Size) -> np.ndarray:
    """Return the share of each pixel, in an image of another size, that the chosen pixels cover."""
    return cv2.resize(chosen.astype(np.float32), size, interpolation=cv2.INTER_AREA).clip(0, 1)


def needs_pixels_for_areas(sample: Sample) -> bool:
    """Say whether `count_areas` must be given the pixels of the sample's label images."""
    several_sources = len(sample.label_images) > 1 or sample.unknown or any(box.shape for box in sample.boxes)
    return bool(sample.label_images and several_sources)


def count_areas(sample: Sample, values: Sequence[np.ndarray]) -> dict[str, int]:
    """Count each class's pixels in a sample's label images and shapes. A plain box has no such count."""
    if sample.accepted:
        coverage = cover_places(sample, values, (sample.width, sample.height))
        return {name: int((image > 0.5).sum()) for name, image in coverage.classes.items()}
    if sample.label_images and not needs_pixels_for_areas(sample):
        counted: Counter[str] = Counter()
        for region in sample.label_images[0].regions:
            if region.label:
                counted[region.label] += region.pixels
        return dict(counted)

    size = (sample.width, sample.height)
    pieces = defaultdict(list)
    for label_image, pixels in zip(sample.label_images, values, strict=True):
        for name in label_image.classes:
            image = _resized(_having(pixels, _values_of(label_image, name)), size)
            pieces[name].append(run_lengths.encode(image > 0.5))
    for box in sample.boxes:
        if box.shape is not None:
            pieces[box.label].append(_encoded(box, sample, values))
    left_out = [_encoded(box, sample, values) for box in sample.unknown]
    return {name: run_lengths.count(run_lengths.union(own), left_out) for name, own in pieces.items()}


def _encoded(box: Box, sample: Sample, values: Sequence[np.ndarray]) -> run_lengths.Encoded:
    """Return an object's pixels at the picture's own size. Polygons need no image, which is far quicker."""
    size = (sample.width, sample.height)
    if isinstance(box.shape, Polygons):
        return _filled_polygons(box.shape, box.xyxy, sample, size)
    if isinstance(box.shape, RunLengths | Segment):
        return run_lengths.encode(_shape_pixels(box, sample, values, size))
    return run_lengths.encode(_object_image(box, sample, values, size) > 0.5)
