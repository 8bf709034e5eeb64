"""Write a study's chart as a figure or as a table. It needs no Qt."""

from pathlib import Path

from tileviz.engine.io.storage import replacing
from tileviz.engine.io.tables import write_csv
from tileviz.engine.studies.charts import Chart, Curves, Table
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.tables import number_rows
from tileviz.engine.wording import sentences
from tileviz.render.chart_image import least_height

#: In pixels, at 96 to the inch.
_WIDTH = 720
_PLOT_HEIGHT = 420
#: A figure's lines are this much further apart than they need to be.
_SPACING = 1.4


def write_chart(chart: Chart, report: Report, path: Path) -> None:
    """Write the chart in the format of the path's suffix: PNG, SVG or PDF with a caption, or CSV."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_csv(path, number_rows(chart))
        return
    from tileviz.render.charts.files import figure_bytes

    caption = sentences(
        chart.caption, report.leak, f"On {report.description}.", None if report.finished else "Unfinished."
    )
    content = figure_bytes(chart, caption, *_size(chart), suffix)
    with replacing(path) as stream:
        stream.write(content)


def _size(chart: Chart) -> tuple[int, int]:
    if isinstance(chart, Curves):
        return _WIDTH, _PLOT_HEIGHT
    height = round(_SPACING * least_height(chart))
    if isinstance(chart, Table):
        return _WIDTH, height
    return max(_WIDTH, least_height(chart)), max(height, _PLOT_HEIGHT)
