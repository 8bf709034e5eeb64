"""The bottom panel of the Decompose workspace: classes, measures, methods or histograms."""

from collections.abc import Mapping
from dataclasses import replace

from PyQt6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.project.document import Document
from tileviz.gui.widgets.controls import Switch
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.panels import lay_out_bottom_panel
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose.cards import HeatmapCards, class_cards, method_cards
from tileviz.gui.workspaces.decompose.histograms import HistogramPlot, histogram_legend
from tileviz.gui.workspaces.decompose.measuring import MEASURE_PAGES
from tileviz.gui.workspaces.decompose.table import TablePage
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture

_PAGES = ("classes", "table", "objects", "groups", "methods", "histograms")
_PROBLEMS_LISTED = 10
#: The plot or a tall table is this wide, where the canvas is 4.
_BESIDE_STRETCH = 5


class BottomPanel(QWidget):
    """The bottom panel shows one of its pages, under a switch and a legend.

    The plot of groups goes `beside` the canvas, as the table does while it is tall.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        session = workspace.context.session
        self._session = session
        self.classes = HeatmapCards("One heatmap a class")
        self.classes.picked.connect(
            lambda number: session.look_in("decompose", shown=self.classes.cards[number].name)
        )
        self.methods = HeatmapCards("Methods")
        self.methods.picked.connect(self._use_method)
        self.histograms = HistogramPlot()
        self.table = TablePage(workspace)
        self.mode = Switch({page: page.capitalize() for page in _PAGES})
        self.mode.chosen.connect(self._turn_to)
        self.legend = LegendBar()
        self._pages = QStackedWidget()
        for page in (self.classes, self.table.view, self.methods, self.histograms):
            self._pages.addWidget(page)
        self.beside = QStackedWidget()
        self.beside.addWidget(self.table.groups.plot)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        policy.setHorizontalStretch(_BESIDE_STRETCH)
        self.beside.setSizePolicy(policy)
        lay_out_bottom_panel(self, [self.mode, self.legend, self.table.bar], self._pages)
        if layout := self.layout():
            layout.addWidget(self.table.note)

    def _turn_to(self, page: str) -> None:
        """Show a page. Objects are seen only in the view of outlines."""
        display = "outlines" if page == "objects" else self._session.document.view.decompose.display
        self._session.look_in("decompose", bottom_panel=page, display=display)

    @property
    def header_height(self) -> int:
        """The height of all but the page."""
        note = self.table.note
        tallest = max(self.mode.sizeHint().height(), self.table.bar.sizeHint().height())
        return tallest + 8 + (0 if note.isHidden() else note.heightForWidth(self.width()))

    def _use_method(self, number: int) -> None:
        settings = self.methods.cards[number].heatmap.settings
        self._session.adjust("Method", "heatmap", method=settings.method, coverage=settings.coverage)

    def show_results(
        self,
        document: Document,
        picture: Picture | None,
        heatmap: Heatmap | None,
        compared: Mapping[str, Heatmap],
    ) -> None:
        page = document.view.decompose.bottom_panel
        self.mode.show_value(page)
        self.table.bar.setVisible(page in MEASURE_PAGES)
        self._pages.setVisible(not self.table.is_tall)
        measuring = self.table.measuring
        warning = measuring.warning if page in MEASURE_PAGES else ""
        self.table.note.setText(warning)
        self.table.note.setVisible(bool(warning))
        self.legend.setToolTip("")
        if page == "classes":
            self._show_classes(document, picture, heatmap)
        elif page in MEASURE_PAGES:
            self._show_table(document)
        elif page == "methods":
            self._show_methods(document, picture, compared)
        else:
            self._show_histograms(document, heatmap)

    def _show_classes(self, document: Document, picture: Picture | None, heatmap: Heatmap | None) -> None:
        shown = document.view.decompose.shown
        cards = class_cards(heatmap, shown, with_iou=not document.dataset.drawn) if heatmap else []
        names = [card.name for card in cards]
        current = names.index(shown) if shown in names else 0 if cards else None
        self._pages.setCurrentWidget(self.classes)
        self.classes.show_heatmaps(cards, picture, document.colours, current)
        self.legend.show_legend(Legend("Click a card to show its class." if cards else "", []))

    def _show_table(self, document: Document) -> None:
        table = self.table
        home = self.beside if table.is_tall else self._pages
        if home.indexOf(table.view) < 0:
            home.addWidget(table.view)
        self.beside.setCurrentWidget(table.groups.plot)
        home.setCurrentWidget(table.view)
        status = table.show_document(document)
        self.legend.show_legend(Legend(status, []))
        problems = [f"{path}: {cause}" for path, cause in table.measuring.problems[:_PROBLEMS_LISTED]]
        self.legend.setToolTip(tooltip("\n".join([status, *problems])) if status else "")

    def _show_methods(
        self, document: Document, picture: Picture | None, compared: Mapping[str, Heatmap]
    ) -> None:
        on_cells = replace(document.heatmap, outline=False)
        settings = [heatmap.settings for heatmap in compared.values()]
        in_use = settings.index(on_cells) if on_cells in settings else None
        cards = method_cards(compared, with_iou=not document.dataset.drawn)
        self._pages.setCurrentWidget(self.methods)
        self.methods.show_heatmaps(cards, picture, document.colours, in_use)
        note = "A percentage is the coverage"
        if any(card.note for card in cards):
            note += ", and a number the IoU"
        self.legend.show_legend(Legend(f"{note}. Click a method to use it.", []))

    def _show_histograms(self, document: Document, heatmap: Heatmap | None) -> None:
        is_wordless = heatmap is not None and not len(heatmap.model.store.vocabulary)
        heatmap = heatmap if heatmap and heatmap.decomposition and not is_wordless else None
        blank = Legend("This model judges pixels, and has no words to count." if is_wordless else "", [])
        self._pages.setCurrentWidget(self.histograms)
        self.histograms.show_heatmap(heatmap, document.colours)
        self.legend.show_legend(histogram_legend(heatmap, document.colours) if heatmap else blank)
