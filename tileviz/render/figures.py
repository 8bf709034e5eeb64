"""Paint a figure into a PNG, SVG or PDF file. No widget is involved, so it works in any thread."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator

from tileviz.engine.io.storage import replacing
from tileviz.render.legend import Legend
from tileviz.render.shapes import INK, Overlay
from tileviz.render.style import font

#: Figures are laid out at this width.
WIDTH = 720
_PNG_SCALE = 2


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


def write_captioned(
    path: Path,
    height: float,
    subject: Overlay,
    caption: str,
    legend: Legend | None = None,
    text: int = 13,
    dots_per_inch: int = 96,
) -> None:
    """The subject, then its legend and its caption."""
    wrap, top = Qt.TextFlag.TextWordWrap, height + 26 * bool(legend) + 6
    lines = QFontMetricsF(font(text)).boundingRect(QRectF(8, 0, WIDTH - 16, 9999), wrap, caption)
    area = QRectF(8, top, WIDTH - 16, (lines.height() + text) * bool(caption))

    def paint(painter: QPainter) -> None:
        painter.setFont(font(text))
        painter.setPen(INK)
        painter.drawText(area, wrap, caption)
        if legend:
            legend.paint(painter, QRectF(8, height + 4, WIDTH - 16, 26), INK)
        subject(painter, QRectF(0, 0, WIDTH, height))

    write_figure(path, QSizeF(WIDTH, round(area.bottom())), paint, dots_per_inch)
