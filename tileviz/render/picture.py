"""A picture that paints itself sharply at any size."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage, QPainter, QTransform

#: A picture is halved until its shorter side is less than this.
_SMALLEST_HALVED = 128
#: A picture that is zoomed into shows its pixels as squares, once each is this many of the screen's wide.
_SHARP_FROM = 4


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


@dataclass
class Blank:
    """A subject that takes a picture's room, and paints nothing."""

    aspect: float

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        pass


class Picture:
    """A picture, or a video's frame, ready to paint.

    Qt's filter shimmers when it shrinks by more than half, so halved copies are made up front.
    """

    def __init__(self, pixels: np.ndarray, frame: int = 0) -> None:
        height, self.width, _ = pixels.shape
        self.frame = frame
        self.aspect = self.width / height
        #: The picture and its halved copies, from the largest down.
        self._images = [to_image(pixels)]
        while min(pixels.shape[:2]) >= _SMALLEST_HALVED:
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._images.append(to_image(pixels))

    @cached_property
    def greyed(self) -> "Picture":
        """The picture without its colours, over which those of an overlay cannot be mistaken."""
        twin = copy(self)
        twin._images = [image.convertToFormat(QImage.Format.Format_Grayscale8) for image in self._images]
        return twin

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        needed_width = painter.deviceTransform().mapRect(rect).width()
        wide_enough = [image for image in self._images if image.width() >= needed_width]
        image = min(wide_enough, key=QImage.width, default=self._images[0])
        is_cropped = painter.hasClipping() and not painter.clipBoundingRect().adjusted(-1, -1, 1, 1).contains(
            rect
        )
        is_close_up = is_cropped and needed_width > _SHARP_FROM * self.width
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not is_close_up)
        paint_image(painter, rect, image)


def paint_image(painter: QPainter, rect: QRectF, image: QImage) -> None:
    """Stretch an image over a rectangle, which may be far larger than the part that shows."""
    source = QRectF(image.rect())
    to_rect = QTransform(
        rect.width() / source.width(), 0, 0, rect.height() / source.height(), rect.x(), rect.y()
    )
    if painter.hasClipping():
        to_image_pixels, _ = to_rect.inverted()
        visible = to_image_pixels.mapRect(painter.clipBoundingRect()).toAlignedRect()
        source = source.intersected(QRectF(visible.adjusted(-1, -1, 1, 1)))
    if not source.isEmpty():
        painter.drawImage(to_rect.mapRect(source), image, source)


def greyed(subject: Subject) -> Subject:
    """Return a picture without its colours. A diagram in its place keeps them."""
    return subject.greyed if isinstance(subject, Picture) else subject
