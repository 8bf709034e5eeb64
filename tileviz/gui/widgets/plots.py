"""A pyqtgraph plot that matches the theme and does not pan or zoom."""

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QRectF
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QApplication

from tileviz.render.style import Role, colour, font, on_paper


class ThemedPlot(pg.PlotWidget):
    """A plot that follows the theme. `labels` name its axes by side, such as `left`."""

    def __init__(self, name: str, **labels: str) -> None:
        super().__init__(enableMenu=False, labels=labels)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        for side in ("left", "bottom"):  # Only once: called on an axis with a range, it rescales that.
            self.getAxis(side).enableAutoSIPrefix(False)
        self._restyle()

    def _restyle(self) -> None:
        self.setBackground(colour(Role.Base))
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colour(Role.Mid))
            axis.setTextPen(colour(Role.PlaceholderText))
            axis.setTickFont(font(11))
            axis.label.setFont(font(11))

    def paint_figure(self, area: QRectF, painter: QPainter) -> None:
        """Paint the plot for a figure on white, laid out anew for an area that starts at the origin."""
        plot = self.getPlotItem()
        on_screen = plot.geometry()
        marks = [item for item in plot.items if isinstance(item, pg.ScatterPlotItem)]
        self._lay_out(area)
        with on_paper():
            self._restyle()
            for item in marks:
                item.setExportMode(True, {"antialias": True})  # As shapes, where the screen has small images.
            self.scene().render(painter, area, area)
        for item in marks:
            item.setExportMode(False)
        self._lay_out(on_screen)
        self._restyle()

    def _lay_out(self, area: QRectF) -> None:
        self.getPlotItem().setGeometry(area)
        QApplication.sendPostedEvents(self.getPlotItem(), QEvent.Type.LayoutRequest)
        self.scene().prepareForPaint()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        built = vars(self).get("plotItem") is not None  # Qt sends events before `__init__` is through.
        if built and event.type() == QEvent.Type.PaletteChange:
            self._restyle()
