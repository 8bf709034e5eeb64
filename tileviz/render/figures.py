"""Figures as PNG, SVG or PDF files: captioned, or laid out as a slide or as one column of a paper.

No widget is involved, so it works in any thread.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator

from tileviz.engine.io.storage import replacing
from tileviz.render.blocks import Block, beside, stacked, text_block
from tileviz.render.legend import LEGEND_HEIGHT, Legend
from tileviz.render.shapes import INK, Overlay
from tileviz.render.style import font, on_paper

#: Figures are laid out at this width.
WIDTH = 720
_MARGIN = 8
_PNG_SCALE = 2
_METRES_PER_INCH = 0.0254

#: A part makes its block for a width and a height. The block is shrunk if it is larger.
Part = Callable[[float, float], Block]

_GAP = 10
#: The settings are written this much smaller than the caption.
_SMALL_PRINT = 0.75
#: On a slide, the picture takes this share of the width beside a panel. A panel alone is enlarged.
_PICTURE_SHARE = 0.54
_LONE_PANEL_SCALE = 1.4
#: In a column, a part is at most this many times as tall as it is wide.
_TALLEST_PART = 1.3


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


class Page(NamedTuple):
    """A size of figure, in units of which `dots_per_inch` make an inch. With no `height`, it is as needed.

    A PNG has `png_scale` pixels to the unit.
    """

    title: str
    width: int
    height: int | None
    margin: int
    text_size: int
    dots_per_inch: int
    png_scale: int


#: In a column, the window's text of 11 or 12 pixels becomes about 7 points.
PAGES = {
    "slide": Page("Slide, 16:9", 960, 540, margin=18, text_size=16, dots_per_inch=72, png_scale=2),
    "column": Page("Column, 3⅓ inches", 400, None, margin=2, text_size=12, dots_per_inch=120, png_scale=4),
}


def lay_out(page: Page, picture: Part | None, panel: Part | None, caption: str, settings: str = "") -> Block:
    """Return the whole figure: either part or both, above the caption and the settings, if it has them."""
    width = page.width - 2 * page.margin
    below = [text_block(caption, width, page.text_size)] if caption else []
    if settings:
        below.append(text_block(settings, width, round(_SMALL_PRINT * page.text_size)))
    if page.height is None:
        tallest = _TALLEST_PART * width
        parts = [part(width, tallest).within(width, tallest) for part in (picture, panel) if part]
        body = [part.centred(width, part.height) for part in parts]
    else:
        room = page.height - 2 * page.margin - sum(block.height + _GAP for block in below)
        body = [_on_slide(picture, panel, width, room)]
    whole = stacked([*body, *below], _GAP)
    return whole.centred(page.width, page.height or round(whole.height + 2 * page.margin))


def _on_slide(picture: Part | None, panel: Part | None, width: float, height: float) -> Block:
    if picture and panel:
        left = _PICTURE_SHARE * width
        right = width - left - 2 * _GAP
        halves = picture(left, height).centred(left, height), panel(right, height).centred(right, height)
        return beside(*halves, gap=2 * _GAP)
    if panel:
        small = panel(width / _LONE_PANEL_SCALE, height / _LONE_PANEL_SCALE)
        return small.scaled(_LONE_PANEL_SCALE).centred(width, height)
    assert picture
    return picture(width, height).centred(width, height)


def page_content(page: Page, figure: Block, suffix: str) -> bytes:
    """Return the content of a PNG, SVG or PDF file of a figure from `lay_out`."""
    with on_paper():
        size = QSizeF(figure.width, figure.height)
        return figure_content(suffix, size, figure.paint, page.dots_per_inch, page.png_scale)
