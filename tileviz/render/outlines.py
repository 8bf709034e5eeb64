"""Draw a heatmap's outlines over its picture, which stays as bright as it was."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QPainter, QPainterPath

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.render.label_layer import LabelLayer
from tileviz.render.legend import Legend
from tileviz.render.shapes import INK, faded, onto, paint_tags, pen, to_path

#: The tint within an outline, as a multiple of the chosen opacity.
_TINT = 0.26
#: An area that is less of the picture than this gets no name, which would hide it.
_LEAST_NAMED = 0.0002
#: A name lies within an area that is at least this much of the picture, and otherwise above it.
_LEAST_TO_HOLD_A_NAME = 0.04


def outline_legend(classes: Sequence[str], colours: Mapping[str, str]) -> Legend:
    return Legend("Outlines", [(name, [QColor(colours[name])] * 2) for name in classes])


class _Area(NamedTuple):
    """Where one class is. `lines` also part its objects. Its name stands on `anchor`, if it has one."""

    name: str
    colour: str
    path: QPainterPath
    lines: QPainterPath
    anchor: QPointF | None


def _lines(shape: shapely.Geometry, borders: shapely.Geometry) -> QPainterPath:
    return to_path(np.array([shape, borders], object))


def _anchor(shape: shapely.Geometry) -> QPointF | None:
    largest = max(shapely.get_parts(shape), key=shapely.area)
    if largest.area < _LEAST_NAMED:
        return None
    if largest.area < _LEAST_TO_HOLD_A_NAME:
        left, top, right, _ = largest.bounds
        return QPointF((left + right) / 2, top)
    [middle, _] = shapely.get_coordinates(shapely.maximum_inscribed_circle(largest, 0.02))
    return QPointF(*middle)


class OutlineLayer:
    """Outlines, tints and names some of a heatmap's classes."""

    def __init__(self, heatmap: SegmentedPicture, colours: Mapping[str, str], classes: Sequence[str]) -> None:
        shapes = {name: heatmap.outlines[name] for name in classes}
        self._areas = [
            _Area(name, colours[name], to_path(shape), _lines(shape, heatmap.borders(name)), _anchor(shape))
            for name, shape in shapes.items()
            if not shape.is_empty
        ]

    def paint(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        """Paint a light tint within each outline."""
        for area in self._areas:
            painter.fillPath(onto(rect).map(area.path), faded(area.colour, _TINT * opacity))
        paths = [onto(rect).map(area.lines) for area in self._areas]
        for path in paths:  # A light edge shows a line on a picture of its own colour.
            painter.strokePath(path, pen(faded("white", 0.8), 3.6))
        for area, path in zip(self._areas, paths, strict=True):
            painter.strokePath(path, pen(area.colour, 2))

    def paint_filled(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        """Paint a strong tint and a thin line, for a small or a greyed picture."""
        for area in self._areas:
            path = onto(rect).map(area.path)
            painter.fillPath(path, faded(area.colour, opacity))
            painter.strokePath(path, pen(faded(INK, 0.7), 1))

    def paint_names(self, painter: QPainter, rect: QRectF) -> None:
        place = onto(rect)
        tags = [(area.name, area.colour, place.map(area.anchor)) for area in self._areas if area.anchor]
        paint_tags(painter, rect, tags, centred=True)


class PixelOutlineLayer:
    """Outlines and tints the classes of fine evidence, whose many small pieces the legend names."""

    def __init__(self, heatmap: SegmentedPicture, colours: Mapping[str, str], classes: Sequence[str]) -> None:
        numbers = heatmap.objects.numbers if heatmap.shows_objects else None
        self._layer = LabelLayer(heatmap.segmentation.showing(classes).labels, numbers)
        self._colours = [colours.get(name, "white") for name in heatmap.segmentation.classes]

    def _in_colours(self, opacity: float) -> list[QColor]:
        return [faded("white", 0), *(faded(colour, opacity) for colour in self._colours)]

    def paint(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        self._layer.paint(self._in_colours(_TINT * opacity), self._in_colours(1), 1, painter, rect)

    def paint_filled(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        self._layer.paint(self._in_colours(1), self._in_colours(0), 1, painter, rect)

    def paint_names(self, painter: QPainter, rect: QRectF) -> None:
        pass


def outline_layer(
    heatmap: SegmentedPicture, colours: Mapping[str, str], classes: Sequence[str]
) -> OutlineLayer | PixelOutlineLayer:
    """Return what outlines these of a heatmap's classes."""
    return (PixelOutlineLayer if heatmap.to_the_pixel else OutlineLayer)(heatmap, colours, classes)
