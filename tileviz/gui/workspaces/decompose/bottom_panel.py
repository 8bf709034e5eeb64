"""The bottom panel of the Decompose workspace: classes, the table, methods or histograms."""

from collections.abc import Mapping
from dataclasses import replace

from PyQt6.QtWidgets import QStackedWidget, QWidget

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.project.document import Document
from tileviz.gui.widgets.controls import Switch
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.panels import lay_out_bottom_panel
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose.cards import HeatmapCards, class_cards, method_cards
from tileviz.gui.workspaces.decompose.histograms import HistogramPlot, histogram_legend
from tileviz.gui.workspaces.decompose.table import TablePage
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture


class BottomPanel(QWidget):
    """The bottom panel shows one of four pages, under a switch and a legend."""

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
        self.mode = Switch(
            {"classes": "Classes", "table": "Table", "methods": "Methods", "histograms": "Histograms"}
        )
        self.mode.chosen.connect(lambda mode: session.look_in("decompose", bottom_panel=mode))
        self.legend = LegendBar()
        self._pages = QStackedWidget()
        for page in (self.classes, self.table.view, self.methods, self.histograms):
            self._pages.addWidget(page)
        lay_out_bottom_panel(self, [self.mode, self.legend, self.table.bar], self._pages)
        if layout := self.layout():
            layout.addWidget(self.table.note)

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
        self.table.bar.setVisible(page == "table")
        warning = self.table.warning if page == "table" else ""
        self.table.note.setText(warning)
        self.table.note.setVisible(bool(warning))
        problems = self.table.problems_text if page == "table" else ""
        self.legend.setToolTip(problems and tooltip(problems))
        if page == "classes":
            self._show_classes(document, picture, heatmap)
        elif page == "table":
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
        self._pages.setCurrentWidget(self.table.view)
        self.table.show_document(document)
        self.legend.show_legend(Legend(self.table.status(document), []))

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
        heatmap = heatmap if heatmap and heatmap.decomposition else None
        self._pages.setCurrentWidget(self.histograms)
        self.histograms.show_heatmap(heatmap, document.colours)
        self.legend.show_legend(histogram_legend(heatmap, document.colours) if heatmap else Legend("", []))
