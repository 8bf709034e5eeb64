"""The plot of gain against number of regions, over the band that chance gives."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PyQt6.QtGui import QColor

from tileviz.engine.analysis.tilings.explain import PYRAMID, USUAL_GRIDS
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.project.edits import select_tiling
from tileviz.engine.tiling.chance import measure_gain
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.render.legend import Legend
from tileviz.render.shapes import faded
from tileviz.render.style import font

_BEST = "#2f7de1"
_PYRAMID = "#d55e00"
_GRID = "#009e73"
_CHANCE = "#8c93a0"
#: The selection shows in both themes, and in a figure on white.
_RING = "#ff5fd2"
_MOST_REGIONS = 24
_KEY = {"Best, % stable": _BEST, "Pyramid": _PYRAMID, "Usual grids": _GRID, "Chance": _CHANCE}
LEGEND = Legend("", [(name, [QColor(code), QColor(code)]) for name, code in _KEY.items()])
#: Where a note's text lies from its point. These two grids' names would otherwise hit something.
_ABOVE = (0.5, 1.1)
_BESIDE = (-0.1, 0.2)
_GRID_ANCHORS = {(4, 4): (1, 0), (1, 3): (1.1, 0.7)}


class _Spot(NamedTuple):
    """A spot is a tiling's point in the plot, with its symbol as pyqtgraph names it."""

    regions: int
    gain: float
    symbol: str
    colour: str
    tiling: Tiling


class SizePlot(ThemedPlot):
    """This plot shows the best tiling of each size beside the usual grids. A click selects a tiling."""

    def __init__(self, session: Session) -> None:
        super().__init__("Gain over the undivided frame by number of regions", left="Gain", bottom="Regions")
        self._session = session
        self._shown: object = None

    def show_gains(
        self,
        ranked: RankedMask | None,
        usual: Mapping[tuple[int, int], float] | None,
        stability: Mapping[int, float] | None,
        selected: Entry | None,
    ) -> None:
        if (ranked, usual, stability, selected) == self._shown:
            return
        self._shown = (ranked, usual, stability, selected)
        self.clear()
        if not ranked:
            return
        best = self._draw_best(ranked, stability or {})
        grids = self._name_grids(ranked, usual or {})
        spots = [*reversed(grids), *best]
        self._draw_spots(spots, selected.tiling if selected else None)
        self._fit(spots)

    def _draw_best(self, ranked: RankedMask, stability: Mapping[int, float]) -> list[_Spot]:
        """Draw the band of chance and the line through the best of each size, and return their spots."""
        leaders = [entry for entry in ranked.ranking().leaders() if entry.regions <= _MOST_REGIONS]
        leaders.sort(key=lambda entry: entry.regions)
        best = ranked.tilings.best()
        gains = [measure_gain(entry.regions, best, ranked.shuffled, ranked.relabelled) for entry in leaders]
        sizes = [gain.regions for gain in gains]
        if ranked.shuffled:
            top = np.array([gain.bound for gain in gains])
            edges = (pg.PlotCurveItem(sizes, np.zeros(len(sizes))), pg.PlotCurveItem(sizes, top))
            self.addItem(pg.FillBetweenItem(*edges, brush=faded(_CHANCE, 0.3)))
        heights = [gain.gain for gain in gains]
        self.addItem(pg.PlotCurveItem(sizes, heights, pen=pg.mkPen(_BEST, width=2), antialias=True))
        for gain in gains[1:-1]:  # The smallest and the largest size have only one tiling each.
            if gain.regions in stability:
                self._note(f"{stability[gain.regions]:.0%}", gain.regions, gain.gain, _ABOVE, QColor(_BEST))
        return [
            _Spot(gain.regions, gain.gain, "o", _BEST, entry.tiling)
            for gain, entry in zip(gains, leaders, strict=True)
        ]

    def _name_grids(self, ranked: RankedMask, usual: Mapping[tuple[int, int], float]) -> list[_Spot]:
        """Write each usual grid's name beside its place, and return their spots."""
        spots = []
        for shape, gain in usual.items():
            regions = math.prod(shape)
            if regions == 1:
                continue
            if membership := ranked.mask.as_grid(*shape):
                tiling = Tiling(ranked.mask.name, membership)
            else:
                tiling = parse_tiling("rectangle:{}x{}".format(*shape), None)
            symbol, code = ("d", _PYRAMID) if shape in PYRAMID else ("s", _GRID)
            spots.append(_Spot(regions, gain, symbol, code, tiling))
            self._note(USUAL_GRIDS[shape], regions, gain, _GRID_ANCHORS.get(shape, _BESIDE), QColor(code))
        return spots

    def _draw_spots(self, spots: Sequence[_Spot], selected: Tiling | None) -> None:
        ring = pg.mkPen(_RING, width=2)
        self.points = pg.ScatterPlotItem(
            [
                {
                    "pos": (spot.regions, spot.gain),
                    "symbol": spot.symbol,
                    "brush": spot.colour,
                    "data": spot.tiling,
                    "size": 11,
                    "pen": ring if spot.tiling == selected else None,
                }
                for spot in spots
            ]
        )
        self.points.sigClicked.connect(self._clicked)
        self.addItem(self.points)

    def _clicked(self, _item: object, hit: Sequence[pg.SpotItem], _event: object) -> None:
        self._session.attempt("Select a tiling", select_tiling, hit[0].data())

    def _fit(self, spots: Sequence[_Spot]) -> None:
        """Show all the spots, with room above them for their notes, and below for the lowest one's dot."""
        heights = [spot.gain for spot in spots]
        spread = np.ptp(heights) or 1
        self.getAxis("bottom").setTickSpacing(1, 1)
        self.setRange(
            xRange=(0.6, max(spot.regions for spot in spots) + 0.4),
            yRange=(min(heights) - 0.07 * spread, max(heights) + 0.28 * spread),
            padding=0,
        )

    def _note(self, text: str, x: float, y: float, anchor: tuple[float, float], ink: QColor) -> None:
        note = pg.TextItem(text, ink, anchor=anchor)
        note.setFont(font(10))
        note.setPos(x, y)
        self.addItem(note)
