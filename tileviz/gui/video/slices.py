"""The bar that steps through a stack's slices, under the canvas while one of them is on show."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSlider, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.stacks import stack_of
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import icon_button, plain_label


class SliceBar(QWidget):
    """The bar has a slider over the slices, the buttons that step through frames, and the slice's number."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self._slices: list[Sample] = []
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Slice")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._go_to)
        self.number = plain_label(quiet=True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(icon_button(context.actions["previous_frame"]))
        layout.addWidget(icon_button(context.actions["next_frame"]))
        layout.addWidget(self.slider, stretch=1)
        layout.addWidget(self.number)
        self.hide()

    def step(self, by: int) -> None:
        self.slider.setValue(self.slider.value() + by)

    def _go_to(self, place: int) -> None:
        view = self._session.document.view
        self._session.show_view(view.on_picture(sample=self._slices[place].id, frame=0))

    def show_document(self, document: Document) -> None:
        sample = document.sample
        self.setVisible(sample.slice is not None)
        if sample.slice is None:
            return
        self._slices = stack_of(sample, document.dataset.samples)
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(self._slices) - 1)
        self.slider.setValue([each.id for each in self._slices].index(sample.id))
        self.slider.blockSignals(False)
        number, total = sample.slice
        self.number.setText(f"Slice {number + 1:,} of {total:,}")
        widest = f"Slice {total:,} of {total:,} "  # The slider must keep its length while it is dragged.
        self.number.setFixedWidth(self.number.fontMetrics().horizontalAdvance(widest))
