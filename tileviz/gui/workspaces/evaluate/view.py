"""The chart beside the canvas."""

from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QFrame, QScrollArea, QToolTip, QWidget

from tileviz.engine.studies.charts import Chart
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.charts import ChartPainter, Spot, least_height
from tileviz.render.style import Role, colour, font


class ChartView(QWidget):
    #: The target of the spot that was clicked.
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Chart")
        self.chart: Chart | None = None
        self.spots: list[Spot] = []
        self._selected: object = None
        self._note = ""
        self.frame = QScrollArea()
        self.frame.setWidget(self)
        self.frame.setWidgetResizable(True)
        self.frame.setFrameShape(QFrame.Shape.NoFrame)

    def show_chart(self, chart: Chart | None, selected: object, note: str) -> None:
        """`note` is shown while there is no chart."""
        self.chart, self._selected, self._note = chart, selected, note
        self.setMinimumHeight(least_height(chart) if chart else 0)
        self.setAccessibleDescription(chart.caption if chart else note)
        self.update()

    def step(self, by: int) -> None:
        if targets := [spot.target for spot in self.spots]:
            self.picked.emit(
                targets[
                    (targets.index(self._selected) + by) % len(targets) if self._selected in targets else 0
                ]
            )

    def _spot(self, point: QPointF) -> Spot | None:
        near = (spot for spot in self.spots if spot.rect.contains(point))
        return min(near, key=lambda spot: (spot.rect.center() - point).manhattanLength(), default=None)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and (spot := self._spot(event.position())):
            self.picked.emit(spot.target)

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent) and (spot := self._spot(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(spot.tip), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(Role.Base))
            room, self.spots = QRectF(self.rect()).adjusted(12, 4, -12, -2), []
            if self.chart:
                self.spots = ChartPainter(painter, colour(Role.Text), self._selected).paint(self.chart, room)
            else:
                painter.setFont(font(14))
                painter.setPen(colour(Role.PlaceholderText))
                painter.drawText(
                    room.adjusted(30, 0, -30, 0),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self._note,
                )
