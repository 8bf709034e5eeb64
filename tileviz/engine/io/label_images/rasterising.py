"""Turn any sample's annotations into images. Learning, scoring and the canvas all go through `rasterise`."""

import numpy as np

from tileviz.engine.dataset.coverage import Coverage, Size, count_areas, cover_places, needs_pixels_for_areas
from tileviz.engine.dataset.model import LabelImage, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.label_images.pixels import read_raster
from tileviz.engine.io.pictures.turns import EXIF_TURNS


def rasterise(sample: Sample, size: Size, keep_objects: bool = False) -> Coverage:
    """Return each class's coverage and the unknown part of a picture, as images of `size`, (width, height).

    Boxes, their shapes, label images and paint all count, by the rules of `engine.dataset.coverage`.
    `keep_objects` also keeps each object's own image. Raise `UserError` if a label image cannot be read.
    """
    values = [label_values(image) for image in sample.label_images]
    return cover_places(sample, values, size, keep_objects)


def areas(sample: Sample) -> dict[str, int]:
    """Count each class's pixels in a sample's label images and shapes, at the picture's own size."""
    values = [label_values(image) for image in sample.label_images] if needs_pixels_for_areas(sample) else []
    return count_areas(sample, values)


def label_values(image: LabelImage) -> np.ndarray:
    """Return a label image's values, turned to lie on its picture."""
    try:
        raster = read_raster(image.path, image.slice_number)
    except UserError as error:
        raise UserError(f"Cannot read the label image {image.path}: {error}.") from error
    values = raster.black_and_white() if image.soft else raster.values
    return np.ascontiguousarray(EXIF_TURNS[image.orientation].apply(values))
