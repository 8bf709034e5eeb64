"""A study's charts as figures and tables."""

from pathlib import Path

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.io.tables import write_csv
from tileviz.engine.studies.charts import Chart, Curves
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.tables import number_rows
from tileviz.render.charts import ChartPainter, least_height
from tileviz.render.figures import write_captioned
from tileviz.render.shapes import INK


def write_chart(chart: Chart, report: Report, path: Path) -> None:
    def paint(painter: QPainter, rect: QRectF) -> None:
        ChartPainter(painter, INK).paint(chart, rect.adjusted(8, 6, -8, 0))

    if path.suffix.lower() == ".csv":
        write_csv(path, number_rows(chart))
    else:
        caption = f"{chart.caption} On {report.description}." + " Unfinished." * (not report.finished)
        write_captioned(
            path, 420 if isinstance(chart, Curves) else 1.4 * least_height(chart), paint, caption.strip()
        )
