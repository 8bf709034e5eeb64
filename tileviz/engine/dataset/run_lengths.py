"""Shapes as COCO's run lengths, through pycocotools."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools import mask as coco

from tileviz.engine.dataset.shapes import Area, RunLengths
from tileviz.engine.errors import UserError

#: A set of pixels as pycocotools has it: a dictionary of its `size`, (height, width), and its `counts`.
Encoded = dict[str, Any]


def run_lengths(counts: str | Sequence[int], width: int, height: int, frame: Area | None) -> RunLengths:
    """Return the shape of COCO's `counts`, compressed or not. With no `frame` it takes its own bounds."""
    if not isinstance(counts, str):
        if sum(counts) != width * height or min(counts) < 0:
            raise ValueError(f"its run lengths do not add up to {width}×{height} pixels")
        compressed = coco.frPyObjects({"size": [height, width], "counts": counts}, height, width)
        counts = str(compressed["counts"], "ascii")
    if frame is None:
        x, y, across, down = coco.toBbox({"size": [height, width], "counts": counts}).tolist()
        frame = (x, y, x + across, y + down)
    return RunLengths(counts, width, height, frame)


def from_pixels(pixels: np.ndarray, frame: Area) -> RunLengths:
    """Return the shape of the true pixels of an image."""
    height, width = pixels.shape
    return RunLengths(str(encode(pixels)["counts"], "ascii"), width, height, frame)


def to_pixels(shape: RunLengths) -> np.ndarray:
    return decode({"size": [shape.height, shape.width], "counts": shape.counts})


def encode(pixels: np.ndarray) -> Encoded:
    return coco.encode(np.asfortranarray(pixels, np.uint8))


def decode(encoded: Encoded) -> np.ndarray:
    """Return an image, (height, width), of 0 and 1."""
    try:
        return np.ascontiguousarray(coco.decode(encoded))
    except ValueError:
        raise UserError("An object's run lengths do not fit the size that its annotation states.") from None


def fill(parts: Sequence[np.ndarray], width: int, height: int) -> Encoded:
    """Return the pixels whose centres lie in any of these polygons, each (corners, 2)."""
    if not parts:
        return encode(np.zeros((height, width), np.uint8))
    # pycocotools walks along every edge, however far outside the image a wrong corner lies.
    reach = 4 * max(width, height)
    flat = [part.clip(-reach, reach).ravel().tolist() for part in parts]
    return union(coco.frPyObjects(flat, height, width))


def union(sets: Sequence[Encoded]) -> Encoded:
    return coco.merge(list(sets))


def count(pixels: Encoded, without: Sequence[Encoded] = ()) -> int:
    """Count the pixels of a set that are in none of the sets `without`."""
    total = int(coco.area(pixels))
    if without:
        total -= int(coco.area(coco.merge([pixels, union(without)], intersect=True)))
    return total
