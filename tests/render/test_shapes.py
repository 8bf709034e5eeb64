"""Boxes and their names, from a few to thousands."""

from pathlib import Path

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QImage, QPainter

from tileviz.engine.dataset.model import Box, Sample
from tileviz.render.shapes import paint_boxes, paint_tags

FRAME = QRectF(0, 0, 400, 400)


class CountingPainter(QPainter):
    names = 0

    def drawText(self, *arguments):
        self.names += 1
        super().drawText(*arguments)


@pytest.fixture
def image(qapp):
    image = QImage(400, 400, QImage.Format.Format_RGB32)
    image.fill(QColor("black"))
    return image


@pytest.mark.parametrize(("count", "names"), [(3, 3), (5000, 2)])
def test_a_crowd_of_boxes_gets_one_name_a_class_and_leaves_the_picture_visible(image, count, names):
    corners = np.random.default_rng(0).uniform(0, 350, (count, 2)).tolist()
    boxes = tuple(Box("ab"[n % 2], (x, y, x + 50, y + 50)) for n, (x, y) in enumerate(corners))
    sample = Sample("p.png", Path("p.png"), 400, 400, boxes=boxes)
    with CountingPainter(image) as painter:
        paint_boxes(sample, {"a": "#ffffff", "b": "#ffffff"}, True, painter, FRAME)
    assert painter.names == names
    brightness = np.mean([image.pixelColor(x, 200).red() for x in range(400)]) / 255
    assert brightness < 0.8
    assert count < 100 or brightness > 0.2


def test_names_that_find_no_room_are_left_out(image):
    with CountingPainter(image) as painter:
        paint_tags(painter, FRAME, [("a", "#ffffff", QPointF(50, 50))] * 1000)
    assert 2 <= painter.names <= 6
