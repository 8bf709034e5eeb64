"""Controls that tell of the user's changes only, so that showing a value never echoes back as an edit."""

from collections.abc import Callable, Mapping
from typing import Any

from PyQt6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QTimer
from PyQt6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSlider,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.widgets.wheel import pass_wheel_on
from tileviz.render.style import Role, colour

_ARROWS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down)
#: A dragged slider reports at most once in this many milliseconds.
_REPORT_INTERVAL = 33
_NARROWEST_TEXT = 120
#: A button's name still fits when the button is this many pixels narrower than it asks to be.
_SLACK = 4


def plain_label(text: str = "", *, wrap: bool = False, quiet: bool = False) -> QLabel:
    """Return a label that never reads its text as markup. One that may `wrap` never widens the window."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if wrap:
        label.setMinimumWidth(_NARROWEST_TEXT)  # Otherwise its longest word would set its least width.
    if quiet:
        label.setForegroundRole(Role.PlaceholderText)
    return label


class Hint(QLabel):
    """A quiet line of text in whatever room is left. A cut one ends in "…", and its tooltip is whole."""

    def __init__(self, text: str, role: Role = Role.PlaceholderText) -> None:
        super().__init__()
        self._role = role
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(tooltip(text))

    @property
    def shown(self) -> str:
        """As much of the text as there is room for."""
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setPen(colour(self._role))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, self.shown)


def claims_arrow(event: QEvent | None) -> bool:
    """Keep an arrow key from the window's shortcuts, for a focused widget that uses it itself."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    if event.key() not in _ARROWS:
        return False
    event.accept()
    return True


class _Groove(QSlider):
    """A bare slider that keeps the arrow keys while it has the focus."""

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)


class Slider(QWidget):
    """A named slider with its value beside it. A drag reports at most about 30 times a second."""

    moved = Signal(float)
    released = Signal()

    def __init__(
        self, name: str, tip: str, lowest: float, highest: float, step: float, text: Callable[[float], str]
    ) -> None:
        super().__init__()
        self._step = step
        self._text = text
        self._is_unreported = False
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
        self._pause.setInterval(_REPORT_INTERVAL)
        self._pause.timeout.connect(self._report)
        self.groove.valueChanged.connect(self._changed)
        self.groove.sliderReleased.connect(self._release)
        pass_wheel_on(self)

    @property
    def held(self) -> bool:
        """Whether the user is dragging the handle."""
        return self.groove.isSliderDown()

    def show_value(self, value: float, text: str | None = None) -> None:
        """Show a value, with `text` in place of its usual reading. A handle that is held stays put."""
        self.reading.setText(self._text(value) if text is None else text)
        if not self.held:
            position = round(min(value / self._step, self.groove.maximum()))
            with QSignalBlocker(self.groove):
                self.groove.setValue(position)

    def _changed(self) -> None:
        """Report at once. During a drag, what changes within the pause after that is reported at its end."""
        self._is_unreported = True
        if not (self.held and self._pause.isActive()):
            self._report()

    def _report(self) -> None:
        if self._is_unreported:
            self._is_unreported = False
            self._pause.start()
            value = self.groove.value() * self._step
            self.moved.emit(round(value, 9))  # Or three steps of 0.1 would not be 0.3.

    def _release(self) -> None:
        self._report()
        self.released.emit()


class Choice(QComboBox):
    """A drop-down list. `options` gives the text of each value."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(9)
        pass_wheel_on(self)
        self.show_value(None, options)
        self.activated.connect(lambda index: self.chosen.emit(list(self._options)[index]))

    def show_value(self, value: Any, options: Mapping[Any, str] | None = None) -> None:
        """Show a value, among new `options` if they are given. One that is not among them shows blank."""
        if options is not None and list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(options.values())
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else -1)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)


class Switch(QWidget):
    """A few options side by side, of which one is down. `gap_before` is one that stands apart."""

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
            button = QToolButton()
            button.setText(text)
            button.setCheckable(True)
            button.setMinimumWidth(44)
            button.clicked.connect(lambda _checked, value=value: self._choose(value))
            layout.addWidget(button)
            self.buttons[value] = button

    def _choose(self, value: Any) -> None:
        self.show_value(value)
        self.chosen.emit(value)

    def show_value(self, value: Any) -> None:
        """Put this value's button down. Qt's exclusive buttons would, but Tab reaches only one of those."""
        for option, button in self.buttons.items():
            button.setChecked(option == value)


class _YieldingButton(QToolButton):
    """A button with an icon and a name, which keeps only the icon where there is no room for both."""

    _cramped = False

    def minimumSizeHint(self) -> QSize:
        size = super().sizeHint()
        return size if self.icon().isNull() else QSize(size.height(), size.height())

    def initStyleOption(self, option: QStyleOptionToolButton | None) -> None:
        super().initStyleOption(option)
        if option and self._cramped:
            option.toolButtonStyle = Qt.ToolButtonStyle.ToolButtonIconOnly

    def paintEvent(self, event: QPaintEvent | None) -> None:
        # Only the painting changes. The size hint must go on asking for the room that the name needs.
        self._cramped = self.width() < self.sizeHint().width() - _SLACK and not self.icon().isNull()
        super().paintEvent(event)
        self._cramped = False


def action_button(action: QAction) -> QToolButton:
    """Return a button with an action's icon and name."""
    button = _YieldingButton()
    button.setDefaultAction(action)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def icon_button(action: QAction, named: bool = False) -> QToolButton:
    """Return a flat button for a bar, with the action's icon and, if `named`, its name."""
    button = action_button(action)
    button.setAutoRaise(True)
    if not named:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    return button
