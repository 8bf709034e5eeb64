"""Draw a tiling on a matplotlib Axes, as the window does. Nothing here imports Qt."""

import cv2
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from shapely.plotting import patch_from_polygon

from tileviz.engine.tiling.mask import Mask
from tileviz.render.regions import BORDER_COLOUR, DASHES, blended_fill, fill_alpha, styled_regions

#: A letter's size in points, at most and for each unit of its region's room. A smaller one is left out.
_LARGEST_LETTER = 13
_POINTS_PER_ROOM = 170
_SMALLEST_LETTER = 4


def draw_tiling(
    mask: Mask, membership: tuple[int, ...], softness: float, picture: np.ndarray, opacity: float, ax: Axes
) -> None:
    """Fill and letter each of a tiling's regions, over the greyed picture."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    ax.imshow(grey, cmap="gray", vmin=0, vmax=255, extent=(0, 1, 1, 0), aspect=height / width)
    ax.set_axis_off()
    regions = styled_regions(mask, membership)
    if softness:
        colours = to_rgba_array([region.colour for region in regions], fill_alpha(opacity))
        blend = blended_fill(mask, membership, softness, colours)
        ax.imshow(blend, extent=(0, 1, 1, 0), aspect=height / width, interpolation="bilinear")
        borders = [line for (i, j), line in mask.borders.items() if membership[i] != membership[j]]
        for line in shapely.get_parts(shapely.line_merge(shapely.union_all(borders, grid_size=1e-5))):
            ax.plot(*line.xy, color=BORDER_COLOUR, linewidth=2.5, dashes=DASHES, scalex=False, scaley=False)
    for region in regions:
        if not softness:
            fill = (region.colour, fill_alpha(opacity))
            shape = shapely.orient_polygons(region.shape)
            ax.add_artist(patch_from_polygon(shape, facecolor=fill, edgecolor=BORDER_COLOUR, linewidth=2.5))
        size = min(_POINTS_PER_ROOM * region.room, _LARGEST_LETTER)
        if size >= _SMALLEST_LETTER:
            disc = {"boxstyle": "circle", "facecolor": region.colour, "edgecolor": BORDER_COLOUR}
            style = {"size": size, "weight": "bold", "color": region.ink, "ha": "center", "va": "center"}
            ax.text(*region.centre, region.letter, style, bbox=disc)
