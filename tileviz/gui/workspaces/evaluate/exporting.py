"""A report's charts as figures and tables."""

from tileviz.engine.io.names import file_stem
from tileviz.engine.studies.charts import Chart
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.tables import write_results
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.render.chart_files import write_chart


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
