"""Draw areas, and an audit's map, over a picture, on a matplotlib Axes. Nothing here imports Qt."""

from typing import Any

import numpy as np
import shapely
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from tileviz.engine.analysis.audit.accuracy_map import Reading, region_shapes
from tileviz.engine.analysis.explain.attribution import Attribution
from tileviz.render.scale import scale_colours

_LINE_WIDTH = 2
#: A dark edge makes a line show on any picture.
DARK_EDGE = [patheffects.withStroke(linewidth=_LINE_WIDTH + 2, foreground="black", alpha=0.45)]
_SCALE_TINT = 0.55


def show_picture(picture: np.ndarray, ax: Axes) -> None:
    """Show a picture in its own shape, with the unit square as its coordinates."""
    height, width = picture.shape[:2]
    ax.imshow(picture, extent=(0, 1, 1, 0), aspect=height / width)
    ax.set_axis_off()


def add_area(area: shapely.Geometry, ax: Axes, **style: Any) -> PathPatch:
    polygons = shapely.get_parts(shapely.orient_polygons(area))
    rings = [Path(shapely.get_coordinates(ring), closed=True) for ring in shapely.get_rings(polygons)]
    patch = PathPatch(Path.make_compound_path(*rings), **({"linewidth": _LINE_WIDTH} | style))
    ax.add_artist(patch)
    return patch


def draw_places(reading: Reading, picture: np.ndarray, ax: Axes) -> None:
    """Colour each place by its accuracy, and write that on it in percent."""
    show_picture(picture, ax)
    colours = scale_colours(reading.shares) / 255
    for shape, colour in zip(region_shapes(reading.tiling), colours, strict=True):
        add_area(shape, ax, facecolor=(*colour, _SCALE_TINT), edgecolor="white")
    for (x, y), place in zip(reading.centres, reading.places, strict=True):
        text = f"{100 * place.value:.0f}"
        ax.text(x, y, text, color="white", ha="center", va="center", path_effects=DARK_EDGE)


def draw_attribution(attribution: Attribution, only: str | None, ax: Axes) -> None:
    """Colour each place by its mean part in a classifier's score, beside a colour bar."""
    show_picture(attribution.mean_picture(only), ax)
    shares, lowest, highest = attribution.on_scale(only)
    for shape, colour in zip(attribution.places.shapes, scale_colours(shares) / 255, strict=True):
        add_area(shape, ax, facecolor=(*colour, _SCALE_TINT), edgecolor="none")
    label = f"Mean part in the score ({attribution.network.method})"
    ax.figure.colorbar(ScalarMappable(Normalize(lowest, highest), "viridis"), ax=ax, label=label)
