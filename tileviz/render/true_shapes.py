"""Paint the outlines that a picture's own labels give. Unlike a heatmap, they are dotted, with no tint."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QPainter, QPainterPath, QPen, QPolygonF

from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.label_images.tracing import Traced
from tileviz.render.shapes import onto, paint_boxes, paint_tags, pen, stroke

#: With more corners than this, outlines are plain thin lines, which Qt draws many times faster.
_CROWD = 3000


def paint_true_shapes(
    traced: Traced, colours: Mapping[str, str], named: bool, painter: QPainter, rect: QRectF
) -> None:
    """Paint each class's outlines, and if they are `named`, its name on the largest."""
    crowded = sum(len(line) for lines in traced.values() for line in lines) > _CROWD
    tags = []
    for name, lines in traced.items():
        colour = colours.get(name, "white")  # The outlines may be a moment older than a renaming.
        path = onto(rect).map(_closed_path(lines))
        if crowded:
            painter.strokePath(path, pen(colour, 0))
            painter.strokePath(path, QPen(Qt.GlobalColor.white, 0, Qt.PenStyle.DotLine))
        else:
            stroke(painter, path, colour, 2)
            painter.strokePath(path, pen("white", 2, Qt.PenStyle.DotLine))
        largest = max(lines, key=lambda line: cv2.contourArea(line.astype(np.float32)))
        x, y = largest[largest[:, 1].argmin()]
        tags.append((name, colour, onto(rect).map(QPointF(x, y))))
    if named:
        paint_tags(painter, rect, tags)


def paint_truth(
    sample: Sample, traced: Traced, colours: Mapping[str, str], painter: QPainter, rect: QRectF
) -> None:
    """Paint a sample's plain boxes and its `traced` outlines, to compare a heatmap with."""
    plain = tuple(box for box in sample.boxes if box.shape is None)
    paint_boxes(replace(sample, boxes=plain), colours, False, painter, rect)
    paint_true_shapes(traced, colours, False, painter, rect)


def _closed_path(lines: list[np.ndarray]) -> QPainterPath:
    path = QPainterPath()
    for line in lines:
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in line.tolist()]))
        path.closeSubpath()
    return path
