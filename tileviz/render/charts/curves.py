"""Draw series of points with their spreads, joined or not."""

import math

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, ScaledTranslation, TransformedBbox

from tileviz.engine.studies.charts import PERCENT, Curves, Point, spread_text
from tileviz.render.charts.axes import (
    Mark,
    round_ticks,
    series_style,
    size_in_points,
    style_axes,
    unclip,
    within,
)
from tileviz.render.charts.text import SMALL, elided, plain, text_width

#: A point can be clicked from this many inches away.
_REACH = 0.075
#: The points that a legend's entry takes beside its text.
_KEY_WIDTH = 32


def draw_curves(curves: Curves, ax: Axes, ink: str) -> list[Mark]:
    style_axes(ax, ink)
    ax.grid(True)
    lines = {}
    for number, (title, points) in enumerate(curves.series.items()):
        lines[title], _, _ = ax.errorbar(
            [point.x for point in points],
            [point.y for point in points],
            yerr=[point.spread for point in points],
            linestyle="-" if curves.joined else "none",
            linewidth=1.5,
            **series_style(number),
        )
    unclip(lines.values())
    points = [point for series in curves.series.values() for point in series]
    ax.xaxis.set_major_locator(round_ticks(whole=all(float(point.x).is_integer() for point in points)))
    ax.yaxis.set_major_locator(round_ticks())
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.set_xlim(within(ax.get_xlim(), curves.across_limits))
    ax.set_ylim(within(ax.get_ylim(), PERCENT))
    ax.set_xlabel(curves.across, color=ink, **plain(curves.across))
    ax.set_ylabel(curves.up, color=ink, **plain(curves.up))
    if lines:
        _add_legend(ax, lines, ink)
    return [_mark(ax, point) for point in points if math.isfinite(point.y)]


def _add_legend(ax: Axes, lines: dict[str, Line2D], ink: str) -> None:
    """Name the series above the plot, in as many columns as fit."""
    room, _ = size_in_points(ax)
    room -= _KEY_WIDTH  # The scale at the left is about as wide as a key.
    titles = [elided(title, room - _KEY_WIDTH, SMALL) for title in lines]
    widest = max(text_width(title, SMALL) for title in titles) + _KEY_WIDTH
    legend = ax.legend(
        list(lines.values()),
        titles,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=max(int(room // widest), 1),
        fontsize=SMALL,
        labelcolor=ink,
        frameon=False,
        borderaxespad=0.3,
        borderpad=0.2,
        columnspacing=1.2,
    )
    for label in legend.get_texts():
        label.set(**plain(label.get_text(), SMALL))


def _mark(ax: Axes, point: Point) -> Mark:
    around = Bbox.from_extents(-_REACH, -_REACH, _REACH, _REACH)
    shift = ScaledTranslation(point.x, point.y, ax.transData)  # type: ignore[arg-type]
    onto_point = ax.figure.dpi_scale_trans + shift
    tip = f"{point.x:.4g}: {spread_text(point.y, point.spread)}"
    return Mark(TransformedBbox(around, onto_point), point.name, tip)
