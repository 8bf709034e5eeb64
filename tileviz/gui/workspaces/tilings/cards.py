"""Tilings as cards."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tilings.result import TilingResult, gain_text
from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.engine.wording import counted
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.tiling import paint_swatch

CARD = QSize(124, 134)
#: A ranking's entries are fetched in pages, of which so many are kept.
_PAGE = 32
_PAGES_KEPT = 64


class CardText(NamedTuple):
    """This is a card's title, the two ends of its second line, and the `note` at the end of its first."""

    title: str
    left: str
    right: str
    note: str = ""


def regions_text(count: int) -> str:
    return counted(count, "region")


def rank_text(entry: Entry) -> str:
    if not entry.rank:
        return "Not listed"
    if entry.fitness is None:  # It has a place in the list, but was not ranked.
        return f"{entry.rank:,}"
    return f"#{entry.rank:,}"


def figures(entry: Entry, result: TilingResult | None) -> tuple[str, str]:
    """Return a tiling's estimated accuracy and its gain, as the caption has them. Either may be unknown."""
    if result is None or entry.fitness is None:
        return "", ""
    return str(result.accuracy_of(entry) or ""), gain_text(result.gain_of(entry), sign=True)


def _explanation(entry: Entry, result: TilingResult) -> list[str]:
    """Return the lines that say what a card's figures are, and how they lead to its rank."""
    accuracy, gain = figures(entry, result)
    lines = [
        f"It gains {gain} in divergence over the undivided frame.",
        f"Each region costs λ = {result.lam:g}, which leaves a fitness of {entry.fitness:.6f}.",
    ]
    if accuracy and result.accuracies:
        learned = counted(result.accuracies.trained_on, "sample")
        lines.insert(0, f"Its accuracy on unseen samples is about {accuracy}, after learning from {learned}.")
        lines.insert(1, "The brackets hold its 95% interval.")
    return lines


class TilingCards(CardGrid):
    """These cards show a short list of entries, or a whole ranking.

    A click selects the card's tiling or, if there is a `pick`, calls that with the card's number.
    """

    def __init__(
        self, name: str, session: Session, pick: Callable[[int], None] | None = None, card: QSize = CARD
    ) -> None:
        super().__init__(name, card)
        self._session = session
        self._entries: Sequence[Entry] | Ranking = []
        self._texts: Sequence[CardText] = ()
        #: The result that the entries' figures come from.
        self.result: TilingResult | None = None
        self._pages: dict[int, list[Entry]] = {}
        self.picked.connect(pick or self._select)

    def _select(self, number: int) -> None:
        self._session.look_in("tilings", selected=self.entry(number).tiling, tile=None, word=None)

    def show_entries(
        self, entries: Sequence[Entry] | Ranking, selected: Entry | None, texts: Sequence[CardText] = ()
    ) -> None:
        """Show these entries, with `texts` in place of their ranks, sizes and figures if it is given."""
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
        lines = [f"{entry.mask.title}, κ = {' '.join(map(str, entry.membership))}"]
        if self.result and entry.fitness is not None:
            lines += _explanation(entry, self.result)
        return "\n".join(lines)

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        entry = self.entry(number)
        paint_swatch(entry.mask, entry.membership, painter, rect.adjusted(0, 0, 0, -32))
        if self._texts:
            text = self._texts[number]
        else:
            text = CardText(rank_text(entry), *figures(entry, self.result), regions_text(entry.regions))
        star = " ★" if entry.tiling in self._session.document.starred else ""
        line = QRectF(rect.left(), rect.bottom() - 29, rect.width(), 15)
        paint_line(painter, line, text.title + star, text.note, strong=True)
        paint_line(painter, line.translated(0, 15), text.left, text.right)
