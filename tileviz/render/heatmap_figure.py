"""A heatmap over its picture, with its legend, as a file."""

from collections.abc import Mapping
from pathlib import Path

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.io.label_images.tracing import trace_shapes
from tileviz.engine.io.media import read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.figures import WIDTH, write_captioned
from tileviz.render.heatmap import heatmap_layer, heatmap_legend
from tileviz.render.picture import Picture, fitted
from tileviz.render.true_shapes import paint_truth

_MOST_PIXELS = 2_500_000
#: However wide or tall the picture is, it gets a height between these.
_LEAST_HEIGHT = 60
_MOST_HEIGHT = 960


def write_overlay(
    result: HeatmapResult, colours: Mapping[str, str], style: HeatmapStyle, path: Path, progress: Progress
) -> None:
    """Write a figure of a heatmap over its picture, in the format of the path's suffix."""
    sample = result.sample
    heatmap = result.heatmap
    picture = Picture(read_picture(sample, result.frame, _MOST_PIXELS, progress))

    def paint(painter: QPainter, room: QRectF) -> None:
        rect = fitted(picture.aspect, room)
        picture.paint(painter, rect)
        layer = heatmap_layer(heatmap, colours, style.shade, style.smooth)
        layer.paint(style.opacity, painter, rect)
        if style.boxes:
            paint_truth(sample, trace_shapes(sample, progress), colours, painter, rect)
        layer.paint_names(painter, rect)

    height = round(min(max(WIDTH / picture.aspect, _LEAST_HEIGHT), _MOST_HEIGHT))
    legend = heatmap_legend(heatmap.listed_classes, colours, style.shade, heatmap.settings)
    write_captioned(path, height, paint, caption="", legend=legend)
