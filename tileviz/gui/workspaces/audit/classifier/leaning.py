"""The bottom panel of the classifier's page: the pictures that lean most on an area."""

from collections.abc import Sequence

from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.explain.attribution import Leaning
from tileviz.engine.project.document import Document
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Hint
from tileviz.gui.widgets.panels import lay_out_bottom_panel

_MOST_SHOWN = 200


class _RatedThumbnails(Thumbnails):
    """These thumbnails each carry the number that they are sorted by."""

    def show_leaning(self, ranked: Sequence[Leaning], document: Document) -> None:
        ratings = {each.sample.id: round(part, 2) + 0.0 for each, part in ranked}
        is_new = list(ratings) != list(self._ratings)
        self._ratings = ratings
        self.show_samples([each.sample for each, _ in ranked], document)
        if is_new:
            self.scrollToTop()


class LeaningPanel(QWidget):
    """This panel ranks the pictures by an area's part in their scores."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.note = Hint("")
        self.pictures = _RatedThumbnails(context)
        self.pictures.setAccessibleName("The pictures that lean most on the area")
        lay_out_bottom_panel(self, [self.note], self.pictures)

    def show_leaning(self, ranked: Sequence[Leaning], note: str, document: Document) -> None:
        self.note.show_text(note)
        self.pictures.show_leaning(ranked[:_MOST_SHOWN], document)
