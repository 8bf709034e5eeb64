"""What every kind of chart shares: quiet axes, scales that end where they must, and the series' look."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import BboxBase

from tileviz.engine.studies.charts import Limits, Target
from tileviz.render.charts.text import FAMILY, SMALL

POINTS_PER_INCH = 72
#: Series differ in shape as well as in colour.
_SERIES = (("#2f7de1", "o"), ("#d55e00", "D"), ("#009e73", "^"), ("#cc79a7", "s"))


class Mark(NamedTuple):
    """A part of a chart that can be pointed at. `area` is in display coordinates, and follows the layout."""

    area: BboxBase
    target: Target
    tip: str


def quiet(ink: str) -> tuple[float, float, float, float]:
    """Return the colour of text that matters less."""
    return to_rgba(ink, 0.7)


def series_colour(number: int) -> str:
    colour, _ = _SERIES[number % len(_SERIES)]
    return colour


def series_style(number: int) -> dict[str, Any]:
    """Return the arguments with which `errorbar` draws the dots and whiskers of a series."""
    colour, marker = _SERIES[number % len(_SERIES)]
    return {"color": colour, "marker": marker, "markersize": 5, "elinewidth": 1.1, "capsize": 0}


def style_axes(ax: Axes, ink: str) -> None:
    """Take away the frame, the grid and the tick marks, and leave small labels."""
    ax.spines[:].set_visible(False)
    ax.grid(False)
    ax.set_axisbelow(True)
    ax.tick_params(length=0, labelsize=SMALL, labelcolor=quiet(ink), labelfontfamily=FAMILY)
    ax.tick_params(grid_color=ink, grid_alpha=0.13, grid_linewidth=0.75)


def round_ticks(whole: bool = False) -> MaxNLocator:
    """Return a locator of ticks in steps of 1, 2 or 5, which are `whole` numbers if need be."""
    return MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole)


def within(view: tuple[float, float], limits: Limits) -> tuple[float, float]:
    """Return the part of a scale's range that its quantity can reach."""
    low, high = view
    return max(low, limits.lowest), min(high, limits.highest)


def unclip(artists: Iterable[Any]) -> None:
    """Show the whole of a dot that lies on the end of its scale."""
    for artist in artists:
        artist.set_clip_on(False)
        artist.set_in_layout(False)


def size_in_points(ax: Axes) -> tuple[float, float]:
    """Return the width and the height of the place that the Axes was given."""
    place = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    points_per_dot = POINTS_PER_INCH / ax.figure.dpi
    return place.width * points_per_dot, place.height * points_per_dot
