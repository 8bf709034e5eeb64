"""The plot of gain against number of regions, over the band that chance gives."""

from collections.abc import Mapping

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
from tileviz.render.style import Role, colour, font

_BEST, _PYRAMID, _GRID, _CHANCE = "#2f7de1", "#d55e00", "#009e73", "#8c93a0"
_LARGEST = 24
LEGEND = Legend(
    "",
    [
        (name, [QColor(code)] * 2)
        for name, code in (
            ("Best, % stable", _BEST),
            ("Pyramid", _PYRAMID),
            ("Usual grids", _GRID),
            ("Chance", _CHANCE),
        )
    ],
)


class SizePlot(ThemedPlot):
    """A click on a point selects its tiling."""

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
        self._shown = ranked, usual, stability, selected
        self.clear()
        if not ranked:
            return
        leaders = sorted(
            (e for e in ranked.ranking().leaders() if e.regions <= _LARGEST), key=lambda entry: entry.regions
        )
        gains = [measure_gain(entry.regions, ranked.tilings.best(), ranked.shuffled) for entry in leaders]
        sizes = [gain.regions for gain in gains]
        if ranked.shuffled:
            middle, top = np.array([(gain.chance, gain.bound) for gain in gains]).T
            edges = (pg.PlotCurveItem(sizes, values) for values in (2 * middle - top, top))
            self.addItem(pg.FillBetweenItem(*edges, brush=faded(_CHANCE, 0.45)))
        self.addItem(
            pg.PlotCurveItem(
                sizes, [gain.gain for gain in gains], pen=pg.mkPen(_BEST, width=2), antialias=True
            )
        )
        spots = [
            (gain.regions, gain.gain, "o", _BEST, entry.tiling)
            for gain, entry in zip(gains, leaders, strict=True)
        ]
        for size, height, *_ in spots[1:-1]:
            if stability and size in stability:
                self._note(f"{stability[size]:.0%}", size, height, (0.5, 1.1), QColor(_BEST))
        for shape, height in (usual or {}).items():
            if shape != (1, 1):
                within = ranked.mask.as_grid(*shape)
                tiling = (
                    Tiling(ranked.mask.name, within)
                    if within
                    else parse_tiling("rectangle:{}x{}".format(*shape), None)
                )
                code = _PYRAMID if shape in PYRAMID else _GRID
                spots.insert(0, (shape[0] * shape[1], height, "d" if shape in PYRAMID else "s", code, tiling))
                self._note(
                    USUAL_GRIDS[shape],
                    shape[0] * shape[1],
                    height,
                    {(4, 4): (1, 0), (1, 3): (1.1, 0.7)}.get(shape, (-0.1, 0.2)),
                    QColor(code),
                )
        ring = pg.mkPen(colour(Role.Text), width=2)
        self.points = pg.ScatterPlotItem(
            [
                {
                    "pos": (x, y),
                    "symbol": symbol,
                    "brush": code,
                    "data": tiling,
                    "size": 11,
                    "pen": ring if selected and tiling == selected.tiling else None,
                }
                for x, y, symbol, code, tiling in spots
            ]
        )
        self.points.sigClicked.connect(
            lambda _, hit, event: self._session.attempt("Select a tiling", select_tiling, hit[0].data())
        )
        self.addItem(self.points)
        heights = [spot[1] for spot in spots]
        reach = np.ptp(heights) or 1
        self.getAxis("bottom").setTickSpacing(1, 1)
        self.setRange(
            xRange=(0.6, max(spot[0] for spot in spots) + 0.4),
            yRange=(min(heights) - 0.1 * reach, max(heights) + 0.28 * reach),
            padding=0,
        )

    def _note(self, text: str, x: float, y: float, anchor: tuple[float, float], ink: QColor) -> None:
        note = pg.TextItem(text, ink, anchor=anchor)
        note.setFont(font(10))
        note.setPos(x, y)
        self.addItem(note)
