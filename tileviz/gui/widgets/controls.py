"""Controls that tell of the user's changes only, so that showing a value never echoes back as an edit."""

from collections.abc import Callable, Mapping
from typing import Any

from PyQt6.QtCore import QEvent, QSignalBlocker, Qt, QTimer
from PyQt6.QtGui import QAction, QKeyEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tileviz.gui.signals import Signal
from tileviz.gui.theme import Role, icon, tooltip

_ARROWS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down)


def plain_label(text: str = "", *, wrap: bool = False, quiet: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if quiet:
        label.setForegroundRole(Role.PlaceholderText)
    return label


def claims_arrow(event: QEvent | None) -> bool:
    """Keep an arrow key from the window's shortcuts, for a focused widget that uses it itself."""
    if (
        isinstance(event, QKeyEvent)
        and event.type() == QEvent.Type.ShortcutOverride
        and event.key() in _ARROWS
    ):
        event.accept()
        return True
    return False


class _Groove(QSlider):
    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)


class Slider(QWidget):
    """A named slider with its value beside it. A drag reports at most about 30 times a second."""

    moved = Signal(float)
    released = Signal()

    def __init__(
        self,
        name: str,
        tip: str,
        lowest: float,
        highest: float,
        step: float,
        text: Callable[[float], str],
    ) -> None:
        super().__init__()
        self._step, self._text = step, text
        self.setToolTip(tooltip(tip))
        self.groove = _Groove(Qt.Orientation.Horizontal)
        self.groove.setAccessibleName(name)
        self.groove.setRange(round(lowest / step), round(highest / step))
        self.groove.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.reading = plain_label(quiet=True)
        self.reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.reading.setMinimumWidth(44)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(1)
        layout.addWidget(plain_label(name), 0, 0)
        layout.addWidget(self.reading, 0, 2)
        layout.addWidget(self.groove, 1, 0, 1, 3)
        self._pause = QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(33)
        self._pause.timeout.connect(self._report)
        self.groove.valueChanged.connect(self._changed)
        self.groove.sliderReleased.connect(self._release)

    @property
    def held(self) -> bool:
        return self.groove.isSliderDown()

    def show_value(self, value: float, text: str | None = None) -> None:
        self.reading.setText(self._text(value) if text is None else text)
        if not self.held:
            with QSignalBlocker(self.groove):
                self.groove.setValue(min(round(min(value / self._step, 2**30)), self.groove.maximum()))

    def _changed(self) -> None:
        if not self.held:
            self._report()
        elif not self._pause.isActive():
            self._pause.start()

    def _report(self) -> None:
        self.moved.emit(round(self.groove.value() * self._step, 9))

    def _release(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self._report()
        self.released.emit()


class Choice(QComboBox):
    chosen = Signal(object)

    def __init__(self, name: str, tip: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(9)
        self.show_value(None, options)
        self.activated.connect(lambda index: self.chosen.emit(list(self._options)[index]))

    def show_value(self, value: Any, options: Mapping[Any, str] | None = None) -> None:
        if options is not None and list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(options.values())
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else -1)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)


class Switch(QWidget):
    """A few options side by side, of which one is down."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[Any, str], gap_before: Any = None) -> None:
        super().__init__()
        self.buttons: dict[Any, QToolButton] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for value, text in options.items():
            if gap_before is not None and value == gap_before:
                layout.addSpacing(12)
            button = self.buttons[value] = QToolButton()
            button.setText(text)
            button.setCheckable(True)
            button.setMinimumWidth(44)
            button.clicked.connect(lambda _checked, value=value: self._choose(value))
            layout.addWidget(button)

    def _choose(self, value: Any) -> None:
        self.show_value(value)
        self.chosen.emit(value)

    def show_value(self, value: Any) -> None:
        """Not by Qt's exclusive buttons, of which Tab reaches only one."""
        for own, button in self.buttons.items():
            button.setChecked(own == value)


class Row(QWidget):
    """Widgets side by side. Text becomes a label that takes no more room than it needs."""

    def __init__(self, *parts: QWidget | str) -> None:
        super().__init__()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in parts:
            layout.addWidget(
                plain_label(part) if isinstance(part, str) else part, 0 if isinstance(part, str) else 1
            )


def column(*parts: QWidget, margin: int = 0) -> QWidget:
    widget = QWidget()
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(7)
    for part in parts:
        layout.addWidget(part)
    layout.addStretch()
    return widget


def lay_out_shelf(shelf: QWidget, header: list[QWidget], *bodies: QWidget) -> None:
    """A line of controls, of which the second takes the spare room, above the shelf's content."""
    line = QHBoxLayout()
    line.setContentsMargins(8, 0, 8, 0)
    line.setSpacing(14)
    for place, widget in enumerate(header):
        line.addWidget(widget, place == 1)
    layout = QVBoxLayout(shelf)
    layout.setContentsMargins(0, 4, 0, 0)
    layout.setSpacing(4)
    layout.addLayout(line)
    for body in bodies:
        layout.addWidget(body)


def action_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def icon_button(action: QAction, named: bool = False) -> QToolButton:
    """Flat, for a bar."""
    button = action_button(action)
    button.setAutoRaise(True)
    if not named:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    return button


class ToolStrip(QWidget):
    """The bar above the canvas while a tool is in use. "Done" turns the tool's `switch` off."""

    def __init__(
        self, controls: list[QWidget], hint: str, actions: list[QAction], switch: QAction | None = None
    ) -> None:
        super().__init__()
        self.hint = plain_label(hint, quiet=True)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hint.setToolTip(tooltip(hint))
        self.done = QToolButton()
        self.done.setText("Done")
        if switch:
            self.done.clicked.connect(switch.trigger)
            self.done.setVisible(switch.isChecked())
            switch.toggled.connect(self.done.setVisible)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 8, 4)
        for widget in (*controls, self.hint, *map(action_button, actions), self.done):
            layout.addWidget(widget, widget is self.hint)
        self.hide()


class ControlPanel(QScrollArea):
    """A workspace's few controls, with the rest folded under "Advanced"."""

    def lay_out(self, main: list[QWidget], advanced: list[QWidget]) -> None:
        more = column(*advanced)
        more.hide()
        self.advanced = QToolButton()
        self.advanced.setText("Advanced")
        self.advanced.setCheckable(True)
        self.advanced.setAutoRaise(True)
        self.advanced.setIcon(icon("chevron-right"))
        self.advanced.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.advanced.toggled.connect(more.setVisible)
        self.advanced.toggled.connect(
            lambda on: self.advanced.setIcon(icon("chevron-down" if on else "chevron-right"))
        )
        self.setWidget(column(*main, self.advanced, more, margin=12))
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
