"""Draw a heatmap or an audit over a picture, on a matplotlib Axes. Nothing here imports Qt."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from tileviz.engine.analysis.audit.places import Reading, region_shapes
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.result import share_text
from tileviz.render.charts.text import plain, printable
from tileviz.render.scale import scale_colours

_LINE_WIDTH = 2
#: A dark edge makes a line show on any picture.
_DARK_EDGE = [patheffects.withStroke(linewidth=_LINE_WIDTH + 2, foreground="black", alpha=0.45)]
_TINT = 0.25
_SCALE_TINT = 0.55


def _show_picture(picture: np.ndarray, ax: Axes) -> None:
    """Show a picture in its own shape, with the unit square as its coordinates."""
    height, width = picture.shape[:2]
    ax.imshow(picture, extent=(0, 1, 1, 0), aspect=height / width)
    ax.set_axis_off()


def _add_area(area: shapely.Geometry, ax: Axes, **style: Any) -> PathPatch:
    polygons = shapely.get_parts(shapely.orient_polygons(area))
    rings = [Path(shapely.get_coordinates(ring), closed=True) for ring in shapely.get_rings(polygons)]
    patch = PathPatch(Path.make_compound_path(*rings), linewidth=_LINE_WIDTH, **style)
    ax.add_artist(patch)
    return patch


def draw_places(reading: Reading, picture: np.ndarray, ax: Axes) -> None:
    """Colour each place by its accuracy, and write that on it in percent."""
    _show_picture(picture, ax)
    colours = scale_colours(reading.shares) / 255
    for shape, colour in zip(region_shapes(reading.tiling), colours, strict=True):
        _add_area(shape, ax, facecolor=(*colour, _SCALE_TINT), edgecolor="white")
    for (x, y), place in zip(reading.centres, reading.places, strict=True):
        text = f"{100 * place.value:.0f}"
        ax.text(x, y, text, color="white", ha="center", va="center", path_effects=_DARK_EDGE)


def draw_heatmap(heatmap: Heatmap, colours: Mapping[str, str], picture: np.ndarray, ax: Axes) -> None:
    """Outline and tint each class that was found, and name it in a legend with its share of the picture."""
    _show_picture(picture, ax)
    patches = []
    labels = []
    for name, share, outline in zip(heatmap.classes, heatmap.shares, heatmap.outlines, strict=True):
        if not outline.is_empty:
            patches.append(_add_area(outline, ax, edgecolor=colours[name], facecolor=(colours[name], _TINT)))
            labels.append(f"{printable(name)} {share_text(share)}")
    if patches:
        legend = ax.legend(
            patches, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False
        )
        for text in legend.get_texts():
            text.set(**plain(text.get_text()))
