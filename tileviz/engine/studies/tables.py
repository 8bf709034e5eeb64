"""A report and its charts as rows of text or numbers."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tileviz.engine.evaluation.metrics import METRICS
from tileviz.engine.io.tables import write_csv
from tileviz.engine.studies.charts import Chart, Curves, Matrix, Table, spread_text
from tileviz.engine.studies.report import Report
from tileviz.engine.tiling.notation import Tiling

Cell = str | float


def text_rows(chart: Chart) -> list[list[str]]:
    """Return a chart as a header and rows of text, for a terminal."""
    if not isinstance(chart, Table):
        return [[_as_text(cell) for cell in row] for row in number_rows(chart)]
    rows = [["", "", *chart.columns]]
    for row in chart.rows:
        rows.append([row.section, row.title, *(spread_text(*cell) for cell in row.cells)])
    if any(row.size for row in chart.rows):
        extras = [
            ["Regions", "MAP against the pyramid"],
            *([row.size, row.against_pyramid] for row in chart.rows),
        ]
        rows = [row + extra for row, extra in zip(rows, extras, strict=True)]
    if any(row.about for row in chart.rows):
        unsure = " (within the noise of the whole frame)"
        notes = [row.about + unsure * row.within_noise for row in chart.rows]
        rows = [[*row, note] for row, note in zip(rows, ["What it is", *notes], strict=True)]
    return rows


def number_rows(chart: Chart) -> list[list[Cell]]:
    """Return a chart as a header and rows of numbers, for a CSV file. What is unknown is left blank."""
    if isinstance(chart, Table):
        rows = _table_rows(chart)
    elif isinstance(chart, Curves):
        rows = _curve_rows(chart)
    else:
        rows = _matrix_rows(chart)
    return [[_blank_if_unknown(cell) for cell in row] for row in rows]


def _as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.4g}"


def _blank_if_unknown(cell: Cell) -> Cell:
    return "" if isinstance(cell, float) and math.isnan(cell) else cell


def _table_rows(table: Table) -> list[list[Cell]]:
    header: list[Cell] = ["section", "row"]
    for column in table.columns:
        header += [column, f"{column} spread"]
    rows = [header]
    for row in table.rows:
        means_and_spreads = np.ravel(row.cells).round(3).tolist()
        rows.append([row.section, row.title, *means_and_spreads])
    if any(row.size for row in table.rows):
        header += ["regions"]
        for cells, row in zip(rows[1:], table.rows, strict=True):
            cells.append(row.size)
    return rows


def _curve_rows(curves: Curves) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["series", "name", curves.across, curves.up, "spread"]]
    for title, points in curves.series.items():
        for point in points:
            rows.append([title, point.name, round(point.x, 7), round(point.y, 3), round(point.spread, 3)])
    return rows


def _matrix_rows(matrix: Matrix) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["true class", *matrix.classes]]
    for row, name in enumerate(matrix.classes):
        counts = [len(matrix.cells.get((row, column), ())) for column in range(len(matrix.classes))]
        rows.append([name, *counts])
    return rows


def picture_rows(matrix: Matrix, cells: Iterable[tuple[int, int]] | None = None) -> list[list[Cell]]:
    """Return a header and a row for each picture in these cells of a confusion matrix, or in all of them.

    `times` counts the splits that put it there. A window or a slice has its first frame and its end.
    """
    rows: list[list[Cell]] = [["path", "true class", "taken for", "times", "first frame", "end frame"]]
    for cell in sorted(matrix.cells) if cells is None else cells:
        true, predicted = (matrix.classes[place] for place in cell)
        times = Counter(sample.id for sample in matrix.cells[cell])
        for sample in matrix.pictures(cell):
            frames: tuple[Cell, Cell] = sample.interval or ("", "")
            if sample.slice:
                frames = (sample.slice_number, sample.slice_number + 1)
            rows.append([str(sample.path), true, predicted, times[sample.id], *frames])
    return rows


def write_results(report: Report, path: Path) -> None:
    """Write a CSV file of every method on every split, with the tilings that it used there."""
    rows: list[list[Cell]] = [
        ["split", "name", "section", "method", *METRICS, "tilings", "regions", "softness"]
    ]
    for split, run in enumerate(report.runs, start=1):
        for outcome in run.outcomes:
            values: list[Cell] = [outcome.scored.values.get(metric, "") for metric in METRICS]
            tilings = "; ".join(_tiling_text(tiling) for tiling in outcome.tilings)
            pooling: list[Cell] = [tilings, outcome.regions, outcome.softness] if tilings else ["", "", ""]
            rows.append([split, outcome.name, outcome.section, outcome.title, *values, *pooling])
    write_csv(path, rows)


def _tiling_text(tiling: Tiling) -> str:
    """Return the mask's name and each tile's region, such as "rectangle:2x2 0 0 1 1"."""
    return " ".join([tiling.mask, *map(str, tiling.membership)])
