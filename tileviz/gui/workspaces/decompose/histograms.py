"""The decomposition itself: the picture's word histogram, split among the classes and the residual."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PyQt6.QtGui import QColor

from tileviz.engine.analysis.heatmaps.files import RESIDUAL
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.render.legend import Legend

_GREY = "#8c93a0"


def _parts(heatmap: Heatmap, colours: Mapping[str, str]) -> list[tuple[str, str, np.ndarray]]:
    named = zip(
        (*heatmap.classes, RESIDUAL),
        (*map(colours.__getitem__, heatmap.classes), _GREY),
        heatmap.histograms,
        strict=True,
    )
    return [part for part in named if part[2].any()]


def histogram_legend(heatmap: Heatmap, colours: Mapping[str, str]) -> Legend:
    return Legend(
        "",
        [
            (f"{name} {counts.sum():,.0f}", [QColor(code)] * 2)
            for name, code, counts in _parts(heatmap, colours)
        ],
    )


class HistogramPlot(ThemedPlot):
    """Stacked counts. Words are in no order of their own, so they are grouped by who gets most of each."""

    def __init__(self) -> None:
        super().__init__("Histograms: words grouped by class, commonest first", left="Count")
        self.hideAxis("bottom")
        self._shown: object = None

    def show_heatmap(self, heatmap: Heatmap | None, colours: Mapping[str, str]) -> None:
        if (heatmap, colours) == self._shown:
            return
        self._shown = heatmap, colours
        self.clear()
        if not heatmap or not (parts := _parts(heatmap, colours)):
            return
        counts = np.array([part[2] for part in parts])
        order = np.lexsort((-counts.sum(axis=0), counts.argmax(axis=0)))
        tops = counts[:, order[counts.sum(axis=0)[order] > 0]].cumsum(axis=0)
        edges = np.arange(tops.shape[1] + 1)
        for (_, code, _), top in reversed(list(zip(parts, tops, strict=True))):
            self.addItem(pg.PlotCurveItem(edges, top, stepMode="center", fillLevel=0, brush=code, pen=None))
        # One word, that of flat patches, can dwarf all the others.
        self.setRange(
            xRange=(0, edges[-1]), yRange=(0, min(tops.max(), 1.5 * np.percentile(tops[-1], 99))), padding=0
        )
