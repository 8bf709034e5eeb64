"""Keep the mouse wheel for scrolling, so that it never changes a control that passes under the pointer."""

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtWidgets import QAbstractSpinBox, QComboBox, QSlider, QTabBar, QWidget

#: Qt lets the wheel change these.
_CONTROLS = (QComboBox, QAbstractSpinBox, QSlider, QTabBar)


class _WheelFilter(QObject):
    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event is None or event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()  # Qt then offers it to the panel around the control.
        return True


def pass_wheel_on(widget: QWidget) -> None:
    """Make a control, and every control within it, leave the wheel to the panel that holds it."""
    for control in (widget, *widget.findChildren(QWidget)):
        if isinstance(control, _CONTROLS) and not control.findChild(_WheelFilter):
            control.installEventFilter(_WheelFilter(control))
            if control.focusPolicy() == Qt.FocusPolicy.WheelFocus:
                control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
