"""What the Evaluate workspace exports: the chart on show, and the results behind it."""

from pathlib import Path

from tileviz.engine.io.names import file_stem
from tileviz.engine.progress import Progress
from tileviz.engine.studies.charts import Chart
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.tables import write_results
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.render.chart_files import write_chart

_TABLES = {"csv": "CSV table"}


def report_exports(report: Report, title: str, chart: Chart) -> list[Export]:
    """Return what can be exported while this chart of a report is on show."""

    def export_chart(path: Path, progress: Progress) -> None:
        write_chart(chart, report, path)

    def export_results(path: Path, progress: Progress) -> None:
        write_results(report, path)

    return [
        Export("This chart", file_stem(title).lower(), FIGURES | _TABLES, export_chart),
        Export("Every result on every split", "results", _TABLES, export_results),
    ]
