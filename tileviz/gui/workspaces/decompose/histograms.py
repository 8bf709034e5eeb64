"""The decomposition itself: the picture's word histogram, split among the classes and the residual."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PyQt6.QtGui import QColor

from tileviz.engine.analysis.heatmaps.export.arrays import RESIDUAL
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.render.legend import Legend

_GREY = "#8c93a0"


class _Part(NamedTuple):
    """A part is one class's share of the histogram, or the residual."""

    name: str
    colour: str
    counts: np.ndarray


def _parts(heatmap: Heatmap, colours: Mapping[str, str]) -> list[_Part]:
    """Return the parts that hold any words."""
    names = [*heatmap.classes, RESIDUAL]
    codes = [*(colours[name] for name in heatmap.classes), _GREY]
    parts = [_Part(*fields) for fields in zip(names, codes, heatmap.histograms, strict=True)]
    return [part for part in parts if part.counts.any()]


def histogram_legend(heatmap: Heatmap, colours: Mapping[str, str]) -> Legend:
    entries = []
    for part in _parts(heatmap, colours):
        colour = QColor(part.colour)
        entries.append((f"{part.name} {part.counts.sum():,.0f}", [colour, colour]))
    return Legend("", entries)


def _stacked(parts: list[_Part]) -> np.ndarray:
    """Return each part's upper edge, as (parts, words that occur).

    Words have no order of their own, so they are grouped by the part that gets most of each.
    """
    counts = np.array([part.counts for part in parts])
    totals = counts.sum(axis=0)
    main_part = counts.argmax(axis=0)
    order = np.lexsort((-totals, main_part))
    occurring = order[totals[order] > 0]
    return counts[:, occurring].cumsum(axis=0)


class HistogramPlot(ThemedPlot):
    """This plot stacks each word's count by the classes that take it."""

    def __init__(self) -> None:
        super().__init__("Histograms: words grouped by class, commonest first", left="Count")
        self.hideAxis("bottom")
        self._shown: object = None

    def show_heatmap(self, heatmap: Heatmap | None, colours: Mapping[str, str]) -> None:
        if (heatmap, colours) == self._shown:
            return
        self._shown = (heatmap, colours)
        self.clear()
        parts = _parts(heatmap, colours) if heatmap else []
        if not parts:
            return
        tops = _stacked(parts)
        totals = tops[-1]
        edges = np.arange(len(totals) + 1)
        for part, top in zip(reversed(parts), reversed(tops), strict=True):
            self.addItem(
                pg.PlotCurveItem(edges, top, stepMode="center", fillLevel=0, brush=part.colour, pen=None)
            )
        # One word, that of flat patches, can dwarf all the others.
        ceiling = min(totals.max(), 1.5 * np.percentile(totals, 99))
        self.setRange(xRange=(0, len(totals)), yRange=(0, ceiling), padding=0)
