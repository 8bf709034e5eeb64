"""Draw a heatmap's views: evidence under the program's weights, the weights alone, or outlines."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import shapely
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture, share_text
from tileviz.engine.analysis.heatmaps.weighed import WeighedPicture
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.wording import counted
from tileviz.render.heat import DIMMING, STRENGTH, classes_drawn, heat_colours, heat_image, weight_marks
from tileviz.render.label_layer import LabelLayer
from tileviz.render.legend import Legend
from tileviz.render.outlines import outline_layer, outline_legend
from tileviz.render.panes import Drawing, Pane
from tileviz.render.picture import paint_image, to_image
from tileviz.render.shapes import INK, Overlay, faded, onto, paint_each, pen, to_path

#: A picture narrower than this many pixels, such as a card's, gets thinner lines.
_SMALL = 220
#: Where colour shows evidence, the keys to the weights have this plain ground.
_KEY_GROUND = "#6b7280"
_SCALE_STEPS = 9


def _paint_weights(whole: QPainterPath, parts: QPainterPath, painter: QPainter, rect: QRectF) -> None:
    """Draw a solid line round whole weights, and a small box in each cell that has a part of one."""
    width = 1 if rect.width() < _SMALL else 2.2
    boxes = onto(rect).map(parts)
    painter.fillPath(boxes, faded("white", 0.25))
    painter.strokePath(boxes, pen(faded("white", 0.85), width / 2))
    for line in (pen(faded(INK, 0.85), width + 2), pen("white", width)):
        line.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.strokePath(onto(rect).map(whole), line)


class HeatLayer:
    """One class's evidence, or its weights alone, in colour under the weights' lines."""

    def __init__(self, heatmap: WeighedPicture, name: str, of_weights: bool = False) -> None:
        self._is_sharp = of_weights
        self._image = to_image(heat_image(heatmap, name, of_weights))
        self._paint_weights: Overlay
        if heatmap.to_the_pixel:
            is_class = heatmap.segmentation.labels == heatmap.segmentation.label_of(name)
            clear = QColor(Qt.GlobalColor.transparent)
            layer = LabelLayer(
                is_class.view(np.uint8), heatmap.objects.numbers if heatmap.shows_objects else None
            )
            self._paint_weights = partial(layer.paint, [clear, clear], [clear, QColor("white")], 1)
        else:
            whole, parts = weight_marks(heatmap, name)
            self._paint_weights = partial(_paint_weights, to_path(whole), to_path(parts))

    def paint(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, faded("black", DIMMING * opacity))
        painter.save()
        painter.setOpacity(painter.opacity() * min(STRENGTH * opacity, 1))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not self._is_sharp)
        paint_image(painter, rect, self._image)
        painter.restore()
        self._paint_weights(painter, rect)


def _paint_key(weight: float, of_weights: bool, painter: QPainter, rect: QRectF) -> None:
    """Paint a cell of this weight as the view draws it."""
    *own_colour, _ = heat_colours(np.array([weight]))[0].tolist()
    painter.fillRect(rect, QColor(*own_colour) if of_weights else QColor(_KEY_GROUND))
    is_whole = weight == 1
    inset = 0.06 if is_whole else 0.3
    box = to_path(shapely.box(inset, inset, 1 - inset, 1 - inset))
    paths = (box, QPainterPath()) if is_whole else (QPainterPath(), box)
    _paint_weights(*paths, painter, rect)


def heatmap_legend(style: HeatmapStyle, classes: Sequence[str], colours: Mapping[str, str]) -> Legend:
    """Return the key to a view of these classes."""
    if style.display == "outlines":
        return outline_legend(classes, colours)
    scale = [QColor(*rgb) for *rgb, _ in heat_colours(np.linspace(0, 1, _SCALE_STEPS)).tolist()]
    of_weights = style.display == "weights"
    keys = [
        ("Given to the class", partial(_paint_key, 1, of_weights)),
        ("Partly given", partial(_paint_key, 0.5, of_weights)),
    ]
    return Legend("Weight:  0" if of_weights else "Evidence:  0", [("1", scale)], keys)


def blank_panes(style: HeatmapStyle, classes: Sequence[str], colours: Mapping[str, str]) -> list[Pane]:
    """Return the panes of a view of these classes, with their titles and nothing to draw."""
    if style.display == "outlines":
        return [Pane()]
    return [Pane(title=name, colour=colours[name]) for name in classes]


def heatmap_drawing(
    heatmap: SegmentedPicture,
    colours: Mapping[str, str],
    style: HeatmapStyle,
    classes: Sequence[str] | None = None,
    named: bool = True,
) -> Drawing:
    """Return a view of a heatmap: a pane for each class, or one with all their outlines, perhaps `named`.

    `classes` are by default those that the style chooses. A picture's own labels have only outlines.
    """
    if classes is None:
        classes = classes_drawn(heatmap, style)
    if style.display == "outlines" or not isinstance(heatmap, WeighedPicture):
        layer = outline_layer(heatmap, colours, classes)
        overlays: list[Overlay] = [partial(layer.paint, style.opacity)]
        if named:
            overlays.append(layer.paint_names)
        return Drawing([Pane(partial(paint_each, overlays))])
    panes = []
    for name in classes:
        heat = HeatLayer(heatmap, name, of_weights=style.display == "weights")
        share = share_text(heatmap.shares[name])
        panes.append(Pane(partial(heat.paint, style.opacity), name, share, colours[name]))
    return Drawing(panes, greyed=True)


def _against_voting(heatmap: Heatmap, voting: Heatmap) -> str:
    """Say how many cells a method gives otherwise than voting does, since the eye may miss a few or none."""
    if heatmap is voting:
        return "each cell alone"
    changes = [(heatmap.weights[name] > 0.5) != (own > 0.5) for name, own in voting.weights.items()]
    count = int(np.any(changes, axis=0).sum())
    return f"changes {counted(count, 'cell')}" if count else "same as voting"


def methods_drawing(
    heatmaps: Mapping[str, Heatmap], colours: Mapping[str, str], style: HeatmapStyle
) -> Drawing:
    """Return a pane for each method: the chosen class's heatmap, or else every class's cells.

    The first of the `heatmaps` is that of voting.
    """
    voting = next(iter(heatmaps.values()))
    panes = []
    for title, heatmap in heatmaps.items():
        if style.shown in heatmap.classes:
            overlay = partial(
                HeatLayer(heatmap, style.shown, style.display == "weights").paint, style.opacity
            )
            note = f"{style.shown} {share_text(heatmap.shares[style.shown])}"
        else:
            overlay = partial(outline_layer(heatmap, colours, heatmap.classes).paint_filled, style.opacity)
            note = _against_voting(heatmap, voting)
        panes.append(Pane(overlay, title, note))
    return Drawing(panes, greyed=True)
