"""Rows, strips and panels that hold controls."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QShowEvent
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QToolButton, QVBoxLayout, QWidget

from tileviz.gui.widgets.controls import Hint, action_button, plain_label
from tileviz.gui.widgets.theme import icon


class Row(QWidget):
    """Widgets side by side. Text becomes a label that takes no more room than it needs."""

    def __init__(self, *parts: QWidget | str) -> None:
        super().__init__()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in parts:
            if isinstance(part, str):
                layout.addWidget(plain_label(part))
            else:
                layout.addWidget(part, stretch=1)


def column(*parts: QWidget, margin: int = 0, stretch: bool = True, growing: QWidget | None = None) -> QWidget:
    """Return a widget that stacks these. With `stretch`, the spare room goes below or to `growing`."""
    widget = QWidget()
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(7)
    for part in parts:
        layout.addWidget(part, stretch=int(part is growing))
    if stretch and growing is None:
        layout.addStretch()
    return widget


def lay_out_bottom_panel(bottom_panel: QWidget, header: list[QWidget], *bodies: QWidget) -> None:
    """Put a line of controls, of which the second takes the spare room, above a bottom panel's content."""
    line = QHBoxLayout()
    line.setContentsMargins(8, 0, 8, 0)
    line.setSpacing(14)
    for widget in header:
        line.addWidget(widget)
    line.setStretch(1, 1)
    layout = QVBoxLayout(bottom_panel)
    layout.setContentsMargins(0, 4, 0, 0)
    layout.setSpacing(4)
    layout.addLayout(line)
    for body in bodies:
        layout.addWidget(body)


class ToolStrip(QWidget):
    """The bar below the canvas while a tool is in use. "Done" turns the tool's `switch` off."""

    def __init__(
        self, controls: list[QWidget], hint: str, actions: list[QAction], switch: QAction | None = None
    ) -> None:
        super().__init__()
        self.hint = Hint(hint)
        self.done = QToolButton()
        self.done.setText("Done")
        if switch:
            self.done.clicked.connect(switch.trigger)
            self.done.setVisible(switch.isChecked())
            switch.toggled.connect(self.done.setVisible)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 2)
        for widget in (*controls, self.hint, *map(action_button, actions), self.done):
            layout.addWidget(widget)
        layout.setStretchFactor(self.hint, 1)
        self.setAutoFillBackground(True)
        self.hide()

    def showEvent(self, event: QShowEvent | None) -> None:
        self.raise_()  # The bars share one place, and the latest covers any other.


class ControlPanel(QScrollArea):
    """A workspace's few controls, with the rest folded under "Advanced"."""

    def lay_out(self, main: list[QWidget], advanced: list[QWidget], growing: QWidget | None = None) -> None:
        """Fill the panel, once a subclass has made its controls. A `growing` one takes the spare room."""
        self._folded = column(*advanced)
        self.advanced = QToolButton()
        self.advanced.setText("Advanced")
        self.advanced.setCheckable(True)
        self.advanced.setAutoRaise(True)
        self.advanced.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.advanced.toggled.connect(self._unfold)
        self._unfold(False)
        self.setWidget(column(*main, self.advanced, self._folded, margin=12, growing=growing))
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _unfold(self, unfolded: bool) -> None:
        self._folded.setVisible(unfolded)
        self.advanced.setIcon(icon("chevron-down" if unfolded else "chevron-right"))
