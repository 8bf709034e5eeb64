"""A heatmap over its picture, with its legend and its settings, as a file."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.weighed import WeighedPicture
from tileviz.engine.io.label_images.tracing import trace_shapes
from tileviz.engine.io.media import read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.project.describing import heatmap_note
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.figures import WIDTH, write_captioned
from tileviz.render.heat import classes_drawn
from tileviz.render.heatmap import heatmap_drawing, heatmap_legend
from tileviz.render.picture import Picture
from tileviz.render.scale_bar import paint_scale_bar
from tileviz.render.style import on_paper
from tileviz.render.true_shapes import paint_truth

_MOST_PIXELS = 2_500_000
#: However wide or tall the picture is, it gets a height between these.
_LEAST_HEIGHT = 60
_MOST_HEIGHT = 960


def write_overlay(
    heatmap: SegmentedPicture,
    colours: Mapping[str, str],
    style: HeatmapStyle,
    path: Path,
    progress: Progress,
    caption: str = "",
) -> None:
    """Write a figure of a heatmap over its picture, in the format of the path's suffix.

    By default, its `caption` states the settings.
    """
    sample = heatmap.sample
    if not isinstance(heatmap, WeighedPicture):
        style = style._replace(display="outlines")
    picture = Picture(read_picture(sample, heatmap.frame, _MOST_PIXELS, progress))
    drawing = heatmap_drawing(heatmap, colours, style)
    if style.boxes:
        drawing = drawing._replace(
            overlays=[partial(paint_truth, sample, trace_shapes(sample, progress), colours)]
        )
    if heatmap.pixel_size:
        bar = partial(paint_scale_bar, sample.width * heatmap.pixel_size)
        drawing = drawing._replace(overlays=[*drawing.overlays, bar])
    height = round(max(drawing.height_in(picture.aspect, WIDTH, _MOST_HEIGHT), _LEAST_HEIGHT))
    legend = heatmap_legend(style, classes_drawn(heatmap, style), colours)
    caption = caption or heatmap_note(heatmap)
    with on_paper():
        write_captioned(path, height, partial(drawing.paint, picture), caption, legend, text_size=11)
