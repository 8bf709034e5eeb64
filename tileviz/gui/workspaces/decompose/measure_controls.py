"""The controls of measuring: what is measured, an object's least size, and the size of a pixel."""

import math
from collections.abc import Callable, Sequence

from PyQt6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, Qt
from PyQt6.QtGui import QPainter, QPainterPath
from PyQt6.QtWidgets import QFormLayout, QLineEdit, QSizePolicy, QSpinBox, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.measuring.units import length_text, parse_length
from tileviz.engine.project.document import Document
from tileviz.engine.settings import MAX_LEAST_SIZE
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice, icon_button
from tileviz.gui.widgets.dialogs import ask_text
from tileviz.gui.widgets.panels import Row, ToolStrip
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.widgets.wheel import pass_wheel_on
from tileviz.render.shapes import onto, stroke

_MEASURED = {"predictions": "Predictions", "labels": "My labels"}
_MEASURED_TIP = "Measure what the model finds, or your own masks, outlines and boxes, with no learning."
_LEAST_SIZE_TIP = "A predicted piece of fewer pixels than this is not drawn, counted or exported."
_PIXEL_SIZE_TIP = (
    "The side of one pixel in every picture, such as 0.5 µm or 2 mm. If it is empty, each file says."
)
#: A line of fewer pixels than this is a slip of the hand.
_SHORTEST_LINE = 3
_TICK = 6
_SIGNIFICANT_DIGITS = 6


def _has_labels(samples: Sequence[Sample]) -> bool:
    return any(sample.boxes or sample.label_images or sample.accepted for sample in samples)


class ScaleLine(Tool):
    """This tool draws a line along something of known length, and passes its length in pixels to `drawn`."""

    def __init__(self, context: Context, drawn: Callable[[float], None]) -> None:
        self._session = context.session
        self._drawn = drawn
        self._line: QLineF | None = None
        context.actions.declare(
            Section.SCALE,
            Command(
                "scale_line",
                "Set the &scale by a line",
                self._start_afresh,
                icon="ruler",
                workspace="decompose",
                tool=True,
            ),
        )
        hint = "Drag along a scale bar, or anything else whose length you know."
        self.strip = ToolStrip([], hint, [], context.actions["scale_line"])

    def _start_afresh(self) -> None:
        self._line = None
        self._session.redraw()

    def press(self, position: QPointF) -> None:
        self._line = QLineF(position, position)

    def drag(self, position: QPointF) -> None:
        if self._line is not None:
            self._line.setP2(position)

    def release(self, position: QPointF) -> None:
        self.drag(position)
        line = self._line or QLineF()
        sample = self._session.document.sample
        pixels = math.hypot(line.dx() * sample.width, line.dy() * sample.height)
        if pixels >= _SHORTEST_LINE:
            self._drawn(pixels)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        """Draw the line with a tick across each end."""
        if self._line is None or self._line.isNull():
            return
        line = onto(rect).map(self._line)
        across = line.normalVector().unitVector()
        tick = QPointF(across.dx(), across.dy()) * _TICK
        path = QPainterPath(line.p1())
        path.lineTo(line.p2())
        for end in (line.p1(), line.p2()):
            path.moveTo(end - tick)
            path.lineTo(end + tick)
        stroke(painter, path, "#ffd54a", 2)


class MeasureControls(QWidget):
    """These controls show while measures do."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = session = context.session
        self._actions = context.actions
        self._has_labels = Memo(_has_labels)
        self.line = ScaleLine(context, self._ask_for_length)
        self.measured = Choice("Measure", _MEASURED_TIP, _MEASURED)
        self.measured.chosen.connect(lambda measured: session.look_in("decompose", measured=measured))
        self.least_size = QSpinBox()
        self.least_size.setRange(0, MAX_LEAST_SIZE)
        self.least_size.setSuffix(" pixels")
        self.least_size.setKeyboardTracking(False)
        self.least_size.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.least_size.setMinimumWidth(60)
        self.least_size.valueChanged.connect(
            lambda size: session.adjust("Least size", "heatmap", least_size=size)
        )
        self.pixel_size = QLineEdit()
        self.pixel_size.editingFinished.connect(self._take_typed_size)
        for box, name, tip in (
            (self.least_size, "Least size", _LEAST_SIZE_TIP),
            (self.pixel_size, "Pixel size", _PIXEL_SIZE_TIP),
        ):
            box.setAccessibleName(name)
            box.setToolTip(tooltip(tip))
        ruler = icon_button(context.actions["scale_line"])
        ruler.setAutoRaise(False)
        ruler.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._form = layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow("Measure", self.measured)
        layout.addRow("Least size", self.least_size)
        layout.addRow("Pixel size", Row(self.pixel_size, ruler))
        pass_wheel_on(self)

    def _take_typed_size(self) -> None:
        if not self.pixel_size.isModified():
            return
        self.pixel_size.setModified(False)
        self._set_pixel_size(self.pixel_size.text(), pixels=1)

    def _ask_for_length(self, pixels: float) -> None:
        question = f"The line is {pixels:,.1f} pixels long. What is its real length, such as 50 µm or 10 cm?"
        ask_text(self, "Set the scale", question, "", lambda text: self._set_pixel_size(text, pixels))

    def _set_pixel_size(self, length: str, pixels: float) -> None:
        """Take it that so many pixels have the typed length. With none, each file's own size holds."""
        try:
            size = (
                float(f"{parse_length(length) / pixels:.{_SIGNIFICANT_DIGITS}g}") if length.strip() else None
            )
            if self._actions.is_on("scale_line"):
                self._actions.put_tool_away()
            self._session.adjust("Pixel size", "heatmap", pixel_size=size)
        except UserError as error:
            self._session.redraw()
            self._session.refused.emit(str(error))

    def show_document(self, document: Document, is_applied: bool) -> None:
        """Show the settings. The choice of labels is offered where there may be some beside strokes."""
        settings = document.heatmap
        measured = document.view.decompose.measured
        self.measured.show_value(measured)
        has_labels = is_applied or self._has_labels(document.dataset.samples)
        self._form.setRowVisible(self.measured, has_labels or measured == "labels")
        self.least_size.setEnabled(measured == "predictions")
        if self.least_size.value() != settings.least_size:
            with QSignalBlocker(self.least_size):
                self.least_size.setValue(settings.least_size)
        own = document.sample.pixel_size
        self.pixel_size.setPlaceholderText(f"{length_text(own)} (file)" if own else "Unknown")
        text = length_text(settings.pixel_size) if settings.pixel_size else ""
        if not self.pixel_size.isModified() and text != self.pixel_size.text():
            self.pixel_size.setText(text)
            self.pixel_size.setCursorPosition(0)
