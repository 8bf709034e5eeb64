"""Diagrams of the classes, and of a picture's words as patches, as a histogram and in a pyramid."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.analysis.tour import Wording
from tileviz.render.diagrams.board import (
    GREY,
    HEIGHT,
    LEFT,
    RIGHT,
    WIDTH,
    line_below,
    paint_bars,
    paint_picture,
    write,
)
from tileviz.render.picture import Picture, fitted, to_image
from tileviz.render.shapes import INK, Overlay, faded, onto, pen, to_path

#: The colours of the words that are followed, from Okabe and Ito's set.
_COLOURS = ("#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#d55e00")
#: The number of cells a side at each level of the pyramid.
LEVELS = (1, 2, 4)
#: The deep water of the sample `layouts` in the unit square, between its north bank and its south bank.
_NORTH_BANK = [(0, 0.5), (0.2, 0.5), (0.3, 0.25), (0.7, 0.25), (0.8, 0), (1, 0)]
LANE = shapely.Polygon([*_NORTH_BANK, *((x, y + 0.5) for x, y in reversed(_NORTH_BANK))])


def paint_lane(painter: QPainter, rect: QRectF) -> None:
    """Point out the first sample's lane, by paling the water beside it and dashing its banks."""
    lane = onto(rect).map(to_path(LANE))
    beside = onto(rect).map(to_path(shapely.box(0, 0, 1, 1) - LANE))
    painter.fillPath(beside, faded("white", 0.3))
    painter.setClipRect(rect.adjusted(2, 2, -2, -2))  # The frame's own edge is no bank.
    painter.strokePath(lane, pen("white", 3, Qt.PenStyle.DashLine))


def paint_classes(examples: Mapping[str, Picture], overlays: Sequence[Overlay], painter: QPainter) -> None:
    """Paint a picture of each of up to four classes, with its name on the outer side."""
    top = HEIGHT / 4 if len(examples) <= 2 else 0
    for number, (name, picture) in enumerate(examples.items()):
        row, column = divmod(number, 2)
        room = QRectF(198 + 408 * column, top + 276 * row, 396, 264)
        paint_picture(painter, room, picture, *overlays)
        line = QRectF(1018 * column, room.top(), 182, room.height())
        write(painter, line, name, LEFT if column else RIGHT, size=28, bold=True)


class WordDiagrams:
    """Each public method paints one diagram of the same picture and words."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self._twin = wording.picture.swapped()
        self._pictures = [Picture(each.pixels) for each in (wording.picture, self._twin)]
        self._colours = dict(zip(wording.patches, _COLOURS, strict=False))
        self._patches = {word: list(map(to_image, patches)) for word, patches in wording.patches.items()}

    @cached_property
    def likeness(self) -> dict[int, float]:
        """How alike the picture and its twin are at each of `LEVELS`."""
        return {side: self.wording.picture.likeness(self._twin, side) for side in LEVELS}

    def patches(self, painter: QPainter) -> None:
        frame = self._dotted_picture(painter, QRectF(0, 0, 750, HEIGHT - 34))
        write(painter, line_below(frame), f"Where {len(self._patches)} of the words are")
        pitch = (HEIGHT - 34) / len(_COLOURS)
        side = pitch - 10
        for row, (word, patches) in enumerate(self._patches.items()):
            top = row * pitch + 5
            self._dot(painter, QPointF(790, top + side / 2), word, 11)
            for column in range(len(patches)):
                self._patch(painter, QRectF(820 + column * (side + 12), top, side, side), word, column)
        write(painter, QRectF(770, HEIGHT - 30, 400, 26), "Each row is one word's patches")

    def histogram(self, painter: QPainter) -> None:
        frame = self._dotted_picture(painter, QRectF(0, 0, 480, HEIGHT - 34))
        write(painter, line_below(frame), f"{len(self.wording.picture.codes):,} patches")
        plot = QRectF(520, 130, WIDTH - 520, 350)
        [counts] = self.wording.picture.counts()
        for word, bar in zip(self.wording.bars, self._bars(painter, plot, counts), strict=True):
            if word in self._patches:
                square = QRectF(bar.center().x() - 34, 14, 68, 68)
                self._patch(painter, square, word, 0)
                write(painter, line_below(square).adjusted(-20, 0, 20, 0), f"{counts[word]:,.0f}", bold=True)
                painter.setPen(pen(faded(self._colours[word], 0.6), 1))
                painter.drawLine(QPointF(bar.center().x(), 116), QPointF(bar.center().x(), bar.top()))
        shown = f"A bar for each word: {len(self.wording.bars)} of the {len(counts):,} are shown"
        write(painter, line_below(plot, 8), shown)

    def twins(self, painter: QPainter) -> None:
        titles = ("The picture", "With its opposite quarters swapped")
        for place, worded in enumerate((self.wording.picture, self._twin)):
            left = 40 + 600 * place
            picture = self._pictures[place]
            picture.paint(painter, fitted(picture.aspect, QRectF(left, 32, 520, 347)))
            write(painter, QRectF(left, 0, 520, 26), titles[place], bold=True)
            self._bars(painter, QRectF(left, 400, 520, 130), worded.counts()[0])
        write(painter, QRectF(560, 430, 80, 70), "=", size=44, bold=True)

    def pyramid(self, painter: QPainter) -> None:
        for column, side in enumerate(LEVELS):
            left = 30 + 395 * column
            title = "The whole frame" if side == 1 else f"{side}×{side} cells"
            write(painter, QRectF(left, 0, 350, 26), title, bold=True)
            counts = [
                each.counts(side)[:, list(self._colours)] for each in (self.wording.picture, self._twin)
            ]
            for row, picture in enumerate(self._pictures):
                frame = fitted(picture.aspect, QRectF(left, 30 + 241 * row, 350, 233))
                picture.paint(painter, frame)
                painter.fillRect(frame, faded(INK, 0.55))
                self._cells(painter, frame, side, counts[row] / np.max(counts))
            write(painter, QRectF(left, HEIGHT - 28, 350, 26), f"{self.likeness[side]:.0%} alike", bold=True)

    def _cells(self, painter: QPainter, frame: QRectF, side: int, heights: np.ndarray) -> None:
        """Paint a grid, and in each cell the bars of the words that are followed."""
        for number, bars in enumerate(heights):
            row, column = divmod(number, side)
            cell = onto(frame).mapRect(QRectF(column / side, row / side, 1 / side, 1 / side))
            painter.setPen(pen("white", 1.5))
            painter.setBrush(QColor(0, 0, 0, 0))
            painter.drawRect(cell)
            across, down = 0.18 * cell.width(), 0.12 * cell.height()
            plot = cell.adjusted(across, down, -across, -down)
            paint_bars(painter, plot, bars, list(self._colours.values()), axis=False)

    def _bars(self, painter: QPainter, plot: QRectF, counts: np.ndarray) -> list[QRectF]:
        words = self.wording.bars
        colours = [self._colours.get(word, GREY) for word in words]
        return paint_bars(painter, plot, counts[words] / counts[words].max(), colours)

    def _dotted_picture(self, painter: QPainter, room: QRectF) -> QRectF:
        """Paint the picture with a dot wherever one of the followed words is, and return its place."""
        picture = self._pictures[0]
        frame = fitted(picture.aspect, room)
        picture.paint(painter, frame)
        painter.fillRect(frame, faded(INK, 0.25))
        codes = self.wording.picture.codes
        for word in self._colours:
            for x, y in codes.positions[codes.words == word].tolist():
                self._dot(painter, onto(frame).map(QPointF(x, y)), word, room.width() / 140)
        return frame

    def _dot(self, painter: QPainter, centre: QPointF, word: int, radius: float) -> None:
        painter.setPen(pen(INK, 1))
        painter.setBrush(QColor(self._colours[word]))
        painter.drawEllipse(centre, radius, radius)

    def _patch(self, painter: QPainter, square: QRectF, word: int, number: int) -> None:
        painter.fillRect(square.adjusted(-3, -3, 3, 3), QColor(self._colours[word]))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(square, self._patches[word][number])
