"""A pyqtgraph plot that matches the theme and does not pan or zoom."""

import pyqtgraph as pg
from PyQt6.QtCore import QEvent

from tileviz.render.style import Role, colour, font


class ThemedPlot(pg.PlotWidget):
    """A plot that follows the theme. `labels` name its axes by side, such as `left`."""

    def __init__(self, name: str, **labels: str) -> None:
        super().__init__(enableMenu=False, labels=labels)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self._restyle()

    def _restyle(self) -> None:
        self.setBackground(colour(Role.Base))
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(colour(Role.Mid))
            axis.setTextPen(colour(Role.PlaceholderText))
            axis.setTickFont(font(11))
            axis.label.setFont(font(11))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        built = vars(self).get("plotItem") is not None  # Qt sends events before `__init__` is through.
        if built and event.type() == QEvent.Type.PaletteChange:
            self._restyle()
