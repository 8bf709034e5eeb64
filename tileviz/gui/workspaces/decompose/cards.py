"""Small heatmaps: one for each class, or one for each method."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QImage, QPainter

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.dataset.model import Sample
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.heatmap import HeatmapLayer, score_image
from tileviz.render.picture import Picture, fitted

_HEIGHT = 112


class Card(NamedTuple):
    """A heatmap, or with `label` one class of it."""

    title: str
    note: str
    heatmap: Heatmap
    label: int | None = None


def class_cards(heatmap: Heatmap, sample: Sample) -> list[Card]:
    """The class with the most of the picture comes first."""
    overlaps, cards = heatmap.overlaps(sample), []
    for label in np.argsort(-heatmap.shares.round(2), kind="stable").tolist():
        name = heatmap.classes[label]
        note = f"{heatmap.shares[label]:.0%}" + (f", IoU {overlaps[name]:.2f}" if name in overlaps else "")
        cards.append(Card(name, note, heatmap, label))
    return cards


def method_cards(heatmaps: Mapping[str, Heatmap], sample: Sample) -> list[Card]:
    overlaps = {title: list(heatmap.overlaps(sample).values()) for title, heatmap in heatmaps.items()}
    return [
        Card(title, f"{np.mean(overlaps[title]):.2f}" if overlaps[title] else "", h)
        for title, h in heatmaps.items()
    ]


class HeatmapCards(CardGrid):
    """A card of one class shows its scores before smoothing, and beside them its weights."""

    def __init__(self, name: str, width: int) -> None:
        super().__init__(name, QSize(width, _HEIGHT))
        self.cards: list[Card] = []
        self._style: tuple[Picture, Mapping[str, str], bool] | None = None
        self._drawn: dict[int, tuple[HeatmapLayer, QImage | None]] = {}

    def show_heatmaps(
        self,
        cards: list[Card],
        picture: Picture | None,
        colours: Mapping[str, str],
        shade: bool,
        current: int | None = None,
    ) -> None:
        style = (picture, colours, shade) if picture else None
        if (cards, style) != (self.cards, self._style):
            self.cards, self._style, self._drawn = cards if picture else [], style, {}
        self.show_cards(len(self.cards), current)

    def describe(self, number: int) -> str:
        card = self.cards[number]
        return (
            f"{card.title}: {card.note}"
            if card.label is not None
            else f"{card.title}\nMean IoU: {card.note or 'no boxes'}"
        )

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        assert self._style
        (picture, colours, shade), (title, note, heatmap, label) = self._style, self.cards[number]
        if number not in self._drawn:
            scores = None if label is None else score_image(heatmap.scores[label], heatmap.cells)
            self._drawn[number] = HeatmapLayer(heatmap, colours, shade, only=label), scores
        layer, scores = self._drawn[number]
        room = rect.adjusted(0, 0, 0 if scores is None else -rect.width() / 2 - 2, -19)
        frame = fitted(picture.aspect, room)
        width = rect.width()
        if scores is not None:
            frame.moveLeft(rect.left())
            painter.drawImage(frame, scores)
            frame.translate(frame.width() + 4, 0)
            width = max(frame.right() - rect.left(), 170)
        paint_line(
            painter,
            QRectF(rect.left(), rect.bottom() - 16, width, 16),
            title,
            note,
            strong=scores is not None,
        )
        picture.paint(painter, frame)
        layer.paint(0.75, painter, frame, small=True)
