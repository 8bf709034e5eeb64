"""A widget that shows a legend."""

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from tileviz.render.legend import Legend
from tileviz.render.style import Role, colour

HEIGHT = 18


class LegendBar(QWidget):
    """A line that shows a legend, and is hidden while there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.legend: Legend | None = None
        self.setFixedHeight(HEIGHT)

    def show_legend(self, legend: Legend | None) -> None:
        self.legend = legend
        self.setVisible(legend is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.legend:
            with QPainter(self) as painter:
                self.legend.paint(painter, QRectF(self.rect()), colour(Role.PlaceholderText))
