"""The shelf of the Tilings workspace: ranked tilings as cards, beside the usual grids."""

from collections.abc import Sequence

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QSpinBox, QWidget

from tileviz.engine.project.document import Document
from tileviz.engine.tiling.families import Tiling
from tileviz.engine.tiling.ranking import Entry, Ranking, SortedTilings
from tileviz.gui.memo import Memo
from tileviz.gui.session import Session
from tileviz.gui.theme import tooltip
from tileviz.gui.tilings.painting import paint_swatch
from tileviz.gui.tilings.underlay import UnderlayCards
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.gui.widgets.controls import Choice, Switch, plain_label

CARD = QSize(118, 112)
_PAGE = 32
#: The undivided frame, the spatial pyramid's levels and the common hand-made grids, as (columns, rows).
USUAL_GRIDS = {
    (1, 1): "Undivided",
    (2, 2): "2×2 grid",
    (4, 4): "4×4 grid",
    (1, 3): "3 bands",
    (3, 3): "3×3 grid",
}


def regions_text(count: int) -> str:
    return "1 region" if count == 1 else f"{count} regions"


class TilingCards(CardGrid):
    """Shows a short list of entries, or a whole ranking a page at a time."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__(name, CARD)
        self._session = session
        self._entries: Sequence[Entry] | Ranking = []
        self._names: Sequence[str] = ()
        self._pages: dict[int, list[Entry]] = {}
        self.picked.connect(lambda number: session.look(tiling=self.entry(number).membership))

    def show_entries(
        self, entries: Sequence[Entry] | Ranking, selected: Entry | None, names: Sequence[str] = ()
    ) -> None:
        if entries is not self._entries:
            self._pages.clear()
        self._entries, self._names = entries, names
        if isinstance(entries, Ranking):
            current = selected.rank - 1 if selected else None
        else:
            current = entries.index(selected) if selected in entries else None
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
        fitness = "" if entry.fitness is None else f"Rank {entry.rank:,}, fitness {entry.fitness:.6f}\n"
        return f"{fitness}κ = {' '.join(map(str, entry.membership))}"

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        entry = self.entry(number)
        paint_swatch(entry.mask, entry.membership, painter, rect.adjusted(0, 0, 0, -32))
        line = QRectF(rect.left(), rect.bottom() - 29, rect.width(), 15)
        regions = regions_text(entry.regions)
        rank, fitness = (
            (f"{entry.rank:,}", "") if entry.fitness is None else (f"#{entry.rank:,}", f"{entry.fitness:.4f}")
        )
        star = "★" * (Tiling(entry.mask.name, entry.membership) in self._session.document.starred)
        if self._names:
            paint_line(painter, line, self._names[number], star, strong=True)
            paint_line(painter, line.translated(0, 15), rank if fitness else regions, fitness)
        else:
            paint_line(painter, line, rank, star, strong=True)
            paint_line(painter, line.translated(0, 15), regions, fitness)


def _starred(ranking: Ranking | None, starred: tuple[Tiling, ...]) -> list[Entry]:
    if not ranking:
        return []
    entries = (
        ranking.find(tiling.membership)
        for tiling in starred
        if tiling.mask == ranking.tilings.listing.mask.name
    )
    return sorted(filter(None, entries), key=lambda entry: entry.rank)


class Gallery(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.ranking: Ranking | None = None
        self.selected: Entry | None = None
        self._source: object = None
        self._wanted: object = None
        self._leaders: list[Entry] = []
        self._usual: dict[str, Entry] = {}
        self.cards, self.usual = TilingCards("Tilings", session), TilingCards("Usual grids", session)
        self.underlays = UnderlayCards(session, CARD)
        self.underlays.setFixedWidth(2 * CARD.width() + 16)
        self._starred = Memo(_starred)
        self.mode = Switch({"best": "Best of each size", "all": "All", "starred": "Starred"})
        self.mode.chosen.connect(lambda mode: session.look(gallery=mode))
        self.regions = Choice("Regions", "Show only tilings with this many regions.")
        self.regions.chosen.connect(lambda count: session.look(regions=count, gallery="all", tiling=None))
        self.equal = QCheckBox("Equal")
        self.equal.setToolTip(tooltip("Show only tilings whose regions all have the same number of tiles."))
        self.equal.clicked.connect(lambda on: session.look(equal=on, gallery="all", tiling=None))
        self.jump = QSpinBox()
        self.jump.setAccessibleName("Go to rank")
        self.jump.setToolTip(tooltip("Type a rank and press Enter."))
        self.jump.setKeyboardTracking(False)
        self.jump.setGroupSeparatorShown(True)
        self.jump.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.jump.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.jump.setFixedWidth(self.jump.fontMetrics().horizontalAdvance("9,999,999") + 16)
        self.jump.valueChanged.connect(self._go_to)
        self.total, self._usual_title = plain_label(quiet=True), plain_label("For comparison", quiet=True)
        header = QHBoxLayout()
        header.setSpacing(8)
        for widget in (
            self.mode,
            self.regions,
            self.equal,
            plain_label("Rank", quiet=True),
            self.jump,
            self.total,
        ):
            header.addWidget(widget)
        header.insertStretch(3)
        header.setContentsMargins(8, 0, 8, 0)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setVerticalSpacing(4)
        layout.addLayout(header, 0, 0)
        layout.addWidget(self._usual_title, 0, 1)
        layout.addWidget(self.cards, 1, 0)
        layout.addWidget(self.usual, 1, 1)
        layout.addWidget(self.underlays, 1, 1)
        layout.setColumnStretch(0, 1)

    def show_tilings(self, tilings: SortedTilings | None, lam: float, document: Document) -> None:
        view = document.view
        source = (tilings, lam, view.regions, view.equal)
        if source != self._source:
            self._source, self._wanted = source, ()
            self.ranking = Ranking(tilings.only(view.regions, view.equal), lam) if tilings else None
            self._leaders = self.ranking.leaders() if self.ranking else []
            self._usual = self._usual_grids(self.ranking) if self.ranking else {}
        if view.tiling != self._wanted:
            self._wanted = view.tiling
            self.selected = self._chosen(view.tiling)
        scored = bool(tilings and tilings.scored)
        mode = "all" if view.gallery == "best" and tilings and not scored else view.gallery
        lists: dict[str, Sequence[Entry] | Ranking] = {
            "best": self._leaders,
            "all": self.ranking or [],
            "starred": self._starred(self.ranking, document.starred),
        }
        self.cards.show_entries(lists[mode], self.selected)
        usual = self._usual if mode == "best" else {}
        self.usual.setFixedWidth(len(usual) * CARD.width() + 16)
        self.usual.show_entries(list(usual.values()), self.selected, list(usual))
        self.usual.setVisible(bool(usual))
        self._usual_title.setVisible(bool(usual))
        self.mode.show_value(mode)
        self.mode.buttons["best"].setEnabled(scored)
        self.mode.buttons["starred"].setVisible(bool(document.starred) or mode == "starred")
        sizes = {*(tilings.rows if tilings else ()), *filter(None, [view.regions])}
        self.regions.show_value(
            view.regions, {None: "Any size"} | {k: regions_text(k) for k in sorted(sizes)}
        )
        self.equal.setChecked(view.equal)
        total = len(self.ranking or ())
        self.total.setText(f"of {total:,}")
        self.jump.setEnabled(total > 0)
        self.jump.blockSignals(True)
        if self.jump.maximum() != max(total, 1) or not self.jump.hasFocus():
            self.jump.setRange(1, max(total, 1))
            self.jump.setValue(self.selected.rank if self.selected else 1)
        self.jump.blockSignals(False)

    def _chosen(self, membership: tuple[int, ...] | None) -> Entry | None:
        """That tiling, or failing that the best, if there is a best."""
        if not self.ranking:
            return None
        fits = membership is not None and len(membership) == len(self.ranking.tilings.listing.mask)
        found = self.ranking.find(membership) if membership and fits else None
        return found or (self._leaders[0] if self.ranking.tilings.scored else None)

    @staticmethod
    def _usual_grids(ranking: Ranking) -> dict[str, Entry]:
        grids = {name: ranking.tilings.listing.mask.as_grid(*shape) for shape, name in USUAL_GRIDS.items()}
        found = [(name, entry) for name, grid in grids.items() if grid and (entry := ranking.find(grid))]
        return dict(found[:3])

    def _go_to(self, rank: int) -> None:
        if self.ranking:
            self.cards.setFocus()
            self._session.look(gallery="all", tiling=self.ranking[rank - 1].membership)

    def step(self, by: int) -> None:
        if count := self.cards.slots.count:
            number = 0 if self.cards.current is None else min(max(self.cards.current + by, 0), count - 1)
            self.cards.picked.emit(number)
