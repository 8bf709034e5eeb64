"""A segmentation: the class of each pixel of a picture, with the user's paint on top."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import shapely

from tileviz.engine.dataset.coverage import draw_stroke
from tileviz.engine.dataset.model import Paint

#: A traced line may stray this far from the pixels' edges, in pixels.
_TRACING_TOLERANCE = 0.6


def label_type(classes: Sequence[str]) -> type[np.unsignedinteger]:
    """Return the smallest type that numbers these classes. Its largest value is kept for unknown pixels."""
    return np.uint8 if len(classes) < np.iinfo(np.uint8).max - 1 else np.uint16


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A label image, in which 0 is no class and n is the n-th of all the learned `classes`.

    `size` is the picture's (width, height). `labels` may be smaller, and then stands for its enlargement.
    Three images of its shape may go with it: which pixels are `under_paint`, the numbers of the objects that
    are `given` by labels, and which pixels are `unknown`. Those have the label 0.
    `mostly_dropped` says that the least size of an object took away more than it left.
    """

    classes: tuple[str, ...]
    labels: np.ndarray
    size: tuple[int, int]
    under_paint: np.ndarray | None = None
    given: np.ndarray | None = None
    unknown: np.ndarray | None = None
    mostly_dropped: bool = False

    @classmethod
    def of_strongest(
        cls,
        classes: tuple[str, ...],
        layers: dict[str | None, np.ndarray],
        working_size: tuple[int, int],
        size: tuple[int, int],
    ) -> "Segmentation":
        """Give each pixel to the class whose interpolated layer is highest there. None is no class."""
        width, height = working_size
        labels = np.zeros((height, width), label_type(classes))
        best = np.full((height, width), -np.inf, np.float32)
        for name, layer in layers.items():
            strength = cv2.resize(layer, working_size)
            labels[strength > best] = 0 if name is None else classes.index(name) + 1
            np.maximum(best, strength, out=best)
        return cls(classes, labels, size)

    def label_of(self, name: str) -> int:
        return self.classes.index(name) + 1

    @property
    def pixels_each(self) -> float:
        """How many of the picture's pixels one of `labels` stands for."""
        return self.size[0] * self.size[1] / self.labels.size

    @cached_property
    def known(self) -> int:
        """The number of pixels that are not unknown."""
        unknown = 0 if self.unknown is None else np.count_nonzero(enlarged(self.unknown, self.size))
        return self.size[0] * self.size[1] - int(unknown)

    def at_size(self, size: tuple[int, int]) -> np.ndarray:
        """Return each pixel's label in an image of this (width, height)."""
        return enlarged(self.labels, size)

    def label_image(self) -> np.ndarray:
        """Return each pixel's label at the picture's own size. An unknown one has the type's largest."""
        if self.unknown is None:
            return self.at_size(self.size)
        return enlarged(np.where(self.unknown, np.iinfo(self.labels.dtype).max, self.labels), self.size)

    def class_at(self, x: float, y: float) -> str | None:
        """Return the class at a point of the unit square."""
        label = value_at(self.labels, x, y)
        return self.classes[label - 1] if label else None

    def painted(self, strokes: Sequence[Paint], working_size: tuple[int, int]) -> "Segmentation":
        """Return it with the strokes on top, drawn at this size. Other classes' are passed over."""
        strokes = [stroke for stroke in strokes if stroke.label in (None, *self.classes)]
        if not strokes:
            return self
        untouched = np.iinfo(self.labels.dtype).max
        paint = np.full(working_size[::-1], untouched, self.labels.dtype)
        for stroke in strokes:
            label = 0 if stroke.label is None else self.label_of(stroke.label)
            draw_stroke(paint, stroke, working_size[0] / self.size[0], label)
        under_paint = paint != untouched
        earlier = self.at_size(working_size)
        labels = np.where(under_paint, paint, earlier)
        given = None if self.given is None else enlarged(self.given, working_size) * (labels == earlier)
        unknown = None if self.unknown is None else enlarged(self.unknown, working_size) & ~under_paint
        return Segmentation(self.classes, labels, self.size, under_paint, given, unknown)

    def showing(self, names: Collection[str]) -> "Segmentation":
        """Return it with only these classes. The pixels of the others go to no class."""
        kept = [label if name in names else 0 for label, name in enumerate(self.classes, 1)]
        return (
            self if all(kept) else replace(self, labels=np.array([0, *kept], self.labels.dtype)[self.labels])
        )

    @cached_property
    def areas(self) -> dict[str, int]:
        """Each class's number of pixels in `label_image`."""
        width, height = self.size
        rows, columns = self.labels.shape
        pixels_each = None
        if (rows, columns) != (height, width):
            tall = np.bincount(_nearest(rows, height), minlength=rows)
            wide = np.bincount(_nearest(columns, width), minlength=columns)
            pixels_each = np.outer(tall, wide).ravel()
        _, *counts = np.bincount(self.labels.ravel(), pixels_each, len(self.classes) + 1).tolist()
        return {name: round(count) for name, count in zip(self.classes, counts, strict=True)}

    def outline(self, name: str) -> shapely.Geometry:
        """Return a class's area as polygons in the unit square."""
        if not self.areas[name]:
            return shapely.MultiPolygon()
        return traced((self.labels == self.classes.index(name) + 1) - np.float32(0.5), _TRACING_TOLERANCE)


def enlarged(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return an image at another (width, height), with no value that it did not have."""
    width, height = size
    rows, columns = image.shape
    if (rows, columns) == (height, width):
        return image
    return image[_nearest(rows, height)].take(_nearest(columns, width), axis=1)


def value_at(images: np.ndarray, x: float, y: float) -> np.ndarray:
    """Return what images, (..., rows, columns), hold at a point of the unit square."""
    rows, columns = images.shape[-2:]
    return images[..., min(max(int(y * rows), 0), rows - 1), min(max(int(x * columns), 0), columns - 1)]


def _nearest(count: int, other_count: int) -> np.ndarray:
    """Return which of `count` pixels along a side lies under the middle of each of another number."""
    return ((np.arange(other_count) + 0.5) * count / other_count).astype(np.intp)


def traced(lead: np.ndarray, tolerance: float) -> shapely.Geometry:
    """Return the area in which an image, interpolated between the middles of its pixels, is above zero."""
    import contourpy  # Only outlines need it.

    rows, columns = lead.shape
    # A border of repeated pixels takes the lines out to the frame.
    xs = np.concatenate([[0], np.arange(columns) + 0.5, [columns]])
    ys = np.concatenate([[0], np.arange(rows) + 0.5, [rows]])
    padded = np.pad(lead, 1, "edge")
    left, top, width, height = cv2.boundingRect((padded > 0).view(np.uint8))
    if not width:
        return shapely.MultiPolygon()
    across, down = slice(max(left - 1, 0), left + width + 1), slice(max(top - 1, 0), top + height + 1)
    tracer = contourpy.contour_generator(
        xs[across], ys[down], padded[down, across], fill_type="ChunkCombinedOffsetOffset"
    )
    [points], [ring_starts], [polygon_starts] = tracer.filled(0, np.inf)  # type: ignore[misc]
    polygons = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, (ring_starts, polygon_starts))
    simplified = shapely.multipolygons(shapely.simplify(polygons, tolerance))
    return shapely.transform(simplified, lambda corners: corners / (columns, rows))
