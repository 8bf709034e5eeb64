"""Paint a figure into a PNG, SVG or PDF file. No widget is involved, so it works in any thread."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PyQt6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QGuiApplication, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator

from tileviz.engine.storage import replacing

_PNG_SCALE = 2


@cache
def headless_application() -> object:
    """Qt needs an application for its fonts, even on the command line."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return QGuiApplication.instance() or QGuiApplication(["tileviz"])


def write_figure(
    path: Path, size: QSizeF, paint: Callable[[QPainter], None], dots_per_inch: int = 96
) -> None:
    """On white, in the format of the path's suffix. In SVG and PDF, shapes and text stay editable."""
    kind, buffer = path.suffix.lower(), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device: QPaintDevice
    if kind == ".svg":
        device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        device.setOutputDevice(buffer)
        device.setResolution(dots_per_inch)
        device.setSize(size.toSize())
        device.setViewBox(QRectF(0, 0, size.width(), size.height()))
        device.setTitle("tileviz")
        device.setDescription("")
    elif kind == ".pdf":
        device = QPdfWriter(buffer)
        device.setResolution(dots_per_inch)
        device.setPageSize(
            QPageSize(size / dots_per_inch, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        device.setPageMargins(QMarginsF())
    else:
        device = QImage((size * _PNG_SCALE).toSize(), QImage.Format.Format_RGB32)
        device.setDevicePixelRatio(_PNG_SCALE)
    with QPainter(device) as painter:
        painter.fillRect(QRectF(0, 0, size.width() + 1, size.height() + 1), Qt.GlobalColor.white)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter)
    if isinstance(device, QImage):
        device.setDotsPerMeterX(round(_PNG_SCALE * dots_per_inch / 0.0254))
        device.setDotsPerMeterY(device.dotsPerMeterX())
        device.save(buffer, "PNG")
    with replacing(path) as stream:
        stream.write(buffer.data().data())
