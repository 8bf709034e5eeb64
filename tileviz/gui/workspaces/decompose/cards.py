"""Small heatmaps: one for each class, or one for each method."""

import math
from collections.abc import Mapping
from functools import partial
from statistics import fmean
from typing import NamedTuple

from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QPainter, QResizeEvent

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, share_text
from tileviz.engine.project.view import View
from tileviz.gui.widgets.cards import CardGrid, line_width, paint_line
from tileviz.render.heatmap import HeatLayer
from tileviz.render.outlines import outline_layer
from tileviz.render.picture import Picture, fitted
from tileviz.render.shapes import Overlay, paint_each

ALL_CLASSES = "All classes"
_SMALLEST = QSize(132, 112)
#: Pixels for the line of text under the picture, and for a card's margins on both sides.
_TEXT_ROOM = 19
_MARGINS = 14
_SCROLL_BAR = 16
#: Cards widen for a class's name and figures, up to this many pixels of text.
_WIDEST_TEXT = 220


class Card(NamedTuple):
    """A card shows all of a heatmap's classes in their colours, or the evidence for the one `name`."""

    title: str
    note: str
    heatmap: Heatmap
    name: str | None = None


def class_cards(heatmap: Heatmap, shown: str | None, with_iou: bool) -> list[Card]:
    """Return a card for all the classes, and one for each that is listed, truly there or on show."""
    overlaps = heatmap.overlaps
    cards = [Card(ALL_CLASSES, "", heatmap)]
    for name in dict.fromkeys(
        [*heatmap.listed_classes, *overlaps, *([shown] if shown in heatmap.classes else [])]
    ):
        note = share_text(heatmap.shares[name])
        if with_iou and name in overlaps:
            note += f", IoU {overlaps[name]:.2f}"
        cards.append(Card(name, note, heatmap, name))
    return cards


def method_cards(heatmaps: Mapping[str, Heatmap], with_iou: bool) -> list[Card]:
    """Return a card for each method, with its mean IoU if the picture has a ground truth."""
    cards = []
    for title, heatmap in heatmaps.items():
        ious = [overlap.iou for overlap in heatmap.agreement.values() if overlap.union and with_iou]
        cards.append(Card(title, f"{fmean(ious):.2f}" if ious else "", heatmap))
    return cards


class HeatmapCards(CardGrid):
    """These cards are as large as their panel allows."""

    def __init__(self, name: str) -> None:
        super().__init__(name, _SMALLEST)
        self.cards: list[Card] = []
        self._picture: Picture | None = None
        self._colours: Mapping[str, str] = {}
        self._overlays: dict[int, Overlay] = {}

    def show_heatmaps(
        self,
        cards: list[Card],
        picture: Picture | None,
        colours: Mapping[str, str],
        current: int | None = None,
    ) -> None:
        if (cards, picture, colours) != (self.cards, self._picture, self._colours):
            self.cards = cards if picture else []
            self._picture = picture
            self._colours = colours
            self._overlays = {}
            self._fit_cards()
        self.show_cards(len(self.cards), current)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit_cards()
        super().resizeEvent(event)

    def _fit_cards(self) -> None:
        """Take the number of rows that makes the cards largest while all of them show."""
        if not (self._picture and self.cards):
            return
        aspect = self._picture.aspect
        width = self.width() - _SCROLL_BAR

        def height_with(rows: int) -> float:
            picture_width = width / math.ceil(len(self.cards) / rows) - _MARGINS
            return min(self.height() / rows, picture_width / aspect + _TEXT_ROOM + _MARGINS)

        height = max(_SMALLEST.height(), *map(height_with, range(1, len(self.cards) + 1)))
        names = [line_width(card.title, card.note) for card in self.cards if card.name]
        text_width = min(max(names, default=0), _WIDEST_TEXT)
        card_width = max((height - _TEXT_ROOM - _MARGINS) * aspect, text_width) + _MARGINS
        self.resize_cards(QSize(int(min(max(card_width, _SMALLEST.width()), max(width, 1))), int(height)))

    def describe(self, number: int) -> str:
        card = self.cards[number]
        return f"{card.title}: {card.note}" if card.note else card.title

    def _overlay(self, card: Card) -> Overlay:
        if card.name is None:
            layer = outline_layer(card.heatmap, self._colours, card.heatmap.classes)
            return partial(layer.paint_filled, View.opacity)
        return partial(HeatLayer(card.heatmap, card.name).paint, View.opacity)

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        assert self._picture
        card = self.cards[number]
        if number not in self._overlays:
            self._overlays[number] = self._overlay(card)
        frame = fitted(self._picture.aspect, rect.adjusted(0, 0, 0, -_TEXT_ROOM))
        paint_each([self._picture.greyed.paint, self._overlays[number]], painter, frame)
        line = QRectF(rect.left(), rect.bottom() - 16, rect.width(), 16)
        paint_line(painter, line, card.title, card.note, strong=card.name is not None)
