"""Tilings as cards."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tilings.result import TilingResult, gain_text
from tileviz.engine.tiling.edges import HARD, edges_text
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.engine.wording import counted
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.shapes import faded
from tileviz.render.style import Role, colour
from tileviz.render.tiling import paint_swatch

CARD = QSize(124, 134)
#: The room under a swatch, for two lines of text and the bar between them.
_TEXT_HEIGHT = 41
_BAR_HEIGHT = 6
#: A ranking's entries are fetched in pages, of which so many are kept.
_PAGE = 32
_PAGES_KEPT = 64


class CardText(NamedTuple):
    """A card has its first line, from `title` to `note`, a `bar` from 0 to 1, and a last line."""

    title: str
    note: str
    bar: float | None
    detail: str


def regions_text(count: int) -> str:
    return counted(count, "region")


def mask_text(mask: Mask) -> str:
    """Return a mask's name as it is read, such as "Rectangle 4×4", and not as it is typed."""
    family, _, sizes = mask.name.partition(":")
    if family == "drawn":
        return "Drawn mask"
    return f"{family.capitalize()} {sizes.replace('x', '×')}"


def rank_text(entry: Entry) -> str:
    if not entry.rank:
        return "Not listed"
    if entry.fitness is None:  # It has a place in the list, but was not ranked.
        return f"{entry.rank:,}"
    return f"#{entry.rank:,}"


def accuracy_text(entry: Entry, result: TilingResult | None) -> str:
    """Return a tiling's estimated accuracy, as the caption has it, if that is known."""
    if result is None or entry.fitness is None:
        return ""
    return str(result.accuracy_of(entry) or "")


def card_text(entry: Entry, result: TilingResult | None, name: str = "") -> CardText:
    """Return a tiling's rank, size, fitness and accuracy. One with a `name` has that in place of its size."""
    bar = result.standing(entry) if result and entry.fitness is not None else None
    if name:
        return CardText(name, "", bar, accuracy_text(entry, result))
    return CardText(rank_text(entry), regions_text(entry.regions), bar, accuracy_text(entry, result))


def _paint_bar(painter: QPainter, track: QRectF, length: float) -> None:
    painter.fillRect(track, faded(colour(Role.PlaceholderText), 0.25))
    painter.fillRect(track.adjusted(0, 0, (length - 1) * track.width(), 0), colour(Role.Highlight))


def _explanation(entry: Entry, result: TilingResult) -> list[str]:
    """Return the lines that say what a card's figures are, and how they lead to its rank."""
    lines = []
    if entry.rank:
        lines.append(f"It has rank {entry.rank:,}, by fitness.")
    lines += [
        f"Its fitness is {result.standing(entry):.0%} of the way from the worst tiling's to the best's.",
        f"It gains {gain_text(result.gain_of(entry))} in JS divergence over the undivided frame, "
        f"and each region costs λ = {result.lam:g}.",
    ]
    accuracy = accuracy_text(entry, result)
    if accuracy and result.accuracies:
        learned = counted(result.accuracies.trained_on, "sample")
        lines.append(f"Its accuracy on unseen samples is about {accuracy}, after learning from {learned}.")
        lines.append("The brackets hold its 95% interval.")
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
        #: The width of the edges that the tilings are drawn with.
        self.softness = HARD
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
        if self.softness:
            lines.append(f"It has {edges_text(self.softness)}.")
        if self.result and entry.fitness is not None:
            lines += _explanation(entry, self.result)
        return "\n".join(lines)

    def text(self, number: int) -> CardText:
        return self._texts[number] if self._texts else card_text(self.entry(number), self.result)

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        entry = self.entry(number)
        text = self.text(number)
        paint_swatch(
            entry.mask, entry.membership, painter, rect.adjusted(0, 0, 0, -_TEXT_HEIGHT), self.softness
        )
        star = " ★" if entry.tiling in self._session.document.starred else ""
        line = QRectF(rect.left(), rect.bottom() - _TEXT_HEIGHT + 3, rect.width(), 15)
        paint_line(painter, line, text.title + star, text.note, strong=True)
        if text.bar is not None:
            _paint_bar(painter, QRectF(line.left(), line.bottom() + 2, line.width(), _BAR_HEIGHT), text.bar)
        paint_line(painter, line.translated(0, line.height() + _BAR_HEIGHT + 3), text.detail)
