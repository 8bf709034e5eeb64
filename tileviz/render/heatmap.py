"""Draw a heatmap over its picture."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.settings import HeatmapSettings
from tileviz.engine.tiling.mask import FRAME
from tileviz.render.legend import Legend
from tileviz.render.outlines import OutlineLayer, outline_legend
from tileviz.render.picture import to_image
from tileviz.render.shapes import INK, faded, onto, paint_tags, rgb, stroke, to_path

#: Shading runs from `FAINTEST` at a score of 0 to full at this many standard deviations.
FULL_SCORE = 3.0
FAINTEST = 0.25
#: The classes' tint and the dimming of the rest, as multiples of the chosen opacity.
_TINT = 0.9
_DIMMING = 1.05
_MOST_DIMMING = 0.85
#: Cells are filled in this many strengths, so that all those of one strength make one path.
_LEVELS = 16
_WASH_SIDE = 128
#: The colours of the lowest score, of zero and of the highest.
_SCORE_COLOURS = ((33, 102, 172), (247, 247, 247), (178, 24, 43))

SCORE_LEGEND = Legend(
    f"Scores before smoothing, −{FULL_SCORE:g} to {FULL_SCORE:g}",
    [("", [QColor(*channels) for channels in _SCORE_COLOURS])],
)


def heatmap_legend(
    classes: Sequence[str], colours: Mapping[str, str], shade: bool, settings: HeatmapSettings
) -> Legend:
    """Return the key to a heatmap of these classes, whose cells are shaded by score if `shade`."""
    if settings.outlined:
        return outline_legend(classes, colours)
    shown = {name: colours[name] for name in classes}
    if shade:
        return Legend.fading(f"Shaded by score, 0 to {FULL_SCORE:g}", shown, FAINTEST)
    return Legend.fading("Shaded by weight, 0 to 1", shown, 0)


def score_image(scores: np.ndarray, cells: Cells) -> QImage:
    """Return an image of one class's scores, in the colours of `SCORE_LEGEND`."""
    stops = (-FULL_SCORE, 0, FULL_SCORE)
    channels = [np.interp(scores, stops, channel) for channel in np.transpose(_SCORE_COLOURS)]
    cell_colours = np.column_stack(channels).astype(np.uint8)
    return to_image(cell_colours[cells.raster])


def _depths(scores: np.ndarray) -> np.ndarray:
    """Return how strongly each cell is shaded for its score, from `FAINTEST` to 1."""
    return FAINTEST + (1 - FAINTEST) * (scores / FULL_SCORE).clip(0, 1)


def _softened(outline: shapely.Geometry, cells: Cells) -> shapely.Geometry:
    """Return an outline with its stair-steps rounded off, except along the frame."""
    rows, _ = cells.shape
    radius = 0.49 / rows  # Just under half a cell, so that a lone cell survives.
    past_frame = outline.buffer(2 * radius, join_style="mitre") - FRAME
    extended = shapely.union(outline, past_frame)
    return extended.buffer(-radius).buffer(3 * radius).buffer(-2 * radius) & FRAME


def _name_anchor(outline: shapely.Geometry) -> QPointF:
    """Return the leftmost of the highest corners of an outline's largest part."""
    largest = max(shapely.get_parts(outline), key=shapely.area)
    corners = shapely.get_coordinates(largest).round(6).tolist()
    top, left = min((y, x) for x, y in corners)
    return QPointF(left, top)


def _wash(colour: str, depths: np.ndarray, cells: Cells) -> QImage:
    """Return an image of one colour, whose opacity blends from each cell's depth into its neighbours'."""
    pixels = np.empty((*cells.shape, 4), np.float32)
    pixels[..., :3] = rgb(colour)
    pixels[..., 3] = 255 * depths.reshape(cells.shape)
    return to_image(cv2.resize(pixels, (_WASH_SIDE, _WASH_SIDE)).astype(np.uint8))


class _Region(NamedTuple):
    """Where one class is. `wash` tints it, if its cells are blended."""

    name: str
    colour: str
    path: QPainterPath
    anchor: QPointF
    wash: QImage | None


class HeatmapLayer:
    """Dims the rest of the picture, and tints, outlines and names each class's cells.

    `only` is the number of a single class to draw. `smooth` blends a grid's cells into each other.
    `bright` leaves the rest of the picture undimmed.
    """

    def __init__(
        self,
        heatmap: Heatmap,
        colours: Mapping[str, str],
        shade: bool,
        smooth: bool = False,
        only: int | None = None,
        bright: bool = False,
    ) -> None:
        self._dimming = 0 if bright else _DIMMING
        self._fills: list[tuple[QColor, QPainterPath]] = []
        self._regions: list[_Region] = []
        is_grid = heatmap.cells.polygons is None
        labels = range(len(heatmap.classes)) if only is None else [only]
        for label in labels:
            self._add_class(heatmap, label, colours[heatmap.classes[label]], shade, smooth and is_grid)
        # By the odd-even rule, each region is a hole in the frame.
        self._rest = QPainterPath()
        self._rest.addRect(0, 0, 1, 1)
        for region in self._regions:
            self._rest.addPath(region.path)

    def _add_class(self, heatmap: Heatmap, label: int, colour: str, shade: bool, smooth: bool) -> None:
        cells = heatmap.cells
        weights = heatmap.weights[label]
        outline = heatmap.outlines[label]
        depths = _depths(heatmap.scores[label]) if shade else np.ones(len(cells))
        levels = np.rint(_LEVELS * depths * weights)
        if not outline.is_empty:
            wash = None
            if smooth:
                outline = _softened(outline, cells)
                wash = _wash(colour, depths, cells)
                levels[weights > 0.5] = 0  # These cells are within the outline, which the wash tints.
            name = heatmap.classes[label]
            self._regions.append(_Region(name, colour, to_path(outline), _name_anchor(outline), wash))
        for level in np.unique(levels[levels > 0]):
            self._fills.append((faded(colour, level / _LEVELS), to_path(cells.pieces(levels == level))))

    def paint(self, opacity: float, painter: QPainter, rect: QRectF, small: bool = False) -> None:
        """Paint all but the names. A `small` picture, such as a card's, gets thinner outlines."""
        place = onto(rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Or seams show between cells.
        painter.fillPath(place.map(self._rest), faded(INK, min(self._dimming * opacity, _MOST_DIMMING)))
        painter.setOpacity(painter.opacity() * _TINT * opacity)
        for colour, path in self._fills:
            painter.fillPath(place.map(path), colour)
        for region in self._regions:
            if region.wash is not None:
                painter.save()
                painter.setClipPath(place.map(region.path), Qt.ClipOperation.IntersectClip)
                painter.drawImage(rect, region.wash)
                painter.restore()
        painter.restore()
        for region in self._regions:
            stroke(painter, place.map(region.path), region.colour, 1.2 if small else 2.5)

    def paint_names(self, painter: QPainter, rect: QRectF) -> None:
        place = onto(rect)
        tags = [(region.name, region.colour, place.map(region.anchor)) for region in self._regions]
        paint_tags(painter, rect, tags)


def heatmap_layer(
    heatmap: Heatmap,
    colours: Mapping[str, str],
    shade: bool,
    smooth: bool = False,
    bright: bool = False,
    only: int | None = None,
) -> HeatmapLayer | OutlineLayer:
    """Return what paints a heatmap. Cells that stand in until their outlines come are drawn as outlines."""
    if heatmap.settings.outlined:
        return OutlineLayer(heatmap, colours, only)
    return HeatmapLayer(heatmap, colours, shade, smooth, only, bright)
