"""Draw a report's charts, for the window and for files alike."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF

from tileviz.engine.studies.charts import Chart, Curves, Matrix, Table, spread_text
from tileviz.render.shapes import faded, ink_on, pen
from tileviz.render.style import font

Align = Qt.AlignmentFlag
SERIES = ("#2f7de1", "#d55e00", "#009e73", "#cc79a7")
_PALE, _DEEP = np.array([(243, 246, 251), (24, 84, 170)])
_LINE, _LEFT, _RIGHT = 16, Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter


class Spot(NamedTuple):
    """Something that can be clicked: a result's name, or a cell of a matrix."""

    rect: QRectF
    target: str | tuple[int, int]
    tip: str


def least_height(chart: Chart) -> int:
    if isinstance(chart, Table):
        return _LINE * (len(chart.rows) + len({row.section for row in chart.rows}) + 2) + 4
    return 100 + 13 * min(len(chart.classes), 150) if isinstance(chart, Matrix) else 240


def _scale(values: list[float], start: float, end: float) -> tuple[Callable[[float], float], list[float]]:
    """From values to pixels, with a little room at both ends, and some round values to mark."""
    low, high = (min(known), max(known)) if (known := [v for v in values if math.isfinite(v)]) else (0, 1)
    room = 0.07 * (high - low) or 0.05 * abs(high) or 1
    low, high = low - room, high + room
    rough = (high - low) / max(abs(end - start) / 55, 2)
    unit = 10 ** math.floor(math.log10(rough))
    ticks = [unit * size for size in (0.5, 1, 2, 5, 10)]
    marks = [(np.arange(math.ceil(low / tick), high / tick) * tick + 0.0).tolist() for tick in ticks]
    step = bisect_left(ticks, rough)
    step -= len(marks[step]) < 2  # One mark gives no scale.
    return lambda value: start + (value - low) / (high - low) * (end - start), marks[step]


class ChartPainter:
    """Text is in `ink`. `selected` is the target to mark."""

    def __init__(self, painter: QPainter, ink: QColor, selected: object = None) -> None:
        self._painter, self._ink, self._quiet, self._selected = painter, ink, faded(ink, 0.65), selected
        self._spots: list[Spot] = []

    def paint(self, chart: Chart, rect: QRectF) -> list[Spot]:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(chart, Table):
            self._table(chart, rect)
        elif isinstance(chart, Curves):
            self._plot(chart, rect)
        else:
            self._matrix(chart, rect)
        return self._spots

    def _text(
        self,
        rect: QRectF,
        text: str,
        align: Align = _LEFT,
        ink: QColor | None = None,
        size: int = 12,
        bold: bool = False,
    ) -> None:
        self._painter.setFont(font(size, bold))
        self._painter.setPen(ink or self._ink)
        self._painter.drawText(
            rect,
            align,
            self._painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, math.ceil(rect.width())
            ),
        )

    def _upright(self, foot: QPointF, length: float, text: str, align: Align, size: int = 12) -> None:
        self._painter.save()
        self._painter.translate(foot)
        self._painter.rotate(-90)
        self._text(QRectF(0, -8, length, 16), text, align, size=size)
        self._painter.restore()

    def _rule(self, line: QLineF) -> None:
        self._painter.setPen(pen(faded(self._ink, 0.12), 1))
        self._painter.drawLine(line)

    def _dot(self, at: QPointF, reach: QPointF, series: int, ringed: bool = False) -> None:
        """Series differ in shape as well as in colour. The whisker is `reach` each way."""
        painter, code = self._painter, SERIES[series % len(SERIES)]
        if math.isfinite(at.x() + at.y()):
            if math.isfinite(reach.x() + reach.y()):
                painter.setPen(pen(code, 1.5))
                painter.drawLine(at - reach, at + reach)
            painter.setPen(pen(self._ink, 2) if ringed else pen(code, 1))
            painter.setBrush(QColor(code))
            turns = np.linspace(0, 2 * np.pi, (20, 4, 3)[series % 3], endpoint=False).tolist()
            radius = 3.6 + (series % 3 > 0) + 1.5 * ringed
            painter.drawPolygon(
                QPolygonF([at + radius * QPointF(math.sin(turn), -math.cos(turn)) for turn in turns])
            )

    def _table(self, table: Table, rect: QRectF) -> None:
        sections = len({row.section for row in table.rows if row.section})
        metrics = QFontMetricsF(font(12))
        title = min(
            max((metrics.horizontalAdvance(row.title) for row in table.rows), default=0) + 22,
            rect.width() / 3,
        )
        width = min(
            (rect.width() - title - 70 * bool(table.drawn)) / max(len(table.columns), 1),
            96 if len(table.drawn) > 1 else 78,
        )
        numbers = rect.right() - width * len(table.columns)
        widest = max(map(QFontMetricsF(font(11, bold=True)).horizontalAdvance, table.columns), default=0)
        heading = 1 if widest < width - 4 else 2  # Lines.
        height = min(rect.height() / (len(table.rows) + sections + heading + 1), 26)
        top = rect.top() + heading * height
        ends = [
            row.cells[c][0] + sign * np.nan_to_num(row.cells[c][1])
            for row in table.rows
            for c in table.drawn
            for sign in (-1, 1)
        ]
        x_of, ticks = _scale(ends, rect.left() + title, numbers - 8)
        bottom = top + height * (len(table.rows) + sections)
        for tick in ticks if table.drawn else ():
            self._rule(QLineF(x_of(tick), top, x_of(tick), bottom))
            self._text(
                QRectF(x_of(tick) - 20, bottom, 40, height), f"{tick:g}", Align.AlignCenter, self._quiet, 10
            )
        for place, name in enumerate(table.columns):
            ink = QColor(SERIES[list(table.drawn).index(place)]) if place in table.drawn else self._quiet
            self._painter.setFont(font(11, bold=True))
            self._painter.setPen(ink)
            room = QRectF(numbers + place * width + 4, rect.top(), width - 4, top - rect.top())
            self._painter.drawText(
                room, Align.AlignRight | Align.AlignBottom | Qt.TextFlag.TextWordWrap, name
            )
        y, section = top, ""
        for row in table.rows:
            if row.section != section:
                section, y = row.section, y + height
                self._text(QRectF(rect.left(), y - height, rect.width(), height), section, bold=True)
            line = QRectF(rect.left(), y, rect.width(), height)
            if row.name:
                self._spots.append(Spot(line, row.name, row.title))
                self._painter.fillRect(line, faded(SERIES[0], 0.14 * (row.name == self._selected)))
            self._text(QRectF(rect.left() + 10 * bool(section), y, title - 10, height), row.title)
            for place, cell in enumerate(row.cells):
                self._text(
                    QRectF(numbers + place * width, y, width, height),
                    spread_text(*cell),
                    _RIGHT,
                    size=12 if width > 68 else 10,
                )
            for series, (mean, spread) in enumerate(row.cells[column] for column in table.drawn):
                self._dot(
                    QPointF(x_of(mean), line.center().y()),
                    QPointF(x_of(mean + spread) - x_of(mean), 0),
                    series,
                )
            y += height

    def _plot(self, plot: Curves, rect: QRectF) -> None:
        area = rect.adjusted(52, 26, -10, -38)
        points = [point for series in plot.series.values() for point in series]
        x_of, across = _scale([point.x for point in points], area.left(), area.right())
        y_of, up = _scale(
            [p.y + sign * np.nan_to_num(p.spread) for p in points for sign in (-1, 1)],
            area.bottom(),
            area.top(),
        )
        for tick in across:
            self._rule(QLineF(x_of(tick), area.top(), x_of(tick), area.bottom()))
            self._text(
                QRectF(x_of(tick) - 30, area.bottom() + 2, 60, 14),
                f"{tick:g}",
                Align.AlignCenter,
                self._quiet,
                11,
            )
        for tick in up:
            self._rule(QLineF(area.left(), y_of(tick), area.right(), y_of(tick)))
            self._text(QRectF(area.left() - 40, y_of(tick) - 7, 35, 14), f"{tick:g}", _RIGHT, self._quiet, 11)
        self._text(QRectF(area.left(), rect.bottom() - 18, area.width(), 18), plot.across, Align.AlignCenter)
        self._upright(QPointF(rect.left() + 8, area.bottom()), area.height(), plot.up, Align.AlignCenter)
        room = rect.width() / max(len(plot.series), 2)
        for series, (title, own) in enumerate(plot.series.items()):
            self._dot(QPointF(rect.left() + series * room + 8, rect.top() + 10), QPointF(), series)
            self._text(QRectF(rect.left() + series * room + 17, rect.top(), room - 19, 20), title, size=11)
            places = [QPointF(x_of(point.x), y_of(point.y)) for point in own]
            if plot.joined:
                self._painter.setPen(pen(SERIES[series % len(SERIES)], 2))
                self._painter.drawPolyline(QPolygonF(places))
            for point, at in zip(own, places, strict=True):
                reach = QPointF(0, y_of(point.y + point.spread) - at.y())
                self._dot(at, reach, series, point.name == self._selected)
                self._spots.append(
                    Spot(
                        QRectF(-7, -7, 14, 14).translated(at),
                        point.name,
                        f"{point.x:.4g}: {spread_text(point.y, point.spread)}",
                    )
                )

    def _matrix(self, matrix: Matrix, rect: QRectF) -> None:
        names, count = matrix.classes, len(matrix.classes)
        area = rect.adjusted(104, 84, -4, -16)
        width, height = min(area.width() / count, 64), min(area.height() / count, 44)
        totals = np.bincount([row for row, _ in matrix.cells], list(map(len, matrix.cells.values())), count)
        for place, name in enumerate(names if height > 9 else ()):
            self._text(QRectF(rect.left(), area.top() + place * height, 100, height), name, _RIGHT, size=11)
            self._upright(QPointF(area.left() + (place + 0.5) * width, area.top() - 4), 80, name, _LEFT, 11)
        self._painter.fillRect(
            QRectF(area.left(), area.top(), width * count, height * count), QColor(*_PALE.tolist())
        )
        for (row, column), samples in matrix.cells.items():
            cell = QRectF(area.left() + column * width, area.top() + row * height, width, height)
            share = len(samples) / totals[row]
            shade = QColor(*np.rint(_PALE + share**0.5 * (_DEEP - _PALE)).astype(int).tolist())
            self._painter.fillRect(cell, shade)
            self._text(
                cell,
                f"{100 * share:.0f}" * bool(share >= 0.005 and width > 15),
                Align.AlignCenter,
                ink_on(shade),
                10,
            )
            self._spots.append(
                Spot(
                    cell, (row, column), f"“{names[row]}” taken for “{names[column]}”: {len(samples):,} times"
                )
            )
            if (row, column) == self._selected:
                self._painter.setPen(pen(SERIES[1], 2))
                self._painter.setBrush(Qt.BrushStyle.NoBrush)
                self._painter.drawRect(cell.adjusted(1, 1, -1, -1))
        self._text(
            QRectF(area.left(), area.top() + height * count, area.width(), 16),
            "Percent of each row; darker is more.",
            ink=self._quiet,
            size=11,
        )
