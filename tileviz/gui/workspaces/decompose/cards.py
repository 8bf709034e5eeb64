"""Small heatmaps: one for each class, or one for each method."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QImage, QPainter

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.result import share_text
from tileviz.engine.dataset.model import Sample
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.heatmap import HeatmapLayer, heatmap_layer, score_image
from tileviz.render.outlines import OutlineLayer
from tileviz.render.picture import Picture, fitted

_HEIGHT = 112
_OPACITY = 0.75
#: Pixels for the line of text under the pictures, and between a card's two pictures.
_TEXT_ROOM = 19
_GAP = 4
_NARROWEST_TEXT = 170


class _Style(NamedTuple):
    picture: Picture
    colours: Mapping[str, str]
    shade: bool


class Card(NamedTuple):
    """A card shows a heatmap or, with `label`, one class of it."""

    title: str
    note: str
    heatmap: Heatmap
    label: int | None = None


def class_cards(heatmap: Heatmap, sample: Sample) -> list[Card]:
    """Return a card for each class that is listed or truly there, from the largest down."""
    overlaps = heatmap.overlaps(sample)
    listed = heatmap.listed_classes
    cards = []
    for label in np.argsort(-heatmap.shares.round(2), kind="stable").tolist():
        name = heatmap.classes[label]
        if name not in listed and name not in overlaps:
            continue
        note = share_text(heatmap.shares[label])
        if name in overlaps:
            note += f", IoU {overlaps[name]:.2f}"
        cards.append(Card(name, note, heatmap, label))
    return cards


def method_cards(heatmaps: Mapping[str, Heatmap], sample: Sample) -> list[Card]:
    """Return a card for each method, with its mean IoU if the sample has boxes."""
    cards = []
    for title, heatmap in heatmaps.items():
        overlaps = list(heatmap.overlaps(sample).values())
        note = f"{np.mean(overlaps):.2f}" if overlaps else ""
        cards.append(Card(title, note, heatmap))
    return cards


class HeatmapCards(CardGrid):
    """A card of one class shows its scores before smoothing, and beside them its weights."""

    def __init__(self, name: str, width: int) -> None:
        super().__init__(name, QSize(width, _HEIGHT))
        self.cards: list[Card] = []
        self._style: _Style | None = None
        self._drawn: dict[int, tuple[HeatmapLayer | OutlineLayer, QImage | None]] = {}

    def show_heatmaps(
        self,
        cards: list[Card],
        picture: Picture | None,
        colours: Mapping[str, str],
        shade: bool,
        current: int | None = None,
    ) -> None:
        style = _Style(picture, colours, shade) if picture else None
        if (cards, style) != (self.cards, self._style):
            self.cards = cards if picture else []
            self._style = style
            self._drawn = {}
        self.show_cards(len(self.cards), current)

    def describe(self, number: int) -> str:
        card = self.cards[number]
        if card.label is None:
            return f"{card.title}\nMean IoU: {card.note or 'no boxes'}"
        return f"{card.title}: {card.note}"

    def _drawing(self, number: int, style: _Style) -> tuple[HeatmapLayer | OutlineLayer, QImage | None]:
        """Return a card's weights and, if it is of one class, its scores. They are drawn once."""
        if number not in self._drawn:
            card = self.cards[number]
            scores = None
            if card.label is not None:
                scores = score_image(card.heatmap.scores[card.label], card.heatmap.cells)
            self._drawn[number] = (
                heatmap_layer(card.heatmap, style.colours, style.shade, only=card.label),
                scores,
            )
        return self._drawn[number]

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        assert self._style
        card = self.cards[number]
        picture = self._style.picture
        layer, scores = self._drawing(number, self._style)
        room = rect.adjusted(0, 0, 0, -_TEXT_ROOM)
        line = QRectF(rect.left(), rect.bottom() - 16, rect.width(), 16)
        if scores is None:
            frame = fitted(picture.aspect, room)
        else:
            room.setWidth((rect.width() - _GAP) / 2)
            frame = fitted(picture.aspect, room)
            frame.moveLeft(rect.left())
            painter.drawImage(frame, scores)
            frame.translate(frame.width() + _GAP, 0)
            line.setWidth(max(frame.right() - rect.left(), _NARROWEST_TEXT))
        paint_line(painter, line, card.title, card.note, strong=scores is not None)
        picture.paint(painter, frame)
        layer.paint(_OPACITY, painter, frame, small=True)
