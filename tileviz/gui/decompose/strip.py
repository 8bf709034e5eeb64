"""The shelf of the Decompose workspace: one small heatmap for each class."""

from collections.abc import Mapping

import numpy as np
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QPainter

from tileviz.engine.workflows.heatmaps import Heatmap
from tileviz.gui.canvas.picture import Picture, fitted
from tileviz.gui.decompose.painting import HeatmapLayer
from tileviz.gui.widgets.cards import CardGrid, paint_line


class HeatmapStrip(CardGrid):
    """The class with the most of the picture comes first."""

    def __init__(self) -> None:
        super().__init__("One heatmap a class", QSize(180, 142))
        self._shown: tuple[Heatmap, Picture, Mapping[str, str], bool] | None = None
        self._order: list[int] = []
        self._layers: dict[int, HeatmapLayer] = {}

    def show_heatmap(
        self, heatmap: Heatmap | None, picture: Picture | None, colours: Mapping[str, str], shade: bool
    ) -> None:
        shown = (heatmap, picture, colours, shade) if heatmap and picture else None
        if shown != self._shown:
            self._shown, self._layers = shown, {}
            self._order = np.argsort(-shown[0].shares.round(2), kind="stable").tolist() if shown else []
            self.show_cards(len(self._order))

    def describe(self, number: int) -> str:
        assert self._shown
        heatmap, label = self._shown[0], self._order[number]
        return f"{heatmap.classes[label]}: {heatmap.shares[label]:.0%} of the picture"

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        assert self._shown
        (heatmap, picture, colours, shade), label = self._shown, self._order[number]
        if label not in self._layers:
            self._layers[label] = HeatmapLayer(heatmap, colours, shade, only=label)
        frame = fitted(picture.aspect, rect.adjusted(0, 0, 0, -19))
        line = QRectF(0, rect.bottom() - 16, max(frame.width(), 130), 16)
        line.moveLeft(rect.center().x() - line.width() / 2)
        paint_line(painter, line, heatmap.classes[label], f"{heatmap.shares[label]:.0%}", strong=True)
        picture.paint(painter, frame)
        self._layers[label].paint(0.75, painter, frame)
