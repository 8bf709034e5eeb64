"""The diagrams that close the tour: a shortcut that an audit found, and the two papers."""

from functools import partial
from typing import NamedTuple

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tour import Shortcut
from tileviz.render.accuracy_map import paint_areas, paint_places
from tileviz.render.diagrams.board import HEIGHT, LEFT, WIDTH, line_below, magnified, paint_picture, write
from tileviz.render.picture import Picture
from tileviz.render.style import Role, colour

_MAP_MAGNIFIED = 1.8


class Paper(NamedTuple):
    question: str
    title: str
    authors: str


PAPERS = (
    Paper(
        "Which regions should words be counted in?",
        "Towards Efficient Learning of Optimal Spatial Bag-of-Words Representations",
        "Jiang, Tong, Meng and Hauptmann",
    ),
    Paper(
        "Which class does each part of a picture show?",
        "Decomposing Bag of Words Histograms",
        "Gandhi, Alahari and Jawahar",
    ),
)


class ShortcutDiagram:
    """A picture with a mark and one without, beside the map of each place's accuracy."""

    def __init__(self, shortcut: Shortcut) -> None:
        self.shortcut = shortcut
        self._marked = Picture(shortcut.marked)
        self._clean = Picture(shortcut.clean)

    def paint(self, painter: QPainter) -> None:
        finding, reading = self.shortcut.finding, self.shortcut.reading
        room = QRectF(0, 0, 400, 230)
        frame = paint_picture(painter, room, self._marked, partial(paint_areas, finding.areas))
        write(painter, line_below(frame), f"“{finding.label}”", size=24, bold=True)
        frame = paint_picture(painter, room.translated(0, 274), self._clean)
        write(painter, line_below(frame), f"“{self.shortcut.clean_label}”", size=24, bold=True)
        places = magnified(partial(paint_places, reading, 0.9), _MAP_MAGNIFIED)
        frame = paint_picture(painter, QRectF(420, 0, WIDTH - 420, HEIGHT - 36), self._marked.greyed, places)
        title = f"Accuracy from each place alone (chance is {reading.whole.chance:.0%})"
        write(painter, line_below(frame), title, size=24, bold=True)


def paint_papers(painter: QPainter) -> None:
    for number, paper in enumerate(PAPERS):
        line = QRectF(36, 70 + 230 * number, WIDTH - 36, 44)
        painter.fillRect(QRectF(4, line.top(), 8, 156), colour(Role.Highlight))
        write(painter, line, paper.question, LEFT, size=30)
        write(painter, line.translated(0, 56), paper.title, LEFT, size=25, bold=True)
        write(painter, line.translated(0, 112), paper.authors, LEFT, size=26)
