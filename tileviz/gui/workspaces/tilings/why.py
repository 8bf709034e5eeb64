"""The page "Why": one region explained on the stage, above all its words and the pictures that show them."""

import math
from functools import partial

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QHBoxLayout, QWidget

from tileviz.engine.analysis.tilings.region_words import RegionWords, TellingWord
from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.render.diagrams.why import REST_COLOUR, WhyDiagram
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture
from tileviz.render.regions import region_letter

#: Words are summed into at most this many bars, since a thousand would be a blur.
_MOST_BARS = 64


def _bars(heights: list[float], colour: str) -> pg.PlotCurveItem:
    fill = QColor(colour)
    fill.setAlpha(90)
    edges = np.arange(len(heights) + 1)
    line = pg.mkPen(colour, width=2)
    return pg.PlotCurveItem(edges, heights, stepMode="center", fillLevel=0, brush=fill, pen=line)


def _words_a_bar(region_words: RegionWords) -> int:
    return math.ceil(len(region_words.own) / _MOST_BARS)


def words_legend(region_words: RegionWords, colour: str) -> Legend:
    words = f"All {len(region_words.own):,} words in region {region_letter(region_words.region)}"
    each = _words_a_bar(region_words)
    title = f"{words}, {each} to a bar:" if each > 1 else f"{words}:"
    return Legend(title, [(region_words.name, [QColor(colour)] * 2), ("the rest", [QColor(REST_COLOUR)] * 2)])


def _caption(region_words: RegionWords, word: TellingWord | None, example: Sample) -> str:
    region = f"region {region_letter(region_words.region)}"
    name = example.path.name
    noun = "clips" if example.frames else "pictures"
    if word:
        share = f"{len(word.sightings):,} of {region_words.searched:,} “{region_words.name}” {noun}"
        return f"{share} have this word in {region}. Dots mark it in {name}. Click it again to go back."
    return (
        f"Each row is a word, or kind of patch, that sets “{region_words.name}” apart in {region}. "
        f"Dots mark them in {name}. Click a region or a patch."
    )


def _example_picture(region_words: RegionWords) -> Picture:
    return Picture(region_words.example_pixels)


class _WhyTool(Tool):
    """This tool picks the region that is explained, or a word by one of its patches."""

    def __init__(self, page: "WhyPanel") -> None:
        self._page = page

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def release(self, position: QPointF) -> None:
        self._page.pick(position.x(), position.y())


class WhyPanel(QWidget):
    """This page plots all of a region's words, beside the class's pictures that have the telling ones."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self._shown: object = None
        self._tool = _WhyTool(self)
        self._example_picture = Memo(_example_picture)
        self._diagram = Memo(WhyDiagram)
        #: What the stage shows, the sample whose picture that has, and the word that is chosen in it.
        self.diagram: WhyDiagram | None = None
        self.example: Sample | None = None
        self.word: TellingWord | None = None
        self.plot = ThemedPlot(
            "Word distributions", left="Share, %", bottom="Words, from the class's most typical to its least"
        )
        self.plot.getAxis("bottom").setStyle(showValues=False, tickLength=0)
        self.pictures = Thumbnails(context)
        self.pictures.setAccessibleName("The pictures that have these words")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(self.plot, 3)
        layout.addWidget(self.pictures, 2)

    def pick(self, x: float, y: float) -> None:
        """Answer a click on the diagram."""
        if self.diagram is None:
            return
        if (tile := self.diagram.tile_at(x, y)) is not None:
            self._session.look_in("tilings", tile=tile, word=None)
        elif patch := self.diagram.patch_at(x, y):
            self._open_pictures(*patch)

    def _open_pictures(self, word: TellingWord, patch: int) -> None:
        """List a word's pictures, and show the one that the patch was cut from. A second click goes back."""
        if not word.sightings:
            return
        source, _ = word.sightings[patch]
        if word is self.word and source == self.example:
            self._session.look_in("tilings", word=None)
            return
        self._session.look_in("tilings", word=word.word)
        self.pictures.look_at(source)

    def show_region_words(self, region_words: RegionWords | None, colour: str, document: Document) -> None:
        telling = region_words.telling if region_words else []
        self.word = next((word for word in telling if word.word == document.view.tilings.word), None)
        samples = region_words.examples if region_words else []
        if self.word:
            samples = [sample for sample, _ in self.word.sightings]
        self.pictures.show_samples(samples, document)
        if (region_words, colour) != self._shown:
            self._shown = (region_words, colour)
            self._draw(region_words, colour)

    def scene(
        self, region_words: RegionWords, document: Document, member: Sample | None, picture: Picture | None
    ) -> Scene:
        """Return the story over a picture of its class.

        That is the `picture` on show if it is of a `member` of the class, and otherwise the story's own.
        """
        if member is None or picture is None:
            member = region_words.examples[0]
            picture = self._example_picture(region_words)
        self.example = member
        self.diagram = self._diagram(
            region_words, picture, document.colours.get(region_words.name, REST_COLOUR)
        )
        places = region_words.places_in(member, [self.word] if self.word else region_words.telling)
        return Scene(
            _caption(region_words, self.word, member),
            [partial(self.diagram.paint_tiling, document.view.opacity, places)],
            picture=self.diagram,
            tool=self._tool,
            aids=[partial(self.diagram.paint_selection, self.word)] if self.word else [],
        )

    def _draw(self, region_words: RegionWords | None, colour: str) -> None:
        self.plot.clear()
        if not region_words:
            return
        own_words_first = np.argsort(region_words.rest / region_words.own)
        bar_starts = np.arange(0, len(own_words_first), _words_a_bar(region_words))
        for shares, code in ((region_words.rest, REST_COLOUR), (region_words.own, colour)):
            percentages = 100 * np.add.reduceat(shares[own_words_first], bar_starts)
            self.plot.addItem(_bars(percentages.tolist(), code))
        self.plot.autoRange(padding=0)
