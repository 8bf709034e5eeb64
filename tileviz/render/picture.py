"""A picture that paints itself sharply at any size."""

import cv2
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage, QPainter


def to_image(pixels: np.ndarray) -> QImage:
    """A QImage with its own copy of RGB or RGBA pixels."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    given = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    fast = QImage.Format.Format_RGB32 if channels == 3 else QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels.tobytes(), width, height, width * channels, given).convertToFormat(fast)


def to_pixels(image: QImage) -> np.ndarray:
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    bits = rgb.constBits()
    assert bits is not None
    rows = np.frombuffer(bits.asstring(rgb.sizeInBytes()), np.uint8).reshape(rgb.height(), -1)
    return np.ascontiguousarray(rows[:, : 3 * rgb.width()]).reshape(rgb.height(), -1, 3)


def fitted(aspect: float, room: QRectF) -> QRectF:
    """The largest rectangle of this width over height, centred in `room`."""
    width = min(room.width(), room.height() * aspect)
    rect = QRectF(0, 0, width, width / aspect)
    rect.moveCenter(room.center())
    return rect


class Picture:
    """Qt's filter shimmers when it shrinks by more than half, so halved copies are made up front."""

    def __init__(self, pixels: np.ndarray, frame: int = 0) -> None:
        self.frame = frame
        self.aspect = pixels.shape[1] / pixels.shape[0]
        self._levels = [to_image(pixels)]
        while min(pixels.shape[:2]) >= 128:
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(to_image(pixels))

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        needed = painter.deviceTransform().mapRect(rect).width()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            rect, next((i for i in reversed(self._levels) if i.width() >= needed), self._levels[0])
        )
