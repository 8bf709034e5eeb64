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
_COLUMN_WIDTH = 320
_SLIDE_HEIGHT = 540
_ROOM_FOR_CAPTION = 80
#: A figure's lines are this much further apart than they need to be.
_SPACING = 1.4


def write_chart(chart: Chart, report: Report, path: Path) -> None:
    """Write the chart in the format of the path's suffix: PNG, SVG or PDF with a caption, or CSV."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_csv(path, number_rows(chart))
        return
    from tileviz.render.charts.files import figure_bytes

    content = figure_bytes(chart, _caption(chart, report), *_size(chart), suffix)
    with replacing(path) as stream:
        stream.write(content)


def page_chart(chart: Chart, report: Report, page: str, captioned: bool, suffix: str) -> bytes:
    """Return the file of a chart as a "slide" of 16:9, or as one "column" of a paper."""
    from tileviz.render.charts.files import figure_bytes

    caption = _caption(chart, report) if captioned else ""
    if page == "column":
        return figure_bytes(chart, caption, _COLUMN_WIDTH, max(least_height(chart), _COLUMN_WIDTH), suffix)
    # A chart of many rows gets a larger slide, which its user's program scales down.
    height = max(_SLIDE_HEIGHT, least_height(chart) + _ROOM_FOR_CAPTION)
    return figure_bytes(chart, caption, round(height * 16 / 9), height, suffix, exact=True)


def _caption(chart: Chart, report: Report) -> str:
    return sentences(
        chart.caption, report.leak, f"On {report.description}.", None if report.finished else "Unfinished."
    )


def _size(chart: Chart) -> tuple[int, int]:
    if isinstance(chart, Curves):
        return _WIDTH, _PLOT_HEIGHT
    height = round(_SPACING * least_height(chart))
    if isinstance(chart, Table):
        return _WIDTH, height
    return max(_WIDTH, least_height(chart)), max(height, _PLOT_HEIGHT)
