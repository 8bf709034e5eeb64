"""A report's charts as figures and tables."""

from pathlib import Path

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.studies.charts import Chart, Plot
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.tables import number_rows, write_results
from tileviz.engine.workflows.export import file_stem, write_csv
from tileviz.gui.canvas.shapes import INK
from tileviz.gui.evaluate.painting import ChartPainter, least_height
from tileviz.gui.exporter import FIGURES, Export
from tileviz.gui.figures import write_captioned


def write_chart(chart: Chart, report: Report, path: Path) -> None:
    def paint(painter: QPainter, rect: QRectF) -> None:
        ChartPainter(painter, INK).paint(chart, rect.adjusted(8, 6, -8, 0))

    if path.suffix.lower() == ".csv":
        write_csv(path, number_rows(chart))
    else:
        caption = f"{chart.caption} On {report.description}." + " Unfinished." * (not report.finished)
        write_captioned(
            path, 420 if isinstance(chart, Plot) else 1.4 * least_height(chart), paint, caption.strip()
        )


def report_exports(report: Report, title: str, chart: Chart) -> list[Export]:
    table = {"csv": "CSV table"}
    return [
        Export(
            "This chart",
            file_stem(title).lower(),
            FIGURES | table,
            lambda path, _: write_chart(chart, report, path),
        ),
        Export("Every result on every split", "results", table, lambda path, _: write_results(report, path)),
    ]
