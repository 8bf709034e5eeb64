"""Tilings as cards."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QPainter

from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.engine.wording import counted
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.tiling import paint_swatch

CARD = QSize(118, 112)
#: A ranking's entries are fetched in pages, of which so many are kept.
_PAGE = 32
_PAGES_KEPT = 64


class CardText(NamedTuple):
    """This is a card's title, and the two ends of its second line."""

    title: str
    left: str
    right: str


def regions_text(count: int) -> str:
    return counted(count, "region")


def rank_text(entry: Entry) -> str:
    if not entry.rank:
        return "Not listed"
    if entry.fitness is None:  # It has a place in the list, but was not ranked.
        return f"{entry.rank:,}"
    return f"#{entry.rank:,}"


def fitness_text(entry: Entry) -> str:
    return "" if entry.fitness is None else f"{entry.fitness:.4f}"


class TilingCards(CardGrid):
    """These cards show a short list of entries, or a whole ranking.

    A click selects the card's tiling or, if there is a `pick`, calls that with the card's number.
    """

    def __init__(self, name: str, session: Session, pick: Callable[[int], None] | None = None) -> None:
        super().__init__(name, CARD)
        self._session = session
        self._entries: Sequence[Entry] | Ranking = []
        self._texts: Sequence[CardText] = ()
        self._pages: dict[int, list[Entry]] = {}
        self.picked.connect(pick or self._select)

    def _select(self, number: int) -> None:
        self._session.look_in("tilings", selected=self.entry(number).tiling)

    def show_entries(
        self, entries: Sequence[Entry] | Ranking, selected: Entry | None, texts: Sequence[CardText] = ()
    ) -> None:
        """Show these entries, with `texts` in place of their ranks, sizes and fitness if it is given."""
        if entries is not self._entries:
            self._pages.clear()
        self._entries = entries
        self._texts = texts
        if isinstance(entries, Ranking):
            current = selected.rank - 1 if selected and selected.rank else None
        else:
            current = next((number for number, entry in enumerate(entries) if entry == selected), None)
        self.show_cards(len(entries), current)

    def entry(self, number: int) -> Entry:
        if not isinstance(self._entries, Ranking):
            return self._entries[number]
        page, place = divmod(number, _PAGE)
        if page not in self._pages:
            if len(self._pages) > _PAGES_KEPT:
                self._pages.clear()
            self._pages[page] = self._entries.page(page * _PAGE, _PAGE)
        return self._pages[page][place]

    def describe(self, number: int) -> str:
        entry = self.entry(number)
        fitness = "" if entry.fitness is None else f", fitness {entry.fitness:.6f}"
        return f"{entry.mask.title}{fitness}\nκ = {' '.join(map(str, entry.membership))}"

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        entry = self.entry(number)
        paint_swatch(entry.mask, entry.membership, painter, rect.adjusted(0, 0, 0, -32))
        if self._texts:
            text = self._texts[number]
        else:
            text = CardText(rank_text(entry), regions_text(entry.regions), fitness_text(entry))
        star = "★" if entry.tiling in self._session.document.starred else ""
        line = QRectF(rect.left(), rect.bottom() - 29, rect.width(), 15)
        paint_line(painter, line, text.title, star, strong=True)
        paint_line(painter, line.translated(0, 15), text.left, text.right)
