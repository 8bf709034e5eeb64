"""A study's charts, drawn by matplotlib, for the window, for files and for notebooks alike.

Nothing here uses Qt or pyplot, or changes matplotlib's settings, so it is safe in a host program and on any
thread. Importing this package loads matplotlib, which is slow, so callers import it where they use it.
"""

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.studies.charts import Chart, Curves, Table
from tileviz.render.charts.axes import Mark
from tileviz.render.charts.curves import draw_curves
from tileviz.render.charts.groups import draw_groups
from tileviz.render.charts.matrix import draw_matrix
from tileviz.render.charts.table import draw_table

#: A screen at 100% has this many pixels to the inch.
PIXELS_PER_INCH = 96
_MARGIN_INCHES = 0.08


def draw_chart(chart: Chart | GroupComparison, ax: Axes, ink: str | None = None) -> list[Mark]:
    """Draw a table, curves, groups or a confusion matrix on `ax`, and return the parts to point at.

    `ink` is the colour of text, by default matplotlib's own. The caption is left to the caller.
    """
    ink = ink or rcParams["text.color"]
    if isinstance(chart, Table):
        return draw_table(chart, ax, ink)
    if isinstance(chart, Curves):
        return draw_curves(chart, ax, ink)
    if isinstance(chart, GroupComparison):
        return draw_groups(chart, ax, ink)
    return draw_matrix(chart, ax, ink)


def blank_figure(width: float, height: float, ground: str, scale: float = 1) -> tuple[Figure, Axes]:
    """Return a figure of this many pixels, each `scale` dots wide, and the Axes that fills it."""
    figure = Figure(
        figsize=(width / PIXELS_PER_INCH, height / PIXELS_PER_INCH),
        dpi=PIXELS_PER_INCH * scale,
        facecolor=ground,
    )
    figure.subplots_adjust(left=0.02, bottom=0.01, right=0.98, top=0.985)
    figure.set_layout_engine("constrained", w_pad=_MARGIN_INCHES, h_pad=_MARGIN_INCHES)
    return figure, figure.add_subplot(facecolor=ground)
