"""One region explained: a class's words against the rest's, and the most telling words as real patches."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QColor, QMouseEvent, QPainter
from PyQt6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from tileviz.engine.analysis.tilings.story import RegionStory, TellingWord
from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.render.legend import Legend
from tileviz.render.picture import to_image

_REST = "#8c93a0"
_BINS = 64
_CARD = QSize(108, 132)
_CARD_MARGIN = 2 + CardGrid.padding
_MOST_CARDS = 6
#: A greater ratio says only that the rest hardly has the word.
_GREATEST_RATIO = 50


def _bars(heights: list[float], colour: str) -> pg.PlotCurveItem:
    fill = QColor(colour)
    fill.setAlpha(90)
    edges = np.arange(len(heights) + 1)
    return pg.PlotCurveItem(edges, heights, stepMode="center", fillLevel=0, brush=fill, pen=colour)


def story_legend(story: RegionStory, word: TellingWord | None, colour: str) -> Legend:
    if word:
        share = f"{len(word.sightings):,} of {story.searched:,} “{story.name}” pictures"
        return Legend(f"{share} have this word in the marked region. Click it again to go back.", [])
    title = "Click a patch to see its pictures. In the marked region:"
    return Legend(title, [(story.name, [QColor(colour)] * 2), ("the rest", [QColor(_REST)] * 2)])


def _times(ratio: float) -> str:
    if ratio > _GREATEST_RATIO:
        return f">{_GREATEST_RATIO}×"
    return f"{ratio:.0f}×" if ratio >= 10 else f"{ratio:.1f}×"


def _patch_square(face: QRectF, place: int) -> QRectF:
    side = face.width() / 2
    row, column = divmod(place, 2)
    return QRectF(face.left() + column * side, face.top() + row * side, side, side)


def is_on_show(sample: Sample, document: Document) -> bool:
    first, end = sample.span
    return sample.path == document.sample.path and first <= document.frame < end


class _Words(CardGrid):
    """Each card shows four patches of one word, two by two."""

    def __init__(self) -> None:
        super().__init__("The most telling words", _CARD)
        self.words: list[TellingWord] = []
        #: Which of its card's patches was last pressed.
        self.patch = 0

    def describe(self, number: int) -> str:
        word = self.words[number]
        return (
            f"In this region, patches like these (word {word.word}) are {_times(word.ratio)} as common "
            "in this class as in the rest."
        )

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        word = self.words[number]
        for place, patch in enumerate(word.patches):
            painter.drawImage(_patch_square(rect, place).adjusted(0, 0, -2, -2), to_image(patch))
        line = QRectF(rect.left(), rect.bottom() - 16, rect.width(), 16)
        paint_line(painter, line, _times(word.ratio), "as often", strong=True)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            card = QRectF(self.visualRect(self.indexAt(event.pos())))
            face = card.adjusted(_CARD_MARGIN, _CARD_MARGIN, -_CARD_MARGIN, -_CARD_MARGIN)
            under = (place for place in range(4) if _patch_square(face, place).contains(event.position()))
            self.patch = next(under, 0)
        super().mousePressEvent(event)


class WhyPanel(QWidget):
    """This page shows a region's most telling words, beside all its words or one word's pictures."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self._shown: object = None
        #: The word whose pictures are listed.
        self.word: TellingWord | None = None
        self.plot = ThemedPlot("Word distributions", left="Share, %", bottom="Words, the class's own first")
        self.plot.getAxis("bottom").setStyle(showValues=False, tickLength=0)
        self.pictures = Thumbnails(context)
        self.pictures.setAccessibleName("The word's pictures")
        self._left = QStackedWidget()
        self._left.addWidget(self.plot)
        self._left.addWidget(self.pictures)
        self.words = _Words()
        self.words.setMaximumWidth(_MOST_CARDS * _CARD.width() + 18)
        self.words.picked.connect(self._open_pictures)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._left, 1)
        layout.addWidget(self.words, 2)

    def _open_pictures(self, number: int) -> None:
        """List a word's pictures, and show the one that the patch was cut from. A second click goes back."""
        word = self.words.words[number]
        if not word.sightings:
            return
        source, _ = word.sightings[min(self.words.patch, len(word.sightings) - 1)]
        if word is self.word and is_on_show(source, self._session.document):
            self._session.look_in("tilings", word=None)
            return
        self._session.look_in("tilings", word=word.word)
        self.pictures.look_at(source)

    def show_story(self, story: RegionStory | None, colour: str, document: Document) -> None:
        telling = story.telling if story else []
        chosen = document.view.tilings.word
        current = next((number for number, word in enumerate(telling) if word.word == chosen), None)
        self.word = None if current is None else telling[current]
        self.words.words = telling
        self.words.show_cards(len(telling), current)
        sightings = self.word.sightings if self.word else []
        self.pictures.show_samples([sample for sample, _ in sightings], document)
        self._left.setCurrentWidget(self.pictures if self.word else self.plot)
        if (story, colour) != self._shown:
            self._shown = (story, colour)
            self._draw(story, colour)

    def _draw(self, story: RegionStory | None, colour: str) -> None:
        self.plot.clear()
        if not story:
            return
        own_words_first = np.argsort(story.rest / story.own)
        # Neighbouring words in this order are summed, or a thousand bars would be a blur.
        groups = np.array_split(own_words_first, min(_BINS, len(story.own)))
        for shares, code in ((story.rest, _REST), (story.own, colour)):
            percentages = [100 * shares[group].sum() for group in groups]
            self.plot.addItem(_bars(percentages, code))
        self.plot.autoRange(padding=0)
