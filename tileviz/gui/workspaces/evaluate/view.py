"""The chart beside the canvas."""

from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QFrame, QScrollArea, QToolTip, QWidget

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.studies.charts import Chart, Curves, Table, Target, targets_of
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.chart_image import ChartImage, Look, Spot, chart_image, least_height
from tileviz.render.picture import to_image
from tileviz.render.shapes import faded, pen
from tileviz.render.style import Role, colour, font

_CELL_OUTLINE = "#d55e00"
_NOTE_MARGIN = 42
#: In a narrower pane, the chart scrolls sideways.
_LEAST_WIDTH = 300
#: What changes the look that the chart must be drawn with.
_RESTYLING = (QEvent.Type.Resize, QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange)


class ChartView(QWidget):
    """Shows a chart, which is drawn in the background. The last image stays until the next is ready.

    The selection is painted over the image, so it follows a click at once.
    """

    #: The target of the spot that was clicked.
    picked = Signal(object)

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.chart: Chart | GroupComparison | None = None
        self._selected: Target | None = None
        self._note = ""
        self._drawn: ChartImage | None = None
        self._image = QImage()
        self._drawing: Job[ChartImage] = Job(runner, urgent=True)
        self._drawing.changed.connect(self._receive)
        self.setAccessibleName("Chart")
        self.frame = QScrollArea()
        self.frame.setWidget(self)
        self.frame.setWidgetResizable(True)
        self.frame.setFrameShape(QFrame.Shape.NoFrame)

    @property
    def spots(self) -> list[Spot]:
        """The places in the image that can be clicked, less any that only an earlier chart had."""
        if self.chart is None or self._drawn is None:
            return []
        if isinstance(self.chart, GroupComparison):
            return self._drawn.spots
        targets = set(targets_of(self.chart))
        return [spot for spot in self._drawn.spots if spot.target in targets]

    def show_chart(self, chart: Chart | GroupComparison | None, selected: Target | None, note: str) -> None:
        """Show a chart with one of its parts marked, or else the note."""
        self.chart = chart
        self._selected = selected
        self._note = note
        if chart is None:
            self._drawing.clear()
            self._drawn = None
            self.setMinimumSize(0, 0)
            self.setAccessibleDescription(note)
        else:
            self.setMinimumSize(_LEAST_WIDTH, least_height(chart))
            self.setAccessibleDescription(chart.caption)
            self._request_image()
        self.update()

    def step(self, by: int) -> None:
        """Pick a neighbour of the selected part, or else the first."""
        targets = targets_of(self.chart) if isinstance(self.chart, Chart) else []
        if self._selected in targets:
            self.picked.emit(targets[(targets.index(self._selected) + by) % len(targets)])
        elif targets:
            self.picked.emit(targets[0])

    def _request_image(self) -> None:
        """Ask for the chart as it should look now. A drawing under way is let finish, so one always shows."""
        if self.chart is None or self._drawing.running:
            return
        ink = colour(Role.Text).name()
        ground = colour(Role.Base).name()
        look = Look(self.width(), self.height(), self.devicePixelRatioF(), ink, ground)
        self._drawing.request(chart_image, self.chart, look, subject=self)

    def _receive(self) -> None:
        self._drawn = self._drawing.value
        if self._drawn:
            self._image = to_image(self._drawn.pixels)
            self._image.setDevicePixelRatio(self._drawn.look.scale)
        self._request_image()
        self.update()

    def _spot_at(self, point: QPointF) -> Spot | None:
        def distance(spot: Spot) -> float:
            return (QRectF(*spot.bounds).center() - point).manhattanLength()

        under = [spot for spot in self.spots if QRectF(*spot.bounds).contains(point)]
        return min(under, key=distance, default=None)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and (spot := self._spot_at(event.position())):
            self.picked.emit(spot.target)

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent) and (spot := self._spot_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(spot.tip), self)
            return True
        if event and event.type() in _RESTYLING:
            self._request_image()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(Role.Base))
            if self._drawn is None:
                self._paint_note(painter)
                return
            painter.drawImage(0, 0, self._image)
            for spot in self._drawn.spots:
                if spot.target == self._selected:
                    _paint_selection(painter, self._drawn.chart, QRectF(*spot.bounds))

    def _paint_note(self, painter: QPainter) -> None:
        painter.setFont(font(14))
        painter.setPen(colour(Role.PlaceholderText))
        room = QRectF(self.rect()).adjusted(_NOTE_MARGIN, 0, -_NOTE_MARGIN, 0)
        text = self._drawing.error or self._note
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def _paint_selection(painter: QPainter, chart: Chart | GroupComparison, rect: QRectF) -> None:
    """Tint a table's row, ring a point, or outline a matrix's cell."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    inside = rect.adjusted(1, 1, -1, -1)
    if isinstance(chart, Table):
        painter.fillRect(rect, faded(colour(Role.Highlight), 0.14))
    elif isinstance(chart, Curves | GroupComparison):
        painter.setPen(pen(colour(Role.Text), 2))
        painter.drawEllipse(inside)
    else:
        painter.setPen(pen(_CELL_OUTLINE, 2))
        painter.drawRect(inside)
