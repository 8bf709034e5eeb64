"""Draw a heatmap's views on a matplotlib Axes. Nothing here imports Qt."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped]

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture, share_text
from tileviz.engine.measuring.units import bar_length, length_text
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.axes import DARK_EDGE, add_area, show_picture
from tileviz.render.charts.text import plain, printable
from tileviz.render.heat import DIMMING, STRENGTH, classes_drawn, heat_image, weight_marks

_TINT = 0.25
#: The share of a pane's place that its picture takes, across and down. The rest is for the gap and its title.
_PANE = (0.97, 0.86)


def draw_heatmap(
    heatmap: SegmentedPicture, colours: Mapping[str, str], style: HeatmapStyle, picture: np.ndarray, ax: Axes
) -> None:
    """Draw a view of a heatmap. With several classes, each gets a pane within the Axes."""
    classes = classes_drawn(heatmap, style)
    if style.display == "outlines" or not isinstance(heatmap, Heatmap):
        _draw_outlines(heatmap, classes, colours, picture, ax)
        return
    columns = math.ceil(math.sqrt(len(classes)))
    rows = math.ceil(len(classes) / max(columns, 1))
    ax.set_axis_off()
    for place, name in enumerate(classes):
        row, column = divmod(place, columns)
        pane = ax.inset_axes((column / columns, 1 - (row + 1) / rows, _PANE[0] / columns, _PANE[1] / rows))
        _draw_heat(heatmap, name, style, picture, pane)
    label = "Evidence; the line is the weight" if style.display == "heatmap" else "Weight"
    scale = ScalarMappable(cmap="inferno")
    scale.set_clim(0, 1)
    ax.figure.colorbar(scale, ax=ax, label=label, shrink=0.7)


def _draw_scale_bar(heatmap: SegmentedPicture, ax: Axes) -> None:
    if not heatmap.pixel_size:
        return
    width = heatmap.sample.width * heatmap.pixel_size
    length = bar_length(width)
    bar = AnchoredSizeBar(
        ax.transData,
        length / width,
        length_text(length),
        "lower right",
        0.3,
        0.5,
        4,
        size_vertical=0.01,
        color="white",
    )
    bar.patch.set(facecolor=("black", 0.6), linewidth=0)
    ax.add_artist(bar)


def _draw_heat(heatmap: Heatmap, name: str, style: HeatmapStyle, picture: np.ndarray, ax: Axes) -> None:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) / 255 * (1 - DIMMING * style.opacity)
    show_picture(np.dstack([grey] * 3), ax)
    heat = heat_image(heatmap, name, of_weights=style.display == "weights") / 255
    heat[..., 3] *= min(STRENGTH * style.opacity, 1)
    ax.imshow(heat, extent=(0, 1, 1, 0), aspect=ax.get_aspect(), interpolation="nearest")
    whole, parts = weight_marks(heatmap, name)
    if not whole.is_empty:
        add_area(whole, ax, fill=False, edgecolor="white", path_effects=DARK_EDGE)
    if len(parts):
        add_area(
            shapely.geometrycollections(parts), ax, facecolor=("white", 0.3), edgecolor="white", linewidth=0.8
        )
    _draw_scale_bar(heatmap, ax)
    title = f"{printable(name)}: {share_text(heatmap.shares[name])}"
    ax.set_title(title, loc="left", fontsize="medium", pad=3, **plain(title))


def _draw_outlines(
    heatmap: SegmentedPicture,
    classes: Sequence[str],
    colours: Mapping[str, str],
    picture: np.ndarray,
    ax: Axes,
) -> None:
    """Outline and tint each class that was found, and name it in a legend with its share of the picture."""
    show_picture(picture, ax)
    found = [name for name in classes if not heatmap.outlines[name].is_empty]
    width = 0.8 if heatmap.to_the_pixel else 2
    patches = [
        add_area(
            heatmap.outlines[name],
            ax,
            edgecolor=colours[name],
            facecolor=(colours[name], _TINT),
            linewidth=width,
        )
        for name in found
    ]
    for name in found:
        borders = [shapely.get_coordinates(line) for line in shapely.get_parts(heatmap.borders(name))]
        ax.add_collection(LineCollection(borders, colors=colours[name], linewidths=width), autolim=False)
    _draw_scale_bar(heatmap, ax)
    labels = [f"{printable(name)} {share_text(heatmap.shares[name])}" for name in found]
    if found:
        legend = ax.legend(
            patches, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False
        )
        for text in legend.get_texts():
            text.set(**plain(text.get_text()))
