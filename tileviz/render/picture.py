"""A picture that paints itself sharply at any size."""

from typing import Protocol

import cv2
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage, QPainter

#: A picture is halved until its shorter side is less than this.
_SMALLEST_HALVED = 128


def to_image(pixels: np.ndarray) -> QImage:
    """Return a QImage with its own copy of RGB or RGBA pixels, in the format that Qt paints fastest."""
    height, width, channels = pixels.shape
    if channels == 3:
        given = QImage.Format.Format_RGB888
        fast = QImage.Format.Format_RGB32
    else:
        given = QImage.Format.Format_RGBA8888
        fast = QImage.Format.Format_ARGB32_Premultiplied
    content = np.ascontiguousarray(pixels).tobytes()
    return QImage(content, width, height, width * channels, given).convertToFormat(fast)


def to_pixels(image: QImage) -> np.ndarray:
    """Return an image's pixels, as (height, width, RGB)."""
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    bits = rgb.constBits()
    assert bits is not None
    padded_rows = np.frombuffer(bits.asstring(rgb.sizeInBytes()), np.uint8).reshape(rgb.height(), -1)
    rows = np.ascontiguousarray(padded_rows[:, : 3 * rgb.width()])
    return rows.reshape(rgb.height(), rgb.width(), 3)


def fitted(aspect: float, room: QRectF) -> QRectF:
    """Return the largest rectangle of this width over height, centred in `room`."""
    width = min(room.width(), room.height() * aspect)
    rect = QRectF(0, 0, width, width / aspect)
    rect.moveCenter(room.center())
    return rect


class Subject(Protocol):
    """Anything that can stand in the picture's place. `aspect` is its width over its height."""

    aspect: float

    def paint(self, painter: QPainter, rect: QRectF) -> None: ...


class Picture:
    """A picture, or a video's frame, ready to paint.

    Qt's filter shimmers when it shrinks by more than half, so halved copies are made up front.
    """

    def __init__(self, pixels: np.ndarray, frame: int = 0) -> None:
        height, width, _ = pixels.shape
        self.frame = frame
        self.aspect = width / height
        self._full = to_image(pixels)
        self._halved: list[QImage] = []
        while min(pixels.shape[:2]) >= _SMALLEST_HALVED:
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._halved.append(to_image(pixels))

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        needed_width = painter.deviceTransform().mapRect(rect).width()
        wide_enough = [image for image in self._halved if image.width() >= needed_width]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(rect, min(wide_enough, key=QImage.width, default=self._full))
