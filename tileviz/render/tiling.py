"""Draw a tiling, over a picture or as a card."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath

from tileviz.engine.tiling.mask import Mask
from tileviz.render.shapes import faded, onto, pen, stroke, to_path
from tileviz.render.style import Role, colour

#: Paul Tol's "light" set: softer than the classes' colours, so that a region is not taken for a class.
REGION_COLOURS = ("#77aadd", "#eedd88", "#44bb99", "#ee8866", "#99ddff", "#ffaabb", "#bbcc33", "#b9a3e3")
#: A tiling covers the whole picture, so it is lighter than a heatmap at the same opacity.
TINT = 0.55


class _Paths(NamedTuple):
    regions: list[QPainterPath]
    colours: list[str]
    between: QPainterPath
    within: QPainterPath


@lru_cache(maxsize=16)
def _pieces(mask: Mask) -> tuple[list[QPainterPath], dict[tuple[int, int], QPainterPath]]:
    tiles = [to_path(tile) for tile in shapely.orient_polygons(mask.tiles)]
    return tiles, {pair: to_path(line) for pair, line in mask.borders.items()}


@lru_cache(maxsize=256)
def _paths(mask: Mask, membership: tuple[int, ...]) -> _Paths:
    """A region's tiles are one path, which fills without seams."""
    tiles, borders = _pieces(mask)
    colours = [REGION_COLOURS[number] for number in mask.colouring(membership, len(REGION_COLOURS))]
    paths = _Paths([QPainterPath() for _ in colours], colours, QPainterPath(), QPainterPath())
    for tile, region in zip(tiles, membership, strict=True):
        paths.regions[region].setFillRule(Qt.FillRule.WindingFill)
        paths.regions[region].addPath(tile)
    for (i, j), line in borders.items():
        (paths.within if membership[i] == membership[j] else paths.between).addPath(line)
    return paths


def paint_tiling(
    mask: Mask,
    membership: tuple[int, ...],
    opacity: float,
    painter: QPainter,
    rect: QRectF,
    colours: Sequence[QColor | str] = (),
) -> None:
    """Tinted regions with strong outlines; the mask's other cuts are faint."""
    paths, place = _paths(mask, membership), onto(rect)
    for region, tint in zip(paths.regions, colours or paths.colours, strict=True):
        painter.fillPath(place.map(region), faded(tint, opacity))
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    painter.strokePath(place.map(paths.within), pen(faded("white", 0.3), 1))
    stroke(
        painter,
        place.map(paths.between),
        "white",
        2.5 if len(paths.regions) <= 64 and rect.width() > 260 else 1.4,
    )


def paint_swatch(mask: Mask, membership: tuple[int, ...], painter: QPainter, rect: QRectF) -> None:
    paths, place = _paths(mask, membership), onto(rect)
    for region, tint in zip(paths.regions, paths.colours, strict=True):
        painter.fillPath(place.map(region), QColor(tint))
    painter.strokePath(place.map(paths.between), pen(colour(Role.Base), 1.5))


def paint_marked(mask: Mask, tiles: Sequence[int], code: str, painter: QPainter, rect: QRectF) -> None:
    """Point at some tiles with a bold outline."""
    if tiles:
        stroke(
            painter,
            onto(rect.adjusted(2, 2, -2, -2)).map(to_path(mask.merged(np.isin(np.arange(len(mask)), tiles)))),
            code,
            3.5,
        )
