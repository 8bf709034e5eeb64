"""Tilings as cards."""

from collections.abc import Callable, Sequence

from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QPainter

from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.tiling import paint_swatch

CARD = QSize(118, 112)
_PAGE = 32


def regions_text(count: int) -> str:
    return "1 region" if count == 1 else f"{count} regions"


def rank_text(entry: Entry) -> str:
    return (
        "Not listed" if not entry.rank else f"{entry.rank:,}" if entry.fitness is None else f"#{entry.rank:,}"
    )


def fitness_text(entry: Entry) -> str:
    return "" if entry.fitness is None else f"{entry.fitness:.4f}"


class TilingCards(CardGrid):
    """A short list of entries, or a whole ranking a page at a time. `pick` gets the card's number."""

    def __init__(self, name: str, session: Session, pick: Callable[[int], None] | None = None) -> None:
        super().__init__(name, CARD)
        self._session = session
        self._entries: Sequence[Entry] | Ranking = []
        self._texts: Sequence[tuple[str, str, str]] = ()
        self._pages: dict[int, list[Entry]] = {}
        self.picked.connect(
            pick or (lambda number: session.look_in("tilings", selected=self.entry(number).tiling))
        )

    def show_entries(
        self,
        entries: Sequence[Entry] | Ranking,
        selected: Entry | None,
        texts: Sequence[tuple[str, str, str]] = (),
    ) -> None:
        """`texts` replace each card's title and the two ends of its second line."""
        if entries is not self._entries:
            self._pages.clear()
        self._entries, self._texts = entries, texts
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
            if len(self._pages) > 64:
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
        title, *details = (
            self._texts[number]
            if self._texts
            else (rank_text(entry), regions_text(entry.regions), fitness_text(entry))
        )
        line = QRectF(rect.left(), rect.bottom() - 29, rect.width(), 15)
        paint_line(painter, line, title, "★" * (entry.tiling in self._session.document.starred), strong=True)
        paint_line(painter, line.translated(0, 15), *details)
