"""Diagrams of a decomposition: a histogram that splits as smoothness rises, and cells beside outlines."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tour import Splitting
from tileviz.render.diagrams.board import GREY, HEIGHT, LEFT, RIGHT, WIDTH, line_below, paint_bars, write
from tileviz.render.outlines import OutlineLayer
from tileviz.render.picture import Picture, fitted
from tileviz.render.shapes import paint_each, pen
from tileviz.render.style import Role, colour

_OPACITY = 0.6
#: Each part of the histogram contributes this many bars.
_BARS_A_PART = 18
_LEFT = 690


def _telling_words(histograms: np.ndarray) -> list[int]:
    """Return each part's commonest words, of those that go mostly to it. `histograms` is (parts, words)."""
    totals = histograms.sum(axis=0)
    # A far commoner word, such as that of flat patches, would flatten all the other bars.
    usable = (totals > 0) & (totals <= np.percentile(totals[totals > 0], 98))
    words = []
    for part, counts in enumerate(histograms):
        own = np.flatnonzero(usable & (histograms.argmax(axis=0) == part))
        words += sorted(own[np.argsort(-counts[own])][:_BARS_A_PART].tolist())
    return words


class SplitDiagrams:
    """Each public method paints one diagram of the same picture and classes."""

    def __init__(self, splitting: Splitting, colours: Mapping[str, str]) -> None:
        self.splitting = splitting
        self._picture = Picture(splitting.pixels)
        self._colours = [*(colours[name] for name in splitting.cells.classes), GREY]
        self._steps = [OutlineLayer(step, colours, step.classes) for step in splitting.steps]
        self._pair = [
            OutlineLayer(each, colours, each.classes) for each in (splitting.cells, splitting.outlined)
        ]
        self._words = _telling_words(splitting.cells.histograms)

    def split(self, step: int, painter: QPainter) -> None:
        """Paint the picture's cells at one step of smoothness, beside its histogram and that one's parts."""
        self._heatmap(painter, QRectF(0, 0, 640, HEIGHT - 90), self._steps[step])
        self._slider(painter, step)
        heatmap = self.splitting.steps[step]
        parts = heatmap.histograms
        whole = parts.sum(axis=0)
        rows = [("The whole picture", whole, colour(Role.Text).name())]
        names = [*heatmap.classes, "the rest"]
        for place, (name, counts, code) in enumerate(zip(names, parts, self._colours, strict=True)):
            rows.append((f"{'+' if place else '='} {name}", counts, code))
        pitch = HEIGHT / len(rows)
        for row, (title, counts, code) in enumerate(rows):
            line = QRectF(_LEFT, row * pitch, WIDTH - _LEFT, 26)
            write(painter, line.adjusted(0, 0, -160, 0), title, LEFT, bold=True)
            write(painter, line, f"{counts.sum():,.0f} patches", RIGHT)
            plot = QRectF(_LEFT, line.bottom() + 2, line.width(), pitch - 42)
            heights = counts[self._words] / whole[self._words].max()
            paint_bars(painter, plot, heights, [code] * len(heights))

    def outlines(self, painter: QPainter) -> None:
        for place, title in enumerate(("Cells", "Outlines")):
            frame = self._heatmap(painter, QRectF(610 * place, 0, 590, HEIGHT - 36), self._pair[place])
            write(painter, line_below(frame, 8), title, size=20, bold=True)

    def _heatmap(self, painter: QPainter, room: QRectF, layer: OutlineLayer) -> QRectF:
        frame = fitted(self._picture.aspect, room)
        paint_each(
            [self._picture.greyed.paint, partial(layer.paint_filled, _OPACITY), layer.paint_names],
            painter,
            frame,
        )
        return frame

    def _slider(self, painter: QPainter, step: int) -> None:
        middle = HEIGHT - 45
        start, end = 190, 520
        write(painter, QRectF(0, middle - 15, start - 20, 30), "Smoothness", RIGHT, size=20, bold=True)
        handle = QPointF(start + (end - start) * step / max(len(self._steps) - 1, 1), middle)
        painter.setPen(pen(GREY, 4))
        painter.drawLine(QPointF(start, middle), QPointF(end, middle))
        painter.setPen(pen(colour(Role.Highlight), 6))
        painter.drawLine(QPointF(start, middle), handle)
        painter.setBrush(colour(Role.Highlight))
        painter.drawEllipse(handle, 7, 7)
        write(
            painter,
            QRectF(end + 24, middle - 15, 90, 30),
            f"{self.splitting.steps[step].settings.gamma:g}",
            LEFT,
        )
