"""Blocks are the parts of a figure. Each has a size and paints itself, and they combine into larger ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QFontMetricsF, QPainter

from tileviz.render.legend import Legend
from tileviz.render.picture import Picture
from tileviz.render.shapes import INK
from tileviz.render.style import font

_LEGEND_LINE = 20
_CELL_GAP = 14
_STRIP_HEIGHT = 40
_ROW_HEIGHT = 20
_WIDEST_CELL = 220


class Block(NamedTuple):
    """Something that `paint`s itself in a rectangle of this size, whose corner is the painter's origin."""

    width: float
    height: float
    paint: Callable[[QPainter], None]

    def paint_at(self, painter: QPainter, x: float, y: float, scale: float = 1) -> None:
        painter.save()
        painter.translate(x, y)
        painter.scale(scale, scale)
        self.paint(painter)
        painter.restore()

    def scaled(self, scale: float) -> "Block":
        return Block(
            scale * self.width, scale * self.height, lambda painter: self.paint_at(painter, 0, 0, scale)
        )

    def within(self, width: float, height: float) -> "Block":
        """Return the block, shrunk if it is larger than this."""
        return self.scaled(min(width / max(self.width, 1), height / max(self.height, 1), 1))

    def centred(self, width: float, height: float) -> "Block":
        """Return a block of this size, with this one in its middle."""
        inner = self.within(width, height)
        left = (width - inner.width) / 2
        top = (height - inner.height) / 2
        return Block(width, height, lambda painter: inner.paint_at(painter, left, top))


def stacked(blocks: Sequence[Block], gap: float = 0) -> Block:
    """Return the blocks one below another."""

    def paint(painter: QPainter) -> None:
        top = 0.0
        for block in blocks:
            block.paint_at(painter, 0, top)
            top += block.height + gap

    height = sum(block.height for block in blocks) + gap * max(len(blocks) - 1, 0)
    return Block(max((block.width for block in blocks), default=0), height, paint)


def beside(left: Block, right: Block, gap: float) -> Block:
    def paint(painter: QPainter) -> None:
        left.paint_at(painter, 0, 0)
        right.paint_at(painter, left.width + gap, 0)

    return Block(left.width + gap + right.width, max(left.height, right.height), paint)


def text_block(text: str, width: float, size: int = 12) -> Block:
    """Return plain text, wrapped to this width."""
    lines = QFontMetricsF(font(size)).boundingRect(QRectF(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text)

    def paint(painter: QPainter) -> None:
        painter.setFont(font(size))
        painter.setPen(INK)
        flags = Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip
        painter.drawText(QRectF(0, 0, width, lines.height()), flags, text)

    return Block(width, lines.height(), paint)


def legend_block(legend: Legend, width: float) -> Block:
    """Return a whole legend, on as many lines as it needs."""

    def line(part: Legend) -> Block:
        room = QRectF(0, 0, 2 * width, _LEGEND_LINE)  # It is known to fit, so nothing is to be left out.
        return Block(width, _LEGEND_LINE, lambda painter: part.paint(painter, room, INK))

    if legend.width() <= width:
        return line(legend)
    if legend.keys:
        scale = legend_block(legend._replace(keys=()), width)
        return stacked([scale, line(Legend("", (), legend.keys))])
    rows: list[Legend] = []
    for ramp in legend.ramps:
        if rows and (longer := Legend("", [*rows[-1].ramps, ramp])).width() <= width:
            rows[-1] = longer
        else:
            rows.append(Legend("", [ramp]))
    title = [text_block(legend.title, width)] if legend.title else []
    return stacked([*title, *map(line, rows)])


def pictures_block(pictures: Sequence[Picture], width: float) -> Block:
    """Return a row of small pictures: the first, and as many more as fit."""
    rects: list[QRectF] = []
    left = 0.0
    for picture in pictures:
        rect = QRectF(left, 0, picture.aspect * _STRIP_HEIGHT, _STRIP_HEIGHT)
        if rects and rect.right() > width:
            break
        rects.append(rect)
        left = rect.right() + _CELL_GAP / 2

    def paint(painter: QPainter) -> None:
        for picture, rect in zip(pictures, rects, strict=False):
            picture.paint(painter, rect)

    return Block(rects[-1].right(), _STRIP_HEIGHT, paint).within(width, _STRIP_HEIGHT)


def table_block(rows: Sequence[Sequence[str]]) -> Block:
    """Return a table under its first row, which is bold. All columns but the first are aligned right."""
    metrics = QFontMetricsF(font(12, bold=True))
    widths = [
        min(max(map(metrics.horizontalAdvance, column)) + 1, _WIDEST_CELL)
        for column in zip(*rows, strict=True)
    ]

    def paint(painter: QPainter) -> None:
        painter.setPen(INK)
        for number, row in enumerate(rows):
            painter.setFont(font(12, bold=number == 0))
            left = 0.0
            for text, width in zip(row, widths, strict=True):
                side = Qt.AlignmentFlag.AlignRight if left else Qt.AlignmentFlag.AlignLeft
                shown = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width)
                painter.drawText(QRectF(left, number * _ROW_HEIGHT, width, _ROW_HEIGHT), side, shown)
                left += width + _CELL_GAP

    return Block(sum(widths) + _CELL_GAP * (len(widths) - 1), _ROW_HEIGHT * len(rows), paint)
