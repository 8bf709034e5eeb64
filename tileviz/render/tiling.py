"""Draw a tiling, over a picture or as a card."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath

from tileviz.engine.tiling.mask import Mask
from tileviz.render.shapes import faded, onto, pen, stroke, to_path
from tileviz.render.style import Role, colour

#: Paul Tol's "light" set: softer than the classes' colours, so that a region is not taken for a class.
REGION_COLOURS = ("#77aadd", "#eedd88", "#44bb99", "#ee8866", "#99ddff", "#ffaabb", "#bbcc33", "#b9a3e3")
#: A tiling covers the whole picture, so outlines carry its regions, and its tint is too faint to recolour it.
TINT = 0.05
#: Outlines are thinner where there are more regions than this, or the picture is no wider than this.
_MANY_REGIONS = 64
_SMALL_WIDTH = 260
_SIGHTING = "#ffd60a"
_SIGHTING_RADIUS = 3.5


class _Paths(NamedTuple):
    """A tiling's regions with their colours, and the mask's cuts between regions and within them."""

    regions: list[QPainterPath]
    colours: list[str]
    between: QPainterPath
    within: QPainterPath


@lru_cache(maxsize=16)
def _pieces(mask: Mask) -> tuple[list[QPainterPath], dict[tuple[int, int], QPainterPath]]:
    """Return the path of each tile, and of the border between each pair of tiles that touch."""
    tiles = [to_path(tile) for tile in shapely.orient_polygons(mask.tiles)]
    return tiles, {pair: to_path(line) for pair, line in mask.borders.items()}


@lru_cache(maxsize=256)
def _paths(mask: Mask, membership: tuple[int, ...]) -> _Paths:
    """Return a tiling's paths. A region's tiles make one path, which fills without seams."""
    tiles, borders = _pieces(mask)
    colours = [REGION_COLOURS[number] for number in mask.colouring(membership, len(REGION_COLOURS))]
    regions = [QPainterPath() for _ in colours]
    for tile, region in zip(tiles, membership, strict=True):
        regions[region].setFillRule(Qt.FillRule.WindingFill)
        regions[region].addPath(tile)
    between = QPainterPath()
    within = QPainterPath()
    for (tile_number, neighbour), border in borders.items():
        if membership[tile_number] == membership[neighbour]:
            within.addPath(border)
        else:
            between.addPath(border)
    return _Paths(regions, colours, between, within)


def paint_tiling(
    mask: Mask,
    membership: tuple[int, ...],
    opacity: float,
    painter: QPainter,
    rect: QRectF,
    colours: Sequence[QColor | str] = (),
) -> None:
    """Paint tinted regions with strong outlines, and the mask's other cuts faintly."""
    paths = _paths(mask, membership)
    place = onto(rect)
    for region, tint in zip(paths.regions, colours or paths.colours, strict=True):
        painter.fillPath(place.map(region), faded(tint, opacity))
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    painter.strokePath(place.map(paths.within), pen(faded("white", 0.3), 1))
    crowded = len(paths.regions) > _MANY_REGIONS or rect.width() <= _SMALL_WIDTH
    stroke(painter, place.map(paths.between), "white", 1.4 if crowded else 2.5)


def paint_swatch(mask: Mask, membership: tuple[int, ...], painter: QPainter, rect: QRectF) -> None:
    """Paint a tiling in solid colours, with no picture under it."""
    paths = _paths(mask, membership)
    place = onto(rect)
    for region, tint in zip(paths.regions, paths.colours, strict=True):
        painter.fillPath(place.map(region), QColor(tint))
    painter.strokePath(place.map(paths.between), pen(colour(Role.Base), 1.5))


def paint_marked(mask: Mask, tiles: Sequence[int], code: str, painter: QPainter, rect: QRectF) -> None:
    """Point at some tiles with a bold outline."""
    if not tiles:
        return
    marked = np.isin(np.arange(len(mask)), tiles)
    inside = rect.adjusted(2, 2, -2, -2)  # So that an outline along the frame shows in full.
    stroke(painter, onto(inside).map(to_path(mask.merged(marked))), code, 3.5)


def paint_sightings(positions: np.ndarray, painter: QPainter, rect: QRectF) -> None:
    """Ring each of these positions, (points, 2), in the unit square."""
    place = onto(rect)
    rings = QPainterPath()
    for x, y in np.unique(positions, axis=0).tolist():
        rings.addEllipse(place.map(QPointF(x, y)), _SIGHTING_RADIUS, _SIGHTING_RADIUS)
    stroke(painter, rings, _SIGHTING, 1.4)
