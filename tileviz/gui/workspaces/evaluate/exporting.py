"""What the Evaluate workspace exports: the chart on show, and the results behind it."""

from functools import partial
from pathlib import Path

from tileviz.engine.io.names import file_stem
from tileviz.engine.io.tables import write_csv
from tileviz.engine.progress import Progress
from tileviz.engine.studies.charts import Chart, Matrix
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.tables import picture_rows, write_results
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.render.chart_files import write_chart

_TABLES = {"csv": "CSV table"}


def report_exports(report: Report, title: str, chart: Chart, cell: tuple[int, int] | None) -> list[Export]:
    """Return what can be exported while this chart of a report is on show, perhaps with a chosen cell."""

    def export_chart(path: Path, progress: Progress) -> None:
        write_chart(chart, report, path)

    def export_results(path: Path, progress: Progress) -> None:
        write_results(report, path)

    exports = [Export("This chart", file_stem(title).lower(), FIGURES | _TABLES, export_chart)]
    if isinstance(chart, Matrix):
        if cell and cell in chart.cells:
            in_cell = partial(_write_pictures, chart, [cell])
            exports.append(Export("This cell's pictures", "cell-pictures", _TABLES, in_cell))
        in_all = partial(_write_pictures, chart, None)
        exports.append(Export("Every cell's pictures", "confusion-pictures", _TABLES, in_all))
    return [*exports, Export("Every result on every split", "results", _TABLES, export_results)]


def _write_pictures(
    matrix: Matrix, cells: list[tuple[int, int]] | None, path: Path, progress: Progress
) -> None:
    write_csv(path, picture_rows(matrix, cells))
