"""A heatmap as files: the overlay with its legend, or its numbers."""

from collections.abc import Mapping
from pathlib import Path

from PyQt6.QtCore import QRectF, QSizeF
from PyQt6.QtGui import QPainter

from tileviz.engine.data.media import read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import View
from tileviz.engine.workflows.batch import Result
from tileviz.gui.canvas.picture import Picture, fitted
from tileviz.gui.canvas.shapes import INK, paint_boxes
from tileviz.gui.decompose.painting import HeatmapLayer, heatmap_legend
from tileviz.gui.figures import write_figure

_WIDTH, _LEGEND = 720, 30


def write_overlay(
    result: Result, colours: Mapping[str, str], view: View, path: Path, progress: Progress
) -> None:
    sample, frame, heatmap = result
    picture = Picture(read_picture(sample, frame, 2_500_000, progress))
    height = round(min(max(_WIDTH / picture.aspect, 60), 960))

    def paint(painter: QPainter) -> None:
        rect = fitted(picture.aspect, QRectF(0, 0, _WIDTH, height))
        heatmap_legend(heatmap.classes, colours, view.shade).paint(
            painter, QRectF(8, height, _WIDTH - 16, _LEGEND), INK
        )
        picture.paint(painter, rect)
        layer = HeatmapLayer(heatmap, colours, view.shade, view.smooth)
        layer.paint(view.opacity, painter, rect)
        if view.boxes:
            paint_boxes(sample, colours, False, painter, rect)
        layer.paint_names(painter, rect)

    write_figure(path, QSizeF(_WIDTH, height + _LEGEND), paint)
