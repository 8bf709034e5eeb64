"""A line that tells the user something without interrupting them."""

from collections.abc import Callable, Mapping

from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tileviz.gui.widgets.controls import Hint
from tileviz.gui.widgets.theme import icon
from tileviz.render.style import Role

_TINT = QColor(217, 138, 0, 70)


class Notice(QWidget):
    """A tinted line of text, with a button for each of its `choices` and one that calls `dismiss`."""

    def __init__(self, choices: Mapping[str, Callable[[], object]], dismiss: Callable[[], object]) -> None:
        super().__init__()
        self.text = Hint("", Role.Text)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 1, 6, 1)
        layout.setSpacing(4)
        layout.addWidget(self.text, stretch=1)
        self.buttons: dict[str, QToolButton] = {}
        for name, handler in {**choices, "Close": dismiss}.items():
            button = self.buttons[name] = QToolButton()
            button.setText(name)
            button.clicked.connect(lambda _checked, handler=handler: handler())
            layout.addWidget(button)
        self.buttons["Close"].setIcon(icon("close"))
        self.buttons["Close"].setAutoRaise(True)
        self.hide()

    def show_text(self, text: str) -> None:
        """Show this text, or with none hide the notice."""
        self.text.show_text(text)
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _TINT)
