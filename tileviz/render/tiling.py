"""Draw a tiling, over a picture or as a card."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath

from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.mask import Mask
from tileviz.render.picture import to_image
from tileviz.render.regions import BORDER_COLOUR, DASHES, Region, blended_fill, fill_alpha, styled_regions
from tileviz.render.shapes import INK, faded, onto, pen, stroke, to_path
from tileviz.render.style import font

#: A border's width and a letter's radius, as shares of the picture's mean side, and their range in pixels.
_BORDER = (0.008, 1.2, 5.0)
_DISC = (0.042, 8.5, 22.0)
#: A disc takes at most this share of its region's room, and is left out if its radius is then below this.
_DISC_SHARE = 0.8
_LEAST_DISC = 5.5
#: Borders are thinner where there are more regions than this.
_MANY_REGIONS = 64
_SIGHTING_RADIUS = 3.5


class _Paths(NamedTuple):
    """A tiling's regions, and the mask's cuts between regions and within them."""

    regions: list[QPainterPath]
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
    regions = [QPainterPath() for _ in range(max(membership) + 1)]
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
    return _Paths(regions, between, within)


@lru_cache(maxsize=256)
def _blended(mask: Mask, membership: tuple[int, ...], softness: float, colours: tuple[tuple, ...]) -> QImage:
    return to_image(blended_fill(mask, membership, softness, np.array(colours)))


def _scaled(size: tuple[float, float, float], rect: QRectF) -> float:
    share, least, most = size
    return min(max(share * abs(rect.width() * rect.height()) ** 0.5, least), most)


def paint_regions(
    mask: Mask,
    membership: tuple[int, ...],
    fills: Sequence[QColor],
    painter: QPainter,
    rect: QRectF,
    softness: float = HARD,
) -> None:
    """Fill each region and draw the borders between them. The mask's other cuts are faint.

    Soft regions blend as their weights do, and their borders are dashed.
    """
    paths = _paths(mask, membership)
    place = onto(rect)
    painter.save()
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    if not softness:
        for region, fill in zip(paths.regions, fills, strict=True):
            painter.fillPath(place.map(region), fill)
    elif any(fill.alpha() for fill in fills):
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(rect, _blended(mask, membership, softness, tuple(fill.getRgbF() for fill in fills)))
    painter.strokePath(place.map(paths.within), pen(faded("white", 0.25), 1))
    width = _scaled(_BORDER, rect) / (2 if len(fills) > _MANY_REGIONS else 1)
    between = place.map(paths.between)
    # The pale line under the dark one makes it show on black too.
    for line in (pen(faded("white", 0.5), 1.5 * width), pen(BORDER_COLOUR, width)):
        if softness:
            line.setDashPattern([length * width / line.widthF() for length in DASHES])
        painter.strokePath(between, line)
    painter.restore()


def paint_disc(painter: QPainter, region: Region, centre: QPointF, radius: float) -> None:
    """Paint a region's letter on a disc of its colour."""
    disc = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.setPen(pen(BORDER_COLOUR, radius / 10))
    painter.setBrush(QColor(region.colour))
    painter.drawEllipse(disc)
    _write_letter(painter, region, disc)


def _write_letter(painter: QPainter, region: Region, disc: QRectF) -> None:
    share = 0.62 if len(region.letter) == 1 else 0.46
    painter.setFont(font(max(round(share * disc.height()), 1), bold=True))
    painter.setPen(QColor(region.ink))
    painter.drawText(disc, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, region.letter)


def paint_letters(regions: Sequence[Region], painter: QPainter, rect: QRectF, discs: bool = True) -> None:
    """Letter each region that has the room."""
    for region in regions:
        radius = min(_scaled(_DISC, rect), _DISC_SHARE * region.room * min(rect.width(), rect.height()))
        if radius < _LEAST_DISC:
            continue
        centre = onto(rect).map(QPointF(*region.centre))
        if discs:
            paint_disc(painter, region, centre, radius)
        else:
            half = QPointF(radius, radius) * 1.2
            _write_letter(painter, region, QRectF(centre - half, centre + half))


def paint_tiling(
    mask: Mask,
    membership: tuple[int, ...],
    opacity: float,
    painter: QPainter,
    rect: QRectF,
    softness: float = HARD,
) -> None:
    """Paint a tiling's regions, filled and lettered. The picture under them should be greyed."""
    regions = styled_regions(mask, membership)
    fills = [faded(region.colour, fill_alpha(opacity)) for region in regions]
    paint_regions(mask, membership, fills, painter, rect, softness)
    paint_letters(regions, painter, rect)


def paint_swatch(
    mask: Mask, membership: tuple[int, ...], painter: QPainter, rect: QRectF, softness: float = HARD
) -> None:
    """Paint a tiling in solid colours, with no picture under it."""
    regions = styled_regions(mask, membership)
    paint_regions(mask, membership, [QColor(region.colour) for region in regions], painter, rect, softness)
    paint_letters(regions, painter, rect, discs=False)


def paint_marked(mask: Mask, tiles: Sequence[int], code: str, painter: QPainter, rect: QRectF) -> None:
    """Point at some tiles with a bold outline."""
    if not tiles:
        return
    marked = np.isin(np.arange(len(mask)), tiles)
    inside = rect.adjusted(2, 2, -2, -2)  # So that an outline along the frame shows in full.
    stroke(painter, onto(inside).map(to_path(mask.merged(marked))), code, 3.5)


def paint_sightings(positions: np.ndarray, code: str, painter: QPainter, rect: QRectF) -> None:
    """Put a dot of this colour on each of these positions, (points, 2), in the unit square."""
    place = onto(rect)
    painter.setPen(pen(INK, 1.2))
    painter.setBrush(QColor(code))
    for x, y in np.unique(positions, axis=0).tolist():
        painter.drawEllipse(place.map(QPointF(x, y)), _SIGHTING_RADIUS, _SIGHTING_RADIUS)
