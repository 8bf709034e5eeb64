"""Paint a figure into a PNG, SVG or PDF file. No widget is involved, so it works in any thread."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator

from tileviz.engine.io.storage import replacing
from tileviz.render.legend import LEGEND_HEIGHT, Legend
from tileviz.render.shapes import INK, Overlay
from tileviz.render.style import font

#: Figures are laid out at this width.
WIDTH = 720
_MARGIN = 8
_PNG_SCALE = 2
_METRES_PER_INCH = 0.0254


def _svg_device(buffer: QBuffer, size: QSizeF, dots_per_inch: int) -> QSvgGenerator:
    device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    device.setOutputDevice(buffer)
    device.setResolution(dots_per_inch)
    device.setSize(size.toSize())
    device.setViewBox(QRectF(QPointF(), size))
    device.setTitle("tileviz")
    device.setDescription("")
    return device


def _pdf_device(buffer: QBuffer, size: QSizeF, dots_per_inch: int) -> QPdfWriter:
    inches = size / dots_per_inch
    device = QPdfWriter(buffer)
    device.setResolution(dots_per_inch)
    device.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    device.setPageMargins(QMarginsF())
    return device


def _png_device(size: QSizeF, scale: int) -> QImage:
    image = QImage((size * scale).toSize(), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    return image


def _save_png(image: QImage, buffer: QBuffer, dots_per_inch: int) -> None:
    dots_per_metre = round(image.devicePixelRatio() * dots_per_inch / _METRES_PER_INCH)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    image.save(buffer, "PNG")


def figure_content(
    suffix: str,
    size: QSizeF,
    paint: Callable[[QPainter], None],
    dots_per_inch: int,
    png_scale: int = _PNG_SCALE,
) -> bytes:
    """Return the file of a figure on white, in the format of the suffix. In SVG and PDF it stays editable."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device: QPaintDevice
    if suffix == ".svg":
        device = _svg_device(buffer, size, dots_per_inch)
    elif suffix == ".pdf":
        device = _pdf_device(buffer, size, dots_per_inch)
    else:
        device = _png_device(size, png_scale)
    with QPainter(device) as painter:
        painter.fillRect(QRectF(0, 0, size.width() + 1, size.height() + 1), Qt.GlobalColor.white)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter)
    if isinstance(device, QImage):
        _save_png(device, buffer, dots_per_inch)
    return buffer.data().data()


def _caption_area(caption: str, top: float, text_size: int) -> QRectF:
    """Return the room for a caption's lines, and a blank one below them."""
    area = QRectF(_MARGIN, top, WIDTH - 2 * _MARGIN, 0)
    if caption:
        lines = QFontMetricsF(font(text_size)).boundingRect(area, Qt.TextFlag.TextWordWrap, caption)
        area.setHeight(lines.height() + text_size)
    return area


def write_captioned(
    path: Path,
    height: float,
    subject: Overlay,
    caption: str,
    legend: Legend | None = None,
    text_size: int = 13,
    dots_per_inch: int = 96,
) -> None:
    """Write a figure of the subject, which is `height` high, above its legend and its caption."""
    legend_area = QRectF(_MARGIN, height + 4, WIDTH - 2 * _MARGIN, LEGEND_HEIGHT if legend else 0)
    caption_area = _caption_area(caption, legend_area.bottom() + 2, text_size)

    def paint(painter: QPainter) -> None:
        painter.setFont(font(text_size))
        painter.setPen(INK)
        painter.drawText(caption_area, Qt.TextFlag.TextWordWrap, caption)
        if legend:
            legend.paint(painter, legend_area, INK)
        subject(painter, QRectF(0, 0, WIDTH, height))

    size = QSizeF(WIDTH, round(caption_area.bottom()))
    content = figure_content(path.suffix.lower(), size, paint, dots_per_inch)
    with replacing(path) as stream:
        stream.write(content)
