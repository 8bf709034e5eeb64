"""Draw a heatmap over its picture."""

from collections.abc import Mapping, Sequence

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath

from tileviz.engine.workflows.heatmaps import Heatmap
from tileviz.gui.canvas.legend import Legend
from tileviz.gui.canvas.picture import to_image
from tileviz.gui.canvas.shapes import INK, faded, onto, paint_tags, stroke, to_path

#: Shading runs from `FAINTEST` at a score of 0 to full at this many standard deviations.
FULL_SCORE = 3.0
FAINTEST = 0.25
_TINT, _DIM = 0.95, 1.05


class HeatmapLayer:
    """Dims the rest of the picture, and tints, outlines and names each class's cells.

    `only` is the number of a single class to draw, small and without its name.
    """

    def __init__(
        self, heatmap: Heatmap, colours: Mapping[str, str], shade: bool, only: int | None = None
    ) -> None:
        self._small = only is not None
        shown = list(range(len(heatmap.classes))) if only is None else [only]
        names = [heatmap.classes[number] for number in shown]
        weights = heatmap.weights[shown]
        strength = weights
        if shade:
            strength = weights * (FAINTEST + (1 - FAINTEST) * (heatmap.scores[shown] / FULL_SCORE).clip(0, 1))
        rgb = np.array([QColor(colours[name]).getRgb()[:3] for name in names], float).reshape(-1, 3)
        alpha = strength.sum(axis=0).clip(0, 1)
        tint = np.column_stack([strength.T @ rgb / np.maximum(alpha, 1e-9)[:, None], 255 * alpha])
        self._tint = to_image(tint.round().clip(0, 255).astype(np.uint8).reshape(*heatmap.cells.shape, 4))
        self._rest = QPainterPath()
        self._rest.addRect(0, 0, 1, 1)
        self._outlines: list[tuple[str, str, QPainterPath, QPointF]] = []
        for name, outline in zip(names, (heatmap.outlines[number] for number in shown), strict=True):
            if not outline.is_empty:
                largest = max(shapely.get_parts(outline), key=shapely.area)
                corner = min(shapely.get_coordinates(largest).tolist(), key=lambda point: point[::-1])
                self._outlines.append((name, colours[name], to_path(outline), QPointF(*corner)))
                self._rest.addPath(self._outlines[-1][2])

    def paint(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        place = onto(rect)
        painter.fillPath(place.map(self._rest), faded(INK, min(_DIM * opacity, 0.85)))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.setOpacity(_TINT * opacity)
        painter.drawImage(rect, self._tint)
        painter.setOpacity(1)
        painter.setClipRect(rect.adjusted(-1, -1, 1, 1), Qt.ClipOperation.IntersectClip)
        for _, colour, path, _ in self._outlines:
            stroke(painter, place.map(path), colour, 1.2 if self._small else 2.5)
        if not self._small:
            paint_tags(
                painter, rect, [(name, colour, place.map(at)) for name, colour, _, at in self._outlines]
            )


def heatmap_legend(classes: Sequence[str], colours: Mapping[str, str], shade: bool) -> Legend:
    title = f"Shaded by score, 0 to {FULL_SCORE:g}" if shade else "Shaded by weight, 0 to 1"
    return Legend.fading(title, {name: colours[name] for name in classes}, FAINTEST * shade)
