"""A chart as pixels, with the places that can be clicked. Lengths are in a screen's pixels at 100%."""

from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.progress import Progress
from tileviz.engine.studies.charts import Chart, Curves, Table, Target

_TABLE_LINE = 16
_MATRIX_LINE = 13
_MATRIX_NAMES = 100
#: A matrix of more classes than this grows no taller, and its cells shrink instead.
_MOST_CLASSES = 150
_CURVES_HEIGHT = 240


class Look(NamedTuple):
    """How a chart is to appear: its size, the screen's dots to a pixel, and its colours."""

    width: int
    height: int
    scale: float
    ink: str
    ground: str


class Spot(NamedTuple):
    """Something that can be clicked. `bounds` are its left, top, width and height."""

    bounds: tuple[float, float, float, float]
    target: Target
    tip: str


class ChartImage(NamedTuple):
    """A chart as it was drawn. `pixels` is (height × scale, width × scale, RGBA)."""

    chart: Chart | GroupComparison
    look: Look
    pixels: np.ndarray
    spots: list[Spot]


def least_height(chart: Chart | GroupComparison) -> int:
    """Return the height below which the chart's lines of text would touch."""
    if isinstance(chart, Curves | GroupComparison):
        return _CURVES_HEIGHT
    if isinstance(chart, Table):
        sections = {row.section for row in chart.rows}
        headings_and_scale = 2 * _TABLE_LINE + 4
        return _TABLE_LINE * (len(chart.rows) + len(sections)) + headings_and_scale
    return _MATRIX_NAMES + _MATRIX_LINE * min(len(chart.classes), _MOST_CLASSES)


def chart_image(chart: Chart | GroupComparison, look: Look, progress: Progress) -> ChartImage:
    """Draw a chart. It is slow, above all the first time, so the window calls it on a worker thread."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from tileviz.render.charts import blank_figure, draw_chart

    progress.check()
    figure, ax = blank_figure(look.width, look.height, look.ground, look.scale)
    if isinstance(chart, Table):
        figure.set_layout_engine("none")  # A table fits its place by itself, and this halves the time.
    canvas = FigureCanvasAgg(figure)
    marks = draw_chart(chart, ax, look.ink)
    progress.check()
    canvas.draw()
    pixels = np.array(canvas.buffer_rgba())
    spots = []
    for mark in marks:
        area = mark.area.frozen()
        top = len(pixels) - area.ymax  # matplotlib measures from the bottom.
        left, top, width, height = np.array([area.xmin, top, abs(area.width), abs(area.height)]) / look.scale
        spots.append(Spot((left, top, width, height), mark.target, mark.tip))
    return ChartImage(chart, look, pixels, spots)
