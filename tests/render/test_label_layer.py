import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QImage, QPainter

from tileviz.render.label_layer import LabelLayer


def red_pixels(labels, side):
    """Return where a square image of this side is filled for the label 1."""
    image = QImage(side, side, QImage.Format.Format_RGB32)
    image.fill(QColor("black"))
    clear = QColor(0, 0, 0, 0)
    with QPainter(image) as painter:
        LabelLayer(labels).paint(
            [clear, QColor("red")], [clear, QColor("blue")], 1, painter, QRectF(image.rect())
        )
    return np.array([[image.pixelColor(x, y).red() > 200 for x in range(side)] for y in range(side)])


def test_enlarged_labels_fill_exactly_their_pixels():
    labels = np.random.default_rng(0).integers(0, 2, (8, 8), np.uint8)
    assert np.array_equal(red_pixels(labels, 32), np.kron(labels, np.ones((4, 4))) == 1)


def test_a_line_of_one_pixel_stays_whole_when_the_picture_is_shrunk():
    labels = np.zeros((1024, 1024), np.uint8)
    labels[501] = 1
    assert red_pixels(labels, 64).any(axis=0).all()
