"""A heatmap over its picture, with its legend, as a file."""

from collections.abc import Mapping
from pathlib import Path

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.io.media import read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.figures import WIDTH, write_captioned
from tileviz.render.heatmap import HeatmapLayer, heatmap_legend
from tileviz.render.picture import Picture, fitted
from tileviz.render.shapes import paint_boxes


def write_overlay(
    result: HeatmapResult, colours: Mapping[str, str], style: HeatmapStyle, path: Path, progress: Progress
) -> None:
    sample = result.sample
    heatmap = result.heatmap
    picture = Picture(read_picture(sample, result.frame, 2_500_000, progress))

    def paint(painter: QPainter, room: QRectF) -> None:
        rect = fitted(picture.aspect, room)
        picture.paint(painter, rect)
        layer = HeatmapLayer(heatmap, colours, style.shade, style.smooth)
        layer.paint(style.opacity, painter, rect)
        if style.boxes:
            paint_boxes(sample, colours, False, painter, rect)
        layer.paint_names(painter, rect)

    height = round(min(max(WIDTH / picture.aspect, 60), 960))
    write_captioned(path, height, paint, "", heatmap_legend(heatmap.classes, colours, style.shade))
