"""Draw a table whose rows have a title, dots on a scale, and numbers. Lengths are in points.

The Axes shrinks to the strip that holds the dots, and the text stands in the room that it gives up, so the
whole table fits the place that the Axes was given. Line n of the table is at y = n.
"""

from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, ScaledTranslation, TransformedBbox, blended_transform_factory

from tileviz.engine.studies.charts import PERCENT, Table, TableRow, spread_text
from tileviz.render.charts.axes import (
    POINTS_PER_INCH,
    Mark,
    quiet,
    round_ticks,
    series_colour,
    series_style,
    size_in_points,
    style_axes,
    unclip,
    within,
)
from tileviz.render.charts.text import NORMAL, SMALL, elided, plain, printable, text_width, wrapped

_INDENT = 7
_GAP = 8
_TALLEST_LINE = 19.5
_HEADING_LINE = 10
_SCALE_HEIGHT = 13
_NARROWEST_STRIP = 45
_NARROWEST_COLUMN = 48
_WIDEST_COLUMN = 80
#: What the rows are is written beside their titles if at least this share of the longest phrase fits.
_LEAST_ABOUT = 0.75
_ABOUT_SIZE = 7.5


class _Layout(NamedTuple):
    """The room for the titles, for each column of numbers and for the headings, and the size of numbers.

    `about` is the part of the titles' room that says what each row is.
    """

    titles: float
    column: float
    headings: list[list[str]]
    number_size: float
    about: float

    @property
    def numbers(self) -> float:
        return self.column * len(self.headings)

    @property
    def top(self) -> float:
        return _HEADING_LINE * max(map(len, self.headings), default=0) + 3


def draw_table(table: Table, ax: Axes, ink: str) -> list[Mark]:
    style_axes(ax, ink)
    sections, rows = _number_lines(table)
    line_count = max(len(sections) + len(rows), 1)
    width, _ = size_in_points(ax)
    layout = _lay_out(table, width)
    ax.set_axes_locator(partial(_locate_strip, layout, line_count))
    ax.set_ylim(line_count - 0.5, -0.5)
    ax.set_yticks([])
    _draw_dots(ax, table, rows)
    _write_headings(ax, table, layout, ink)
    for line, section in sections.items():
        _write(ax, 0, -layout.titles, line, printable(section), NORMAL, bold=True, color=ink)
    for line, row in rows.items():
        _write_row(ax, line, row, layout, ink)
    return [_mark(ax, line, row) for line, row in rows.items() if row.name]


def _number_lines(table: Table) -> tuple[dict[int, str], dict[int, TableRow]]:
    """Return the sections' headings and the rows, each by its line."""
    sections: dict[int, str] = {}
    rows: dict[int, TableRow] = {}
    section = ""
    for row in table.rows:
        if row.section != section:
            section = row.section
            sections[len(sections) + len(rows)] = section
        rows[len(sections) + len(rows)] = row
    return sections, rows


def _title(row: TableRow) -> str:
    """Return a row's title, with its number of regions if it has any."""
    if not row.size:
        return row.title
    return f"{row.title} ({row.size} {'region' if row.size == '1' else 'regions'})"


def _lay_out(table: Table, width: float) -> _Layout:
    widest_title = max((text_width(_title(row)) for row in table.rows), default=0)
    titles = min(_INDENT + widest_title + _GAP, 0.45 * width)
    strip = _NARROWEST_STRIP if table.drawn else _GAP
    numbers = [spread_text(*cell) for row in table.rows for cell in row.cells]
    needed = text_width(max(numbers, key=len, default="")) + _GAP
    # Drawn columns are headed by a method's title, which wants more room than a metric's name.
    wanted = _WIDEST_COLUMN if len(table.drawn) != 1 else max(needed + _GAP, _NARROWEST_COLUMN)
    column = min((width - titles - strip) / max(len(table.columns), 1), wanted)
    headings = [wrapped(name, column - 3, SMALL, bold=True) for name in table.columns]
    widest_about = max(
        (text_width(row.about, _ABOUT_SIZE) + _GAP for row in table.rows if row.about), default=0
    )
    about = min(width - titles - strip - column * len(table.columns), widest_about)
    if about < _LEAST_ABOUT * widest_about:
        about = 0
    return _Layout(titles + about, column, headings, NORMAL * min(max(column / needed, 0.6), 1), about)


def _locate_strip(layout: _Layout, line_count: int, ax: Axes, renderer: object) -> Bbox:
    """Return where the strip of dots lies, in fractions of the figure. matplotlib asks as it draws."""
    place = ax.get_position(original=True)
    width, height = size_in_points(ax)
    strip_width = max(width - layout.titles - layout.numbers, 1)
    strip_height = min(max(height - layout.top - _SCALE_HEIGHT, 1), _TALLEST_LINE * line_count)
    across = place.width / width
    up = place.height / height
    left = place.x0 + layout.titles * across
    bottom = place.y1 - (layout.top + strip_height) * up
    return Bbox.from_bounds(left, bottom, strip_width * across, strip_height * up)


def _draw_dots(ax: Axes, table: Table, rows: dict[int, TableRow]) -> None:
    if not table.drawn:
        ax.set_xticks([])
        return
    for number, column in enumerate(table.drawn):
        cells = [row.cells[column] for row in rows.values()]
        means = [mean for mean, _ in cells]
        spreads = [spread for _, spread in cells]
        dots, _, _ = ax.errorbar(means, list(rows), xerr=spreads, linestyle="none", **series_style(number))
        unclip([dots])
    ax.margins(x=0.08)
    ax.set_xlim(within(ax.get_xlim(), PERCENT))
    ax.xaxis.set_major_locator(round_ticks())
    ax.ticklabel_format(axis="x", useOffset=False, style="plain")
    ax.grid(True, axis="x")


def _write(
    ax: Axes, edge: int, offset: float, line: float, text: str, size: float, bold: bool = False, **style: Any
) -> None:
    """Write on a line, `offset` to the right of the strip's left (0) or right (1) `edge`."""
    shift = ScaledTranslation(offset / POINTS_PER_INCH, 0, ax.figure.dpi_scale_trans)
    style = {"va": "center_baseline"} | plain(text, size, bold) | style
    ax.text(edge, line, text, transform=ax.get_yaxis_transform() + shift, **style)


def _write_headings(ax: Axes, table: Table, layout: _Layout, ink: str) -> None:
    """Head each column of numbers, in the colour of its dots if it has any."""
    colours = {column: series_colour(number) for number, column in enumerate(table.drawn)}
    for column, lines in enumerate(layout.headings):
        right = (column + 1) * layout.column
        colour = colours.get(column, quiet(ink))
        _write(ax, 1, right, -0.5, "\n".join(lines), SMALL, bold=True, color=colour, ha="right", va="bottom")


def _write_row(ax: Axes, line: int, row: TableRow, layout: _Layout, ink: str) -> None:
    room = layout.titles - _INDENT if row.section else layout.titles
    _write(ax, 0, -room, line, elided(_title(row), room - layout.about - _GAP / 2), NORMAL, color=ink)
    if layout.about > 0:
        about = elided(row.about, layout.about - _GAP / 2, _ABOUT_SIZE)
        _write(ax, 0, -layout.about, line, about, _ABOUT_SIZE, color=quiet(ink))
    for column, cell in enumerate(row.cells):
        right = (column + 1) * layout.column
        _write(ax, 1, right, line, spread_text(*cell), layout.number_size, color=ink, ha="right")


def _mark(ax: Axes, line: int, row: TableRow) -> Mark:
    across_figure = blended_transform_factory(ax.figure.transSubfigure, ax.transData)
    tip = f"{row.title}: {row.about}" if row.about else row.title
    if row.against_pyramid:
        tip += f". MAP against the pyramid: {row.against_pyramid}"
    return Mark(TransformedBbox(Bbox.from_bounds(0, line - 0.5, 1, 1), across_figure), row.name, tip)
