"""Draw a heatmap over its picture."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.tiling.mask import FRAME
from tileviz.render.legend import Legend
from tileviz.render.picture import to_image
from tileviz.render.shapes import INK, faded, onto, paint_tags, stroke, to_path

#: Shading runs from `FAINTEST` at a score of 0 to full at this many standard deviations.
FULL_SCORE = 3.0
FAINTEST = 0.25
_TINT, _DIM, _LEVELS = 0.9, 1.05, 16
_BELOW, _ZERO, _ABOVE = (33, 102, 172), (247, 247, 247), (178, 24, 43)


def heatmap_legend(classes: Sequence[str], colours: Mapping[str, str], shade: bool) -> Legend:
    title = f"Shaded by score, 0 to {FULL_SCORE:g}" if shade else "Shaded by weight, 0 to 1"
    return Legend.fading(title, {name: colours[name] for name in classes}, FAINTEST * shade)


SCORE_LEGEND = Legend(
    f"Scores before smoothing, −{FULL_SCORE:g} to {FULL_SCORE:g}",
    [("", [QColor(*c) for c in (_BELOW, _ZERO, _ABOVE)])],
)


def score_image(scores: np.ndarray, cells: Cells) -> QImage:
    """One class's scores in the colours of `SCORE_LEGEND`."""
    ends = (-FULL_SCORE, 0, FULL_SCORE)
    colours = np.column_stack(
        [np.interp(scores, ends, channel) for channel in zip(_BELOW, _ZERO, _ABOVE, strict=True)]
    )
    return to_image(colours.astype(np.uint8)[cells.raster])


def _softened(outline: shapely.Geometry, cells: Cells) -> shapely.Geometry:
    """Stair-steps rounded off, except along the frame."""
    radius = 0.49 / cells.shape[0]
    beyond = shapely.union(outline, outline.buffer(2 * radius, join_style="mitre") - FRAME)
    return beyond.buffer(-radius).buffer(3 * radius).buffer(-2 * radius) & FRAME


class HeatmapLayer:
    """Dims the rest of the picture, and tints, outlines and names each class's cells.

    `only` is the number of a single class to draw. `smooth` blends a grid's cells into each other.
    """

    def __init__(
        self,
        heatmap: Heatmap,
        colours: Mapping[str, str],
        shade: bool,
        smooth: bool = False,
        only: int | None = None,
    ) -> None:
        cells = heatmap.cells
        smooth = smooth and cells.polygons is None
        self._cells: list[tuple[QColor, QPainterPath]] = []
        self._washes: list[tuple[QImage, QPainterPath]] = []
        self._outlines: list[tuple[str, str, QPainterPath, QPointF]] = []
        self._rest = QPainterPath()
        self._rest.addRect(0, 0, 1, 1)
        for label in range(len(heatmap.classes)) if only is None else [only]:
            name, outline = heatmap.classes[label], heatmap.outlines[label]
            depth = (
                FAINTEST + (1 - FAINTEST) * (heatmap.scores[label] / FULL_SCORE).clip(0, 1)
                if shade
                else np.ones(len(cells))
            )
            levels = np.rint(_LEVELS * depth * heatmap.weights[label])
            if not outline.is_empty:
                outline = _softened(outline, cells) if smooth else outline
                largest = max(shapely.get_parts(outline), key=shapely.area)
                corner = min(
                    shapely.get_coordinates(largest).round(6).tolist(), key=lambda point: point[::-1]
                )
                self._outlines.append((name, colours[name], to_path(outline), QPointF(*corner)))
                self._rest.addPath(self._outlines[-1][2])
                if smooth:
                    wash = np.empty((*cells.shape, 4), np.float32)
                    wash[..., :3] = QColor(colours[name]).getRgb()[:3]
                    wash[..., 3] = 255 * depth.reshape(cells.shape)
                    self._washes.append(
                        (to_image(cv2.resize(wash, (128, 128)).astype(np.uint8)), self._outlines[-1][2])
                    )
                    levels[heatmap.weights[label] > 0.5] = 0
            for level in np.unique(levels[levels > 0]):
                self._cells.append(
                    (faded(colours[name], level / _LEVELS), to_path(cells.pieces(levels == level)))
                )

    def paint(self, opacity: float, painter: QPainter, rect: QRectF, small: bool = False) -> None:
        place = onto(rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Or seams show between cells.
        painter.fillPath(place.map(self._rest), faded(INK, min(_DIM * opacity, 0.85)))
        painter.setOpacity(painter.opacity() * _TINT * opacity)
        for colour, path in self._cells:
            painter.fillPath(place.map(path), colour)
        for image, path in self._washes:
            painter.save()
            painter.setClipPath(place.map(path), Qt.ClipOperation.IntersectClip)
            painter.drawImage(rect, image)
            painter.restore()
        painter.restore()
        for _, code, path, _ in self._outlines:
            stroke(painter, place.map(path), code, 1.2 if small else 2.5)

    def paint_names(self, painter: QPainter, rect: QRectF) -> None:
        place = onto(rect)
        paint_tags(painter, rect, [(name, code, place.map(at)) for name, code, _, at in self._outlines])
