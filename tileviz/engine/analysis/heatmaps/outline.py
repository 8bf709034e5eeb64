"""An outline says which class each pixel of a picture belongs to."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

#: The pixels of a larger picture get their classes at this length of its longer side, and are then enlarged.
_LONGEST_SIDE = 1024
#: A traced line may stray this far from the true one, in cells of the fine grid.
_TRACING_TOLERANCE = 0.08


@dataclass(frozen=True, eq=False)
class Outline:
    """The classes of a picture's pixels, kept on a fine grid from which they are drawn at any size.

    A *label* is 0 for no class, and n for the n-th of the heatmap's `classes`. `strengths`, (layers, rows,
    columns), has a layer for each of `labels`, and a place belongs to the strongest. `certainty`, (rows,
    columns), is the probability of the likeliest label. `size` is the picture's (width, height).
    """

    classes: int
    labels: np.ndarray
    strengths: np.ndarray
    certainty: np.ndarray
    size: tuple[int, int]

    def at_size(self, size: tuple[int, int]) -> np.ndarray:
        """Return each pixel's label in an image of this (width, height)."""
        width, height = size
        found = np.zeros((height, width), np.uint16)
        best = np.full((height, width), -np.inf, np.float32)
        for label, layer in zip(self.labels, self.strengths, strict=True):
            strength = cv2.resize(layer, size)
            found[strength > best] = label
            np.maximum(best, strength, out=best)
        return found

    def at_point(self, x: float, y: float) -> tuple[int, float]:
        """Return the label and the certainty at a point of the unit square."""
        rows, columns = self.certainty.shape
        row = min(max(int(y * rows), 0), rows - 1)
        column = min(max(int(x * columns), 0), columns - 1)
        return int(self.labels[self.strengths[:, row, column].argmax()]), float(self.certainty[row, column])

    def _working_image(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return an image of labels of bounded size, with its row and column for each of the picture's."""
        width, height = self.size
        scale = min(_LONGEST_SIDE / max(self.size), 1)
        columns = max(round(width * scale), 1)
        rows = max(round(height * scale), 1)
        return self.at_size((columns, rows)), _nearest(rows, height), _nearest(columns, width)

    def label_image(self) -> np.ndarray:
        """Return each pixel's label, at the picture's own size."""
        image, rows, columns = self._working_image()
        return image[np.ix_(rows, columns)]

    @cached_property
    def areas(self) -> np.ndarray:
        """Each class's number of pixels in `label_image`."""
        image, rows, columns = self._working_image()
        pixels_each = np.outer(np.bincount(rows), np.bincount(columns))
        counts = np.bincount(image.ravel(), pixels_each.ravel(), minlength=self.classes + 1)
        return counts[1:].astype(np.int64)

    @property
    def shares(self) -> np.ndarray:
        width, height = self.size
        return self.areas / (width * height)

    @cached_property
    def shapes(self) -> list[shapely.Geometry]:
        """Each class's area as polygons in the unit square."""
        shapes = [shapely.MultiPolygon()] * self.classes
        for place, label in enumerate(self.labels):
            if label:
                strongest_other = np.delete(self.strengths, place, axis=0).max(axis=0)
                shapes[label - 1] = traced(self.strengths[place] - strongest_other)
        return shapes


def _nearest(count: int, larger_count: int) -> np.ndarray:
    """Return which of `count` pixels along a side lies under the middle of each of a larger number."""
    return ((np.arange(larger_count) + 0.5) * count / larger_count).astype(np.intp)


def traced(lead: np.ndarray) -> shapely.Geometry:
    """Return the area in which an image, interpolated between the middles of its pixels, is above zero."""
    import contourpy  # Only outlines need it.

    rows, columns = lead.shape
    # A border of repeated pixels takes the lines out to the frame.
    xs = np.concatenate([[0], (np.arange(columns) + 0.5) / columns, [1]])
    ys = np.concatenate([[0], (np.arange(rows) + 0.5) / rows, [1]])
    tracer = contourpy.contour_generator(
        xs, ys, np.pad(lead, 1, "edge"), fill_type="ChunkCombinedOffsetOffset"
    )
    [points], [ring_starts], [polygon_starts] = tracer.filled(0, np.inf)  # type: ignore[misc]
    if points is None:
        return shapely.MultiPolygon()
    polygons = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, (ring_starts, polygon_starts))
    return shapely.simplify(shapely.multipolygons(polygons), _TRACING_TOLERANCE / max(rows, columns))
