"""A report and its charts as rows of text or numbers."""

import math
from pathlib import Path

import numpy as np

from tileviz.engine.evaluation.metrics import METRICS
from tileviz.engine.io.tables import write_csv
from tileviz.engine.studies.charts import Chart, Curves, Table, spread_text
from tileviz.engine.studies.report import Report


def text_rows(chart: Chart) -> list[list[str]]:
    """For a terminal."""
    if isinstance(chart, Table):
        return [
            ["", "", *chart.columns],
            *([row.section, row.title, *(spread_text(*cell) for cell in row.cells)] for row in chart.rows),
        ]
    return [[cell if isinstance(cell, str) else f"{cell:.4g}" for cell in row] for row in number_rows(chart)]


def number_rows(chart: Chart) -> list[list[str | float]]:
    """A header and rows, for a CSV."""
    rows: list[list[str | float]]
    if isinstance(chart, Table):
        rows = [["section", "row", *(column + end for column in chart.columns for end in ("", " spread"))]]
        rows += [[row.section, row.title, *np.ravel(row.cells).round(3).tolist()] for row in chart.rows]
    elif isinstance(chart, Curves):
        rows = [["series", "name", chart.across, chart.up, "spread"]]
        rows += [
            [title, p.name, round(p.x, 7), round(p.y, 3), round(p.spread, 3)]
            for title, points in chart.series.items()
            for p in points
        ]
    else:
        places = range(len(chart.classes))
        rows = [["true class", *chart.classes]]
        rows += [[chart.classes[i], *(len(chart.cells.get((i, j), ())) for j in places)] for i in places]
    return [["" if isinstance(cell, float) and math.isnan(cell) else cell for cell in row] for row in rows]


def write_results(report: Report, path: Path) -> None:
    """Every method on every split, with the tilings that it used there."""
    rows = [
        (
            number,
            o.name,
            o.section,
            o.title,
            *(o.scored.values.get(metric, "") for metric in METRICS),
            "; ".join(f"{t.mask} {' '.join(map(str, t.membership))}" for t in o.tilings),
        )
        for number, run in enumerate(report.runs, 1)
        for o in run.outcomes
    ]
    write_csv(path, [("split", "name", "section", "method", *METRICS, "tilings"), *rows])
