"""Draw a confusion matrix. Each cell is one unit square, centred on (column, row)."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgb
from matplotlib.transforms import Bbox, TransformedBbox
from matplotlib.typing import ColorType

from tileviz.engine.studies.charts import Matrix
from tileviz.engine.wording import listed
from tileviz.render.charts.axes import Mark, quiet, size_in_points, style_axes
from tileviz.render.charts.text import NORMAL, SMALL, elided, plain, text_width

_ON_LIGHT = LinearSegmentedColormap.from_list("on light", ["#f3f6fb", "#1854aa"])
_ON_DARK = LinearSegmentedColormap.from_list("on dark", ["#22262e", "#2f6fc9", "#8fbcff"])
#: In points: the widest that a class's name may be, and the room that the colour bar takes.
_NAME_WIDTH = 80
_BAR_WIDTH = 45
#: Names and numbers are left out where they would be smaller than this many points.
_SMALLEST_TEXT = 5


def _is_light(colour: ColorType) -> bool:
    red, green, blue = to_rgb(colour)
    return 0.3 * red + 0.59 * green + 0.11 * blue > 0.5


def _percents(matrix: Matrix) -> dict[tuple[int, int], float]:
    """Return each cell's percentage of its row."""
    totals = Counter[int]()
    for (row, _), samples in matrix.cells.items():
        totals[row] += len(samples)
    return {
        (row, column): 100 * len(samples) / totals[row] for (row, column), samples in matrix.cells.items()
    }


def draw_matrix(matrix: Matrix, ax: Axes, ink: str) -> list[Mark]:
    style_axes(ax, ink)
    count = max(len(matrix.classes), 1)
    ax.set_xlim(-0.5, count - 0.5)
    ax.set_ylim(count - 0.5, -0.5)
    percents = _percents(matrix)
    cells = _shade_cells(ax, percents, ink)
    _add_colour_bar(ax, cells, ink)

    names = [elided(name, _NAME_WIDTH, SMALL) for name in matrix.classes]
    widest = max((text_width(name, SMALL) for name in names), default=0)
    width, height = size_in_points(ax)
    cell_width = (width - widest - _BAR_WIDTH) / count
    cell_height = (height - widest) / count
    _name_classes(ax, names, ink, min(cell_width, cell_height), across=widest + 4 < cell_width)
    # The widest number, "100", is about twice as wide as it is high.
    number_size = min(cell_width / 2, cell_height, NORMAL)
    if number_size >= _SMALLEST_TEXT:
        _write_percents(ax, percents, cells, number_size)

    marks = []
    for row, column in matrix.cells:
        pictures = [sample.id for sample in matrix.pictures((row, column))]
        tip = f"{matrix.described((row, column))}: {listed(pictures)}"
        square = Bbox.from_bounds(column - 0.5, row - 0.5, 1, 1)
        marks.append(Mark(TransformedBbox(square, ax.transData), (row, column), tip))
    return marks


def _shade_cells(ax: Axes, percents: dict[tuple[int, int], float], ink: str) -> PolyCollection:
    """Shade by the square root of the percentage, so that rare mistakes show."""
    shades = _ON_DARK if _is_light(ink) else _ON_LIGHT
    ax.set_facecolor(shades(0.0))
    corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    cells = PolyCollection(
        [np.add((column, row), corners) for row, column in percents],
        array=list(percents.values()),
        cmap=shades,
        norm=PowerNorm(0.5, vmin=0, vmax=100),
        linewidths=0,
        antialiaseds=False,
    )
    ax.add_collection(cells, autolim=False)
    return cells


def _add_colour_bar(ax: Axes, cells: PolyCollection, ink: str) -> None:
    bar = ax.figure.colorbar(cells, cax=ax.inset_axes((1.02, 0, 0.022, 1)), ticks=[0, 5, 25, 50, 100])
    style_axes(bar.ax, ink)
    label = "Percent of each row"
    bar.set_label(label, color=quiet(ink), labelpad=0, **plain(label, SMALL))
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")


def _name_classes(ax: Axes, names: list[str], ink: str, pitch: float, across: bool) -> None:
    """Name the rows and the columns, which are `pitch` points apart. Columns' names stand unless `across`."""
    size = min(pitch, SMALL)
    if size < _SMALLEST_TEXT:
        names = []
    style = plain("".join(names), max(size, _SMALLEST_TEXT))
    ax.xaxis.tick_top()
    ax.set_xticks(range(len(names)), names, color=ink, rotation=0 if across else 90, **style)
    ax.set_yticks(range(len(names)), names, color=ink, **style)


def _write_percents(
    ax: Axes, percents: dict[tuple[int, int], float], cells: PolyCollection, size: float
) -> None:
    shades = cells.to_rgba(np.array(list(percents.values())))
    for ((row, column), percent), shade in zip(percents.items(), shades, strict=True):
        if round(percent) == 0:
            continue
        text = f"{percent:.0f}"
        colour = "#10141c" if _is_light(shade) else "white"
        style = plain(text, size)
        ax.text(column, row, text, color=colour, ha="center", va="center_baseline", in_layout=False, **style)
