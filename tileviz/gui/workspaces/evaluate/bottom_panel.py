"""Evaluate's bottom panel: the choice of chart, and the selection's tilings or pictures."""

from collections.abc import Sequence

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Switch
from tileviz.gui.widgets.note import Note
from tileviz.gui.widgets.panels import lay_out_bottom_panel
from tileviz.gui.workspaces.tilings.cards import CARD, CardText, TilingCards, mask_text, regions_text

#: Every title that a chart can have. Those that the report lacks are hidden.
_PAGES = (
    *("Comparison", "Fusion", "By class", "Confusion", "Fitness", "Equal 3×3", "Simplicity"),
    *("2 objects", "3 objects", "4 objects", "By scale"),
)
#: The bottom panel is lower than that of Tilings, since the chart needs the room.
_CARD = QSize(CARD.width(), 114)


class EvaluateBottomPanel(QWidget):
    """The bottom panel shows a result's tilings, or the pictures in a cell of the confusion matrix."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self.pages = Switch({title: title for title in _PAGES})
        self.note = Note(lines=2, quiet=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.tilings = TilingCards("The result's tilings", context.session, lambda number: None, _CARD)
        self.pictures = Thumbnails(context, _CARD)
        self.pictures.setAccessibleName("The cell's pictures")
        self.pictures.hide()
        self.show_pages([], "")
        lay_out_bottom_panel(self, [self.pages, self.note], self.tilings, self.pictures)

    def show_pages(self, titles: Sequence[str], current: str) -> None:
        for title, button in self.pages.buttons.items():
            button.setVisible(title in titles)
        if titles:
            self.pages.show_value(current)

    def show_tilings(self, note: str, tilings: Sequence[Tiling], current: int) -> None:
        entries = [Entry(parse_mask(tiling.mask), tiling.membership, 0, None) for tiling in tilings]
        texts = [CardText(mask_text(entry.mask), "", None, regions_text(entry.regions)) for entry in entries]
        self.tilings.show_entries(entries, entries[current] if entries else None, texts)
        self._show(note, self.tilings)

    def show_pictures(self, note: str, samples: Sequence[Sample]) -> None:
        self.pictures.show_samples(samples, self._session.document)
        self._show(note, self.pictures)

    def _show(self, note: str, grid: QWidget) -> None:
        self.note.setText(note)
        for each in (self.tilings, self.pictures):
            each.setVisible(each is grid)
