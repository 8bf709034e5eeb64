"""The bottom panel of the Tilings workspace: lists of tilings as cards, and the pages that explain them."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QCheckBox, QSpinBox, QStackedWidget, QWidget

from tileviz.engine.analysis.tilings.explain import USUAL_GRIDS
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.widgets.controls import Choice, Switch, plain_label
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.panels import Row, lay_out_bottom_panel
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.tilings import sizes
from tileviz.gui.workspaces.tilings.cards import CARD, CardText, TilingCards, card_text, regions_text
from tileviz.gui.workspaces.tilings.jobs import TilingJobs, entry_of
from tileviz.gui.workspaces.tilings.underlay import UnderlayCards
from tileviz.gui.workspaces.tilings.why import WhyPanel, words_legend
from tileviz.render.legend import Legend

_LISTS = {"best": "Best of each size", "distinct": "Distinct", "all": "All", "starred": "Starred"}
_PAGES = {"classes": "By class", "sizes": "By size", "why": "Why"}
_USUAL_SHOWN = 3
_NO_LEGEND = Legend("", [])


def _starred(ranking: Ranking, results: list[RankedMask], starred: tuple[Tiling, ...]) -> list[Entry]:
    return list(filter(None, (entry_of(ranking, results, tiling) for tiling in starred)))


def _usual(ranking: Ranking, results: list[RankedMask]) -> dict[str, Entry]:
    """Return, by name, the first few of the usual grids that are tilings of this mask."""
    mask = ranking.tilings.listing.mask
    grids = []
    for shape, name in USUAL_GRIDS.items():
        if membership := mask.as_grid(*shape):
            grids.append((name, Tiling(mask.name, membership)))
    entries = {name: entry_of(ranking, results, tiling) for name, tiling in grids[:_USUAL_SHOWN]}
    return {name: entry for name, entry in entries.items() if entry}


class Gallery(QWidget):
    """The gallery shows one list or page at a time, under a switch and the lists' filters."""

    def __init__(self, context: Context, jobs: TilingJobs) -> None:
        super().__init__()
        self._session = context.session
        self._jobs = jobs
        self._leaders = Memo(Ranking.leaders)
        self._starred = Memo(_starred)
        self._usual = Memo(_usual)
        self._make_pages(context)
        self.mode = Switch(_LISTS | _PAGES, gap_before="classes")
        self.mode.chosen.connect(lambda mode: self._session.look_in("tilings", gallery=mode))
        self.mode.buttons["distinct"].setToolTip(
            tooltip("The top of the ranking, with near-duplicates folded away.")
        )
        self.legend = LegendBar()
        self._make_filters()
        # Every page is as tall as every other, header and all, so that choosing one moves nothing.
        self.mode.setMinimumHeight(self._filters.sizeHint().height())
        self._stack.setMinimumHeight(CARD.height())
        lay_out_bottom_panel(self, [self.mode, self.legend, self._filters], self._stack)

    def _make_pages(self, context: Context) -> None:
        self.cards = TilingCards("Tilings", self._session)
        self.usual = TilingCards("Usual grids", self._session)
        self.by_class = TilingCards("Each class's best tiling", self._session, self._rank_for_class)
        self.underlays = UnderlayCards(self._session, CARD)
        self.underlays.setFixedWidth(2 * CARD.width() + 16)
        self.sizes = sizes.SizePlot(self._session)
        self.why = WhyPanel(context)
        self._pages: dict[str, QWidget] = {
            "list": Row(self.cards, self.usual, self.underlays),
            "classes": self.by_class,
            "sizes": self.sizes,
            "why": self.why,
        }
        self._stack = QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)

    def _make_filters(self) -> None:
        self.regions = Choice("Regions", "Show only tilings with this many regions.")
        self.regions.chosen.connect(lambda count: self._filter(regions=count))
        self.equal = QCheckBox("Equal")
        self.equal.setToolTip(tooltip("Show only tilings whose regions all have the same number of tiles."))
        self.equal.clicked.connect(lambda on: self._filter(equal=on))
        self.jump = QSpinBox()
        self.jump.setAccessibleName("Go to rank")
        self.jump.setToolTip(tooltip("Type a rank and press Enter."))
        self.jump.setKeyboardTracking(False)
        self.jump.setGroupSeparatorShown(True)
        self.jump.setSpecialValueText("–")
        self.jump.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.jump.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.jump.setFixedWidth(self.jump.fontMetrics().horizontalAdvance("9,999,999") + 16)
        self.jump.valueChanged.connect(self._go_to)
        self.total = plain_label(quiet=True)
        self._filters = Row(self.regions, self.equal, "  Rank", self.jump, self.total)

    def _filter(self, **filters: object) -> None:
        """List all the tilings that pass these filters, from the best of them."""
        self._session.look_in("tilings", gallery="all", selected=None, **filters)

    @property
    def starred(self) -> list[Entry]:
        if not self._jobs.ranking:
            return []
        return self._starred(self._jobs.ranking, self._jobs.results, self._session.document.starred)

    def show_document(self, document: Document) -> None:
        mode = document.view.tilings.gallery
        if self._jobs.obstacle and mode != "starred":
            mode = "all"  # Nothing else can be said of tilings that are not ranked.
        self._show_switch(mode, document)
        self._stack.setCurrentWidget(self._pages.get(mode, self._pages["list"]))
        view = document.view.tilings
        filtered = bool(view.regions or view.equal)
        self._filters.setVisible(mode == "all" or (filtered and mode in _LISTS))
        if mode == "classes":
            self._show_by_class(document)
        elif mode == "sizes":
            self._show_sizes()
        elif mode == "why":
            self._show_why(document)
        else:
            self._show_list(mode)
            self._show_filters(document)
            self.legend.show_legend(self._key() if self._filters.isHidden() else _NO_LEGEND)

    def _key(self) -> Legend:
        """Return a line that explains the cards, with the accuracy of the pyramid, which has no card."""
        result = self._jobs.result
        if result is None:
            return _NO_LEGEND
        title = "Bars: fitness, from the worst tiling to the best."
        if result.accuracies:
            title += f" Figures: accuracy. The pyramid's is {result.accuracies.pyramid}."
        return Legend(title, [])

    def _show_switch(self, mode: str, document: Document) -> None:
        self.mode.show_value(mode)
        for name, button in self.mode.buttons.items():
            button.setEnabled(name in ("all", "starred") or not self._jobs.obstacle)
        self.mode.buttons["starred"].setVisible(bool(document.starred) or mode == "starred")

    def _show_by_class(self, document: Document) -> None:
        found = self._jobs.by_class.value or []
        current = next((best.entry for best in found if best.name == document.tiling.target), None)
        greatest = max((best.gain for best in found), default=0) or 1
        texts = [
            CardText(best.name, "", max(best.gain / greatest, 0), regions_text(best.entry.regions))
            for best in found
        ]
        self.by_class.softness = self._jobs.softness
        self.by_class.show_entries([best.entry for best in found], current, texts)
        note = "Bars: how much each class gains from its own best tiling. Click one to rank for that class."
        self.legend.show_legend(Legend(note, []))

    def _show_sizes(self) -> None:
        jobs = self._jobs
        leading = jobs.result.leading if jobs.result else None
        self.sizes.show_gains(leading, jobs.usual.value, jobs.stability.value, jobs.selected)
        self.legend.show_legend(sizes.LEGEND)

    def _show_why(self, document: Document) -> None:
        region_words = self._jobs.region_words.value
        colour = document.colours.get(region_words.name, "grey") if region_words else ""
        self.why.show_region_words(region_words, colour, document)
        self.legend.show_legend(words_legend(region_words, colour) if region_words else _NO_LEGEND)

    def _entries(self, mode: str) -> list[Entry] | Ranking:
        ranking = self._jobs.ranking
        if not ranking:
            return []
        if mode == "best":
            return self._leaders(ranking)
        if mode == "starred":
            return self.starred
        if mode == "distinct":
            return self._jobs.distinct.value or []
        return ranking

    def _show_list(self, mode: str) -> None:
        jobs = self._jobs
        self.cards.result = self.usual.result = jobs.result
        self.cards.softness = self.usual.softness = jobs.softness
        self.cards.show_entries(self._entries(mode), jobs.selected)
        usual = self._usual(jobs.ranking, jobs.results) if jobs.ranking and mode == "best" else {}
        texts = [card_text(entry, jobs.result, name) for name, entry in usual.items()]
        self.usual.setFixedWidth(len(usual) * CARD.width() + 16)
        self.usual.show_entries(list(usual.values()), jobs.selected, texts)
        self.usual.setVisible(bool(usual))

    def _show_filters(self, document: Document) -> None:
        jobs = self._jobs
        view = document.view.tilings
        parts = [result.tilings for result in jobs.results] or jobs.listed.value or []
        counts = {count for part in parts for count in part.rows}
        if view.regions:
            counts.add(view.regions)
        titles = {count: regions_text(count) for count in sorted(counts)}
        self.regions.show_value(view.regions, {None: "Any size", **titles})
        self.equal.setChecked(view.equal)

        total = len(jobs.ranking or ())
        complete = all(part.listing.complete for part in parts)
        self.total.setText(f"of {total:,}" if complete else f"of {total:,} found")
        self.jump.setEnabled(total > 0)
        if self.jump.maximum() != total or not self.jump.hasFocus():
            with QSignalBlocker(self.jump):
                self.jump.setRange(0, total)
                self.jump.setValue(jobs.selected.rank if jobs.selected else 0)

    def _go_to(self, rank: int) -> None:
        if self._jobs.ranking and rank:
            self.cards.setFocus()
            self._session.look_in("tilings", gallery="all", selected=self._jobs.ranking[rank - 1].tiling)

    def _rank_for_class(self, number: int) -> None:
        """Rank for the class on this card, over its mean image. A second click goes back to all classes."""
        document = self._session.document
        name = (self._jobs.by_class.value or [])[number].name
        target = None if name == document.tiling.target else name
        view = replace(document.view, only_class=target).selecting(None)
        view = view.changed_in("tilings", underlay="mean" if target else "picture")
        tiling = replace(document.tiling, target=target)
        self._session.edit("Class", replace(document, tiling=tiling, view=view))

    def step(self, by: int) -> None:
        if self._stack.currentWidget() is self.by_class:
            self.by_class.step(by)
        else:
            if self._stack.currentWidget() is not self._pages["list"]:
                self._show_list("best")
            self.cards.step(by)
