"""The look of a heatmap, as pixels and shapes that Qt and matplotlib both draw. Nothing here imports Qt."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from shapely import affinity

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.weighed import WeighedPicture
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.project.view import HeatmapStyle

#: Evidence is interpolated to an image at least this wide before it is coloured, so that it shows no cells.
_SMOOTH_WIDTH = 256
#: The colours are see-through up to the first value, and have their full strength from the second on.
_FADING = (0.12, 0.5)
#: The picture's dimming and the colours' strength, as multiples of the chosen opacity.
DIMMING = 0.6
STRENGTH = 1.25
#: A weight this near to 0 or 1 is drawn as that, since the live solver stops a little short.
_NEARLY = 0.03


@lru_cache(maxsize=1)
def _inferno() -> np.ndarray:
    """Return the perceptually even scale "inferno" as 256 rows of red, green, blue and opacity."""
    levels = np.arange(256, dtype=np.uint8)
    colours = cv2.applyColorMap(levels[:, None], cv2.COLORMAP_INFERNO)[:, 0, ::-1]
    return np.column_stack([colours, 255 * np.interp(levels / 255, _FADING, (0, 1))]).astype(np.uint8)


def heat_colours(values: np.ndarray) -> np.ndarray:
    """Return the red, green, blue and opacity of values from 0 to 1."""
    levels = (np.float32(255) * values + np.float32(0.5)).clip(0, 255).astype(np.uint8)
    return _inferno().take(levels, axis=0)


def heat_image(heatmap: WeighedPicture, name: str, of_weights: bool) -> np.ndarray:
    """Return a class's evidence, or its weight on each cell, as RGBA pixels to stretch over the picture."""
    if of_weights and heatmap.to_the_pixel:
        _, rows, columns = heatmap.evidence.scores.shape
        return heat_colours(
            heatmap.segmentation.at_size((columns, rows)) == heatmap.segmentation.label_of(name)
        )
    if of_weights:
        return heat_colours(heatmap.weights[name].ravel()[heatmap.evidence.cells.raster])
    evidence = heatmap.probabilities[name]
    scale = max(_SMOOTH_WIDTH / evidence.shape[1], 1)
    return heat_colours(cv2.resize(evidence, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))


class WeightMarks(NamedTuple):
    """The area that a class has `whole`, and for each cell that it has a part of, a shape of that size."""

    whole: shapely.Geometry
    parts: np.ndarray


def weight_marks(heatmap: WeighedPicture, name: str) -> WeightMarks:
    """Return the shapes that show a class's weights. Without weights on cells, that is its outline."""
    if heatmap.decomposition is None or heatmap.to_the_pixel:
        return WeightMarks(heatmap.outlines[name], np.empty(0, object))
    cells = heatmap.evidence.cells
    weights = heatmap.weights[name].ravel()
    fractional = np.flatnonzero((weights > _NEARLY) & (weights < 1 - _NEARLY))
    return WeightMarks(cells.outline(weights >= 1 - _NEARLY), _shrunk(cells, fractional, weights[fractional]))


def _shrunk(cells: Cells, numbers: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return these cells, each shrunk about its middle to a share of its area."""
    factors = np.sqrt(shares)
    if cells.polygons is not None:
        shapes = [
            affinity.scale(cell, by, by) for cell, by in zip(cells.polygons[numbers], factors, strict=True)
        ]
        return np.array(shapes, object)
    rows, columns = cells.shape
    y, x = np.add(np.divmod(numbers, columns), 0.5)
    half = factors / 2
    return shapely.box((x - half) / columns, (y - half) / rows, (x + half) / columns, (y + half) / rows)


def classes_drawn(heatmap: SegmentedPicture, style: HeatmapStyle) -> tuple[str, ...]:
    """Return the chosen class or, if it is not among the heatmap's, all that are worth showing."""
    return (style.shown,) if style.shown in heatmap.classes else heatmap.listed_classes
