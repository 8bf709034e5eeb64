"""Save a chart and its caption as a PNG, SVG or PDF figure, on white."""

import io
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.studies.charts import Chart
from tileviz.render.charts import PIXELS_PER_INCH, blank_figure, draw_chart
from tileviz.render.charts.axes import POINTS_PER_INCH
from tileviz.render.charts.text import plain, wrapped

_INK = "#10141c"
_PNG_SCALE = 2
#: A narrow figure gets more dots, so that it prints sharply.
_LEAST_PNG_WIDTH = 1280
#: In points.
_CAPTION_SIZE = 9.5
#: In pixels.
_CAPTION_LINE = 16
_CAPTION_MARGIN = 8


class _TextAsText(RendererSVG):
    """Writes text as text, not as outlines. matplotlib's own switch for that is global to the process."""

    def draw_text(self, *arguments: Any, ismath: Any = False, mtext: Any = None) -> None:  # type: ignore[override]
        self._draw_text_as_text(*arguments, ismath, mtext)  # type: ignore[call-arg]


def _svg(figure: Figure) -> bytes:
    FigureCanvasSVG(figure)
    figure.set_dpi(POINTS_PER_INCH)
    text = io.StringIO()
    renderer = _TextAsText(figure.bbox.width, figure.bbox.height, text, metadata={"Date": None})
    figure.draw(renderer)
    renderer.finalize()
    return text.getvalue().encode()


def figure_bytes(
    chart: Chart | GroupComparison,
    caption: str,
    width: int,
    height: float,
    suffix: str,
    *,
    exact: bool = False,
) -> bytes:
    """Return the content of a file with this suffix. The chart is `width` by `height` pixels.

    The caption adds to the height, unless that is to be `exact`.
    """
    room = (width - 2 * _CAPTION_MARGIN) * POINTS_PER_INCH / PIXELS_PER_INCH
    lines = wrapped(caption, room, _CAPTION_SIZE)
    if not exact:
        height += _CAPTION_LINE * len(lines)
    figure, ax = blank_figure(width, height, "white", max(_PNG_SCALE, _LEAST_PNG_WIDTH / width))
    draw_chart(chart, ax, _INK)
    if text := "\n".join(lines):
        figure.supxlabel(text, x=_CAPTION_MARGIN / width, ha="left", color=_INK).set(
            **plain(text, _CAPTION_SIZE)
        )
    if suffix == ".svg":
        return _svg(figure)
    content = io.BytesIO()
    if suffix == ".pdf":
        FigureCanvasPdf(figure).print_pdf(content)
    else:
        FigureCanvasAgg(figure).print_png(content)
    return content.getvalue()
