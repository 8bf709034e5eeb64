"""The shelf of the Decompose workspace: classes, methods or histograms."""

from collections.abc import Mapping
from dataclasses import replace

from PyQt6.QtWidgets import QStackedWidget, QWidget

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Switch
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.panels import lay_out_shelf
from tileviz.gui.workspaces.decompose.cards import HeatmapCards, class_cards, method_cards
from tileviz.gui.workspaces.decompose.histograms import HistogramPlot, histogram_legend
from tileviz.render.heatmap import SCORE_LEGEND
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture


class Shelf(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.classes, self.methods = HeatmapCards("One heatmap a class", 256), HeatmapCards("Methods", 127)
        self.histograms = HistogramPlot()
        self.methods.picked.connect(self._use_method)
        self.mode = Switch({"classes": "Classes", "methods": "Methods", "histograms": "Histograms"})
        self.mode.chosen.connect(lambda mode: session.look_in("decompose", shelf=mode))
        self.legend = LegendBar()
        self._pages = QStackedWidget()
        for page in (self.classes, self.methods, self.histograms):
            self._pages.addWidget(page)
        lay_out_shelf(self, [self.mode, self.legend], self._pages)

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
        mode, style = (
            document.view.decompose.shelf,
            (picture, document.colours, document.view.decompose.shade),
        )
        # The drawn sample is too easy for its IoU to mean anything.
        sample = replace(document.sample, boxes=()) if document.dataset.drawn else document.sample
        self.mode.show_value(mode)
        self._pages.setCurrentWidget(getattr(self, mode))
        if mode == "classes":
            self.classes.show_heatmaps(class_cards(heatmap, sample) if heatmap else [], *style)
            self.legend.show_legend(SCORE_LEGEND)
        elif mode == "methods":
            current = next(
                (n for n, each in enumerate(compared.values()) if each.settings == document.heatmap), None
            )
            self.methods.show_heatmaps(method_cards(compared, sample), *style, current)
            note = "A percentage is the coverage" + ", and a number the IoU" * bool(sample.boxes)
            self.legend.show_legend(Legend(f"{note}. Click a method to use it.", []))
        else:
            self.histograms.show_heatmap(heatmap, document.colours)
            self.legend.show_legend(
                histogram_legend(heatmap, document.colours) if heatmap else Legend("", [])
            )
