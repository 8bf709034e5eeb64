"""Draw a comparison of groups: each picture as a point, beside its group's mean and 95% interval."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, ScaledTranslation, TransformedBbox

from tileviz.engine.analysis.heatmaps.groups import Group, GroupComparison, Point, number_text
from tileviz.render.charts.axes import Mark, round_ticks, size_in_points, style_axes, unclip
from tileviz.render.charts.text import NORMAL, elided, plain, wrapped

#: In widths of a group: how far its points spread to each side, and how far they and the mean are parted.
_SPREAD = 0.13
_APART = 0.14
#: Points that are nearer than this share of the scale are set side by side.
_CROWDED = 0.04
#: A point can be clicked from this many inches away.
_REACH = 0.06
_MANY_POINTS = 60


def draw_groups(comparison: GroupComparison, ax: Axes, ink: str) -> list[Mark]:
    style_axes(ax, ink)
    ax.grid(True, axis="y")
    values = [point.value for group in comparison.groups for point in group.points]
    span = max(*values, 0) - min(*values, 0) or 1
    marks = []
    for place, group in enumerate(comparison.groups):
        heights = np.array([point.value for point in group.points])
        across = place - _APART + _side_by_side(heights / span)
        size = 26 if len(heights) <= _MANY_POINTS else 9
        unclip([ax.scatter(across, heights, size, comparison.colour, alpha=0.8, linewidths=0)])
        _draw_mean(ax, place + _APART, group, ink)
        marks += [_mark(ax, x, point) for x, point in zip(across, group.points, strict=True)]

    width, height = size_in_points(ax)
    room = 0.8 * width / len(comparison.groups)
    names = [f"{elided(group.name, room)}\nn = {len(group.points):,}" for group in comparison.groups]
    ax.set_xticks(range(len(names)), names, color=ink, **plain("".join(names), NORMAL))
    ax.set_xlim(-0.6, len(names) - 0.4)
    lows = [group.interval[0] for group in comparison.groups if group.interval]
    if min(values + lows) >= 0:  # A scale from zero shows how large a difference is beside the whole.
        ax.set_ylim(bottom=0)
    ax.yaxis.set_major_locator(round_ticks())
    ax.ticklabel_format(axis="y", useOffset=False, style="plain")
    title = "\n".join(wrapped(comparison.title, 0.8 * height))
    ax.set_ylabel(title, color=ink, **plain(title))
    return marks


def _side_by_side(heights: np.ndarray) -> np.ndarray:
    """Return each point's shift to the side, so that points of about one height hide each other least."""
    levels = np.round(heights / _CROWDED)
    shifts = np.zeros(len(heights))
    for level in np.unique(levels):
        crowd = np.flatnonzero(levels == level)
        shifts[crowd] = np.arange(len(crowd)) - (len(crowd) - 1) / 2
    return shifts * _SPREAD / max(shifts.max(), 2)


def _draw_mean(ax: Axes, x: float, group: Group, ink: str) -> None:
    reach = None if group.interval is None else group.interval[1] - group.mean
    ax.errorbar(
        x, group.mean, reach, color=ink, marker="_", markersize=18, markeredgewidth=1.4, lw=1.4, capsize=4
    )


def _mark(ax: Axes, x: float, point: Point) -> Mark:
    """Return a point's mark, whose target is the first cell of its row in the table."""
    around = Bbox.from_extents(-_REACH, -_REACH, _REACH, _REACH)
    shift = ScaledTranslation(x, point.value, ax.transData)  # type: ignore[arg-type]
    area = TransformedBbox(around, ax.figure.dpi_scale_trans + shift)
    return Mark(area, (point.rows[0], 0), f"{point.name}: {number_text(point.value)}")
