"""The shelf of the Tilings workspace: lists of tilings as cards, and the pages that explain them."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QCheckBox, QSpinBox, QStackedWidget, QWidget

from tileviz.engine.analysis.tilings.explain import USUAL_GRIDS
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice, Switch, plain_label
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.panels import Row, lay_out_shelf
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.tilings import sizes
from tileviz.gui.workspaces.tilings.cards import CARD, TilingCards, fitness_text, rank_text, regions_text
from tileviz.gui.workspaces.tilings.jobs import TilingJobs, entry_of
from tileviz.gui.workspaces.tilings.underlay import UnderlayCards
from tileviz.gui.workspaces.tilings.why import WhyPanel, story_legend
from tileviz.render.legend import Legend

_LISTS = {"best": "Best of each size", "distinct": "Distinct", "all": "All", "starred": "Starred"}
_PAGES = {"classes": "By class", "sizes": "By size", "why": "Why"}
_TALL = {"sizes": 210, "why": 140}


def _starred(ranking: Ranking, results: list[RankedMask], starred: tuple[Tiling, ...]) -> list[Entry]:
    return list(filter(None, (entry_of(ranking, results, tiling) for tiling in starred)))


def _usual(ranking: Ranking, results: list[RankedMask]) -> dict[str, Entry]:
    """The first three of the usual grids that are tilings of this mask."""
    mask = ranking.tilings.listing.mask
    grids = [(name, kappa) for shape, name in USUAL_GRIDS.items() if (kappa := mask.as_grid(*shape))][:3]
    return {
        name: entry
        for name, kappa in grids
        if (entry := entry_of(ranking, results, Tiling(mask.name, kappa)))
    }


class Gallery(QWidget):
    def __init__(self, session: Session, jobs: TilingJobs) -> None:
        super().__init__()
        self._session, self._jobs = session, jobs
        self._leaders, self._starred, self._usual = Memo(Ranking.leaders), Memo(_starred), Memo(_usual)
        self.cards, self.usual = TilingCards("Tilings", session), TilingCards("Usual grids", session)
        self.by_class = TilingCards("Each class's best tiling", session, self._rank_for_class)
        self.underlays = UnderlayCards(session, CARD)
        self.underlays.setFixedWidth(2 * CARD.width() + 16)
        self.sizes, self.why, self.legend = sizes.SizePlot(session), WhyPanel(), LegendBar()
        self._pages: dict[str, QWidget] = {
            "list": Row(self.cards, self.usual, self.underlays),
            "classes": self.by_class,
            "sizes": self.sizes,
            "why": self.why,
        }
        self._stack = QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)

        self.mode = Switch(_LISTS | _PAGES, gap_before="classes")
        self.mode.chosen.connect(lambda mode: session.look_in("tilings", gallery=mode))
        self.mode.buttons["distinct"].setToolTip(
            tooltip("The top of the ranking, with near-duplicates folded away.")
        )
        self.regions = Choice("Regions", "Show only tilings with this many regions.")
        self.regions.chosen.connect(
            lambda count: session.look_in("tilings", regions=count, gallery="all", selected=None)
        )
        self.equal = QCheckBox("Equal")
        self.equal.setToolTip(tooltip("Show only tilings whose regions all have the same number of tiles."))
        self.equal.clicked.connect(
            lambda on: session.look_in("tilings", equal=on, gallery="all", selected=None)
        )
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
        lay_out_shelf(self, [self.mode, self.legend, self._filters], self._stack)

    @property
    def starred(self) -> list[Entry]:
        jobs = self._jobs
        return (
            self._starred(jobs.ranking, jobs.results, self._session.document.starred) if jobs.ranking else []
        )

    def show_document(self, document: Document) -> None:
        jobs, mode = self._jobs, document.view.tilings.gallery
        mode = "all" if jobs.obstacle and mode != "starred" else mode
        self.mode.show_value(mode)
        for name, button in self.mode.buttons.items():
            button.setEnabled(name in ("all", "starred") or not jobs.obstacle)
        self.mode.buttons["starred"].setVisible(bool(document.starred) or mode == "starred")
        self._stack.setCurrentWidget(self._pages.get(mode, self._pages["list"]))
        self._stack.setMinimumHeight(_TALL.get(mode, CARD.height()))
        self._filters.setVisible(mode in _LISTS)
        legend = Legend("", [])
        if mode in _LISTS:
            self._show_list(mode)
            self._show_filters(document)
        elif mode == "classes":
            found = jobs.by_class.value or []
            current = next((best.entry for best in found if best.name == document.tiling.target), None)
            texts = [(best.name, regions_text(best.entry.regions), f"{best.gain:+.3f}") for best in found]
            self.by_class.show_entries([best.entry for best in found], current, texts)
            legend = Legend(
                "Each class's best tiling against the rest, and its gain. Click one to rank for that class.",
                [],
            )
        elif mode == "sizes":
            self.sizes.show_gains(
                jobs.result.leading if jobs.result else None,
                jobs.usual.value,
                jobs.stability.value,
                jobs.selected,
            )
            legend = sizes.LEGEND
        else:
            story = jobs.story.value
            code = document.colours.get(story.name, "grey") if story else ""
            self.why.show_story(story, code)
            legend = story_legend(story, code) if story else legend
        self.legend.show_legend(legend)

    def _show_list(self, mode: str) -> None:
        jobs, ranking = self._jobs, self._jobs.ranking
        entries: list[Entry] | Ranking = []
        if ranking and mode == "best":
            entries = self._leaders(ranking)
        elif ranking:
            entries = (
                ranking if mode == "all" else self.starred if mode == "starred" else jobs.distinct.value or []
            )
        self.cards.show_entries(entries, jobs.selected)
        usual = self._usual(ranking, jobs.results) if ranking and mode == "best" else {}
        texts = [(name, rank_text(entry), fitness_text(entry)) for name, entry in usual.items()]
        self.usual.setFixedWidth(len(usual) * CARD.width() + 16)
        self.usual.show_entries(list(usual.values()), jobs.selected, texts)
        self.usual.setVisible(bool(usual))

    def _show_filters(self, document: Document) -> None:
        jobs, view = self._jobs, document.view
        parts = [result.tilings for result in jobs.results] or jobs.listed.value or []
        counts = {k for part in parts for k in part.rows}.union(filter(None, [view.tilings.regions]))
        self.regions.show_value(
            view.tilings.regions, {None: "Any size"} | {k: regions_text(k) for k in sorted(counts)}
        )
        self.equal.setChecked(view.tilings.equal)
        total = len(jobs.ranking or ())
        self.total.setText(f"of {total:,}" + " found" * any(not part.listing.complete for part in parts))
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
        """A second click goes back to all classes."""
        document, name = self._session.document, (self._jobs.by_class.value or [])[number].name
        target = None if name == document.tiling.target else name
        view = replace(
            document.view.selecting(None).changed_in("tilings", underlay="mean" if target else "picture"),
            only_class=target,
        )
        self._session.edit(
            "Class", replace(document, tiling=replace(document.tiling, target=target), view=view)
        )

    def step(self, by: int) -> None:
        if self._stack.currentWidget() is self.by_class:
            self.by_class.step(by)
        else:
            if self._stack.currentWidget() is not self._pages["list"]:
                self._show_list("best")
            self.cards.step(by)
