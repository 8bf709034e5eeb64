"""One region explained: a class's words against the rest's, and the most telling words as real patches."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QColor, QPainter
from PyQt6.QtWidgets import QHBoxLayout, QWidget

from tileviz.engine.analysis.tilings.explain import RegionStory, TellingWord
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.render.legend import Legend
from tileviz.render.picture import to_image

_REST = "#8c93a0"
_BINS = 64
_CARD = QSize(104, 126)
_MOST_CARDS = 6


def _bars(heights: list[float], colour: str) -> pg.PlotCurveItem:
    fill = QColor(colour)
    fill.setAlpha(90)
    edges = np.arange(len(heights) + 1)
    return pg.PlotCurveItem(edges, heights, stepMode="center", fillLevel=0, brush=fill, pen=colour)


def story_legend(story: RegionStory, colour: str) -> Legend:
    title = f"In the marked region, JS {story.divergence:.3f}:"
    return Legend(title, [(story.name, [QColor(colour)] * 2), ("the rest", [QColor(_REST)] * 2)])


class _Words(CardGrid):
    """Each card shows four patches of one word, two by two."""

    def __init__(self) -> None:
        super().__init__("The most telling words", _CARD)
        self.words: list[TellingWord] = []

    def describe(self, number: int) -> str:
        word = self.words[number]
        return (
            f"Word {word.word} is {word.ratio:.1f} times as common in this "
            "class as in the rest, in this region."
        )

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        word = self.words[number]
        side = rect.width() / 2
        for place, patch in enumerate(word.patches):
            row, column = divmod(place, 2)
            square = QRectF(rect.left() + column * side, rect.top() + row * side, side - 2, side - 2)
            painter.drawImage(square, to_image(patch))
        line = QRectF(rect.left(), rect.bottom() - 16, rect.width(), 16)
        paint_line(painter, line, f"{word.ratio:,.1f}×", strong=True)


class WhyPanel(QWidget):
    """This page shows a region's two distributions of words, beside the most telling words."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: object = None
        self.plot = ThemedPlot("Word distributions", left="Share, %", bottom="Words, the class's own first")
        self.plot.getAxis("bottom").setStyle(showValues=False, tickLength=0)
        self.words = _Words()
        self.words.setMaximumWidth(_MOST_CARDS * _CARD.width() + 18)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.words, 2)

    def show_story(self, story: RegionStory | None, colour: str) -> None:
        if (story, colour) == self._shown:
            return
        self._shown = (story, colour)
        self.plot.clear()
        self.words.words = story.telling if story else []
        self.words.show_cards(len(self.words.words))
        if not story:
            return
        own_words_first = np.argsort(story.rest / story.own)
        # Neighbouring words in this order are summed, or a thousand bars would be a blur.
        groups = np.array_split(own_words_first, min(_BINS, len(story.own)))
        for shares, code in ((story.rest, _REST), (story.own, colour)):
            percentages = [100 * shares[group].sum() for group in groups]
            self.plot.addItem(_bars(percentages, code))
        self.plot.autoRange(padding=0.02)
