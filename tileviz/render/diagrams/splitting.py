"""Diagrams of a decomposition: the cells' scores, the linear program, its two controls, and its results."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.tour import Splitting
from tileviz.engine.wording import counted
from tileviz.render.diagrams.board import (
    GREY,
    HEIGHT,
    LEFT,
    RIGHT,
    WIDTH,
    line_below,
    magnified,
    paint_bars,
    paint_picture,
    write,
    write_formula,
)
from tileviz.render.heat import heat_colours
from tileviz.render.heatmap import HeatLayer
from tileviz.render.outlines import OutlineLayer
from tileviz.render.picture import Picture, paint_image, to_image
from tileviz.render.shapes import Overlay, pen
from tileviz.render.style import Role, colour

OBJECTIVE = (
    "maximise&nbsp; Σ score<sub>i</sub> · weight<sub>i</sub> &nbsp;−&nbsp; "
    "γ · Σ | weight<sub>i</sub> − weight<sub>j</sub> |"
)
_OPACITY = 0.6
#: Each part of the histogram contributes this many bars.
_BARS_A_PART = 12
_LEFT = 690
_HEAT_OPACITY = 0.85
_NAMES_MAGNIFIED = 1.5
_GAP = 20
#: The slider's groove, and how far from it the pointer still takes hold.
_GROOVE = QRectF(200, HEIGHT - 45, 320, 0)
_REACH = 35
_SCALE = QRectF(WIDTH / 2 - 150, HEIGHT - 26, 300, 20)


def _telling_words(histograms: np.ndarray) -> list[int]:
    """Return each part's most telling words, which are common in it and go mostly to it."""
    totals = histograms.sum(axis=0)
    # A far commoner word, such as that of flat patches, would flatten all the other bars.
    usable = (totals > 0) & (totals <= np.percentile(totals[totals > 0], 98))
    words = []
    for counts in histograms:
        own = np.flatnonzero(usable & (counts > 0))
        telling = own[np.argsort(-(counts[own] ** 2) / totals[own])][:_BARS_A_PART]
        usable[telling] = False
        words += sorted(telling.tolist())
    return words


def slider_share(x: float) -> float:
    """Return how far along the slider a position in the diagram's unit square is, from 0 to 1."""
    return min(max((x * WIDTH - _GROOVE.left()) / _GROOVE.width(), 0.0), 1.0)


def is_on_slider(x: float, y: float) -> bool:
    return _GROOVE.adjusted(-_REACH, -_REACH, _REACH, _REACH).contains(QPointF(x * WIDTH, y * HEIGHT))


def _scores_overlay(heatmap: Heatmap, name: str) -> Overlay:
    """Return a class's score in each cell, in colour from the picture's low ones to its high ones."""
    evidence = heatmap.evidence
    scores = evidence.cell_scores[evidence.classes.index(name)]
    low, high = np.percentile(scores, (5, 99))
    shares = np.clip((scores - low) / ((high - low) or 1), 0, 1)
    image = to_image(heat_colours(shares[evidence.cells.raster]))

    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, QColor(0, 0, 0, 110))
        painter.setOpacity(_HEAT_OPACITY)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        paint_image(painter, rect, image)

    return paint


def _paint_scale(painter: QPainter, low: str, high: str) -> None:
    painter.fillRect(_SCALE, QColor("black"))
    painter.drawImage(_SCALE, to_image(heat_colours(np.linspace(0, 1, 128)[None])))
    line = _SCALE.adjusted(0, -6, 0, 6)
    write(painter, line.translated(-line.width() - 12, 0), low, RIGHT)
    write(painter, line.translated(line.width() + 12, 0), high, LEFT)


class Step(NamedTuple):
    """One position of a control: its value as text, and what the program makes of the picture there."""

    value: str
    heatmap: Heatmap
    layer: OutlineLayer


class SplitDiagrams:
    """Each public method paints one diagram of the same picture and classes.

    `steps` are those of each control, by its name.
    """

    def __init__(self, splitting: Splitting, colours: Mapping[str, str]) -> None:
        def layer(heatmap: Heatmap) -> OutlineLayer:
            return OutlineLayer(heatmap, colours, heatmap.classes)

        def steps(heatmaps: Sequence[Heatmap], value: Callable[[Heatmap], str]) -> list[Step]:
            return [Step(value(heatmap), heatmap, layer(heatmap)) for heatmap in heatmaps]

        self.splitting = splitting
        cells = splitting.cells
        self.steps = {
            "Smoothness": steps(splitting.smoothed, lambda heatmap: f"γ = {heatmap.settings.gamma:g}"),
            "Coverage": steps(splitting.covered, lambda heatmap: f"{heatmap.settings.coverage:.0%}"),
        }
        self._picture = Picture(splitting.pixels).greyed
        self._colours = [*(colours[name] for name in cells.classes), GREY]
        self._solved = layer(splitting.solved)
        self._cells = layer(cells)
        self._outlines = layer(splitting.outlined)
        self._scores = {name: _scores_overlay(splitting.solved, name) for name in cells.classes}
        self._heat = {name: partial(HeatLayer(cells, name).paint, _HEAT_OPACITY) for name in cells.classes}
        self._words = _telling_words(splitting.solved.histograms)

    def scores(self, painter: QPainter) -> None:
        self._side_by_side(painter, {f"Scores for “{name}”": layer for name, layer in self._scores.items()})
        _paint_scale(painter, "Low score", "High score")

    def program(self, painter: QPainter) -> None:
        """Paint the objective, over one class's scores and the weights that the program finds."""
        write_formula(painter, QRectF(0, 0, WIDTH, 64), OBJECTIVE, 38)
        terms = "Each cell i has a weight from 0 to 1 for each class, and j is a neighbour of i."
        write(painter, QRectF(0, 68, WIDTH, 30), terms)
        name, scores = next(iter(self._scores.items()))
        room = QRectF(0, 120, 560, HEIGHT - 160)
        frame = paint_picture(painter, room, self._picture, scores)
        write(painter, line_below(frame, 8), f"Scores for “{name}”", size=24, bold=True)
        write(painter, QRectF(room.right(), room.top(), 80, room.height()), "→", size=48, bold=True)
        frame = self._filled(painter, room.translated(WIDTH - room.width(), 0), self._solved)
        write(painter, line_below(frame, 8), "The best weights", size=24, bold=True)

    def split(self, control: str, number: int, painter: QPainter) -> None:
        """Paint the picture's cells at one step of a control, beside its histogram and that one's parts."""
        step = self.steps[control][number]
        self._filled(painter, QRectF(0, 0, 640, HEIGHT - 90), step.layer)
        self._slider(painter, control, number)
        parts = step.heatmap.histograms
        whole = parts.sum(axis=0)
        rows = [("The whole picture", whole, colour(Role.Text).name())]
        names = [*step.heatmap.classes, "the rest"]
        for place, (name, counts, code) in enumerate(zip(names, parts, self._colours, strict=True)):
            rows.append((f"{'+' if place else '='} {name}", counts, code))
        pitch = HEIGHT / len(rows)
        for row, (title, counts, code) in enumerate(rows):
            line = QRectF(_LEFT, row * pitch, WIDTH - _LEFT, 28)
            write(painter, line.adjusted(0, 0, -180, 0), title, LEFT, bold=True)
            write(painter, line, counted(round(counts.sum()), "patch", "patches"), RIGHT)
            plot = QRectF(_LEFT, line.bottom() + 2, line.width(), pitch - 44)
            heights = counts[self._words] / whole[self._words].max()
            paint_bars(painter, plot, heights, [code] * len(heights))

    def heatmaps(self, painter: QPainter) -> None:
        self._side_by_side(painter, self._heat)
        _paint_scale(painter, "Evidence: 0", "1")

    def outlines(self, painter: QPainter) -> None:
        for place, (title, layer) in enumerate({"Cells": self._cells, "Outlines": self._outlines}.items()):
            frame = self._filled(painter, QRectF(610 * place, 0, 590, HEIGHT - 40), layer)
            write(painter, line_below(frame, 8), title, size=24, bold=True)

    def _side_by_side(self, painter: QPainter, overlays: Mapping[str, Overlay]) -> None:
        pitch = (WIDTH + _GAP) / len(overlays)
        for place, (title, overlay) in enumerate(overlays.items()):
            room = QRectF(place * pitch, 0, pitch - _GAP, HEIGHT - 84)
            frame = paint_picture(painter, room, self._picture, overlay)
            line = QRectF(room.left(), frame.bottom() + 8, room.width(), 28)
            write(painter, line, title, size=24, bold=True)

    def _filled(self, painter: QPainter, room: QRectF, layer: OutlineLayer) -> QRectF:
        names = magnified(layer.paint_names, _NAMES_MAGNIFIED)
        return paint_picture(painter, room, self._picture, partial(layer.paint_filled, _OPACITY), names)

    def _slider(self, painter: QPainter, control: str, number: int) -> None:
        steps = self.steps[control]
        start, end = _GROOVE.topLeft(), _GROOVE.topRight()
        write(painter, QRectF(0, start.y() - 15, start.x() - 24, 30), control, RIGHT, size=24, bold=True)
        handle = start + (end - start) * (number / max(len(steps) - 1, 1))
        painter.setPen(pen(GREY, 4))
        painter.drawLine(start, end)
        painter.setPen(pen(colour(Role.Highlight), 6))
        painter.drawLine(start, handle)
        painter.setBrush(colour(Role.Highlight))
        painter.drawEllipse(handle, 9, 9)
        write(painter, QRectF(end.x() + 24, end.y() - 15, 130, 30), steps[number].value, LEFT, size=24)
