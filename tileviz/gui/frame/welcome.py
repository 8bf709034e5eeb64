"""What the window shows until data is open."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QApplication, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from tileviz.gui.machinery.actions import Actions
from tileviz.gui.widgets.controls import plain_label
from tileviz.render.style import font

_INVITATION = (
    "Drop a folder here: one with a folder for each class, "
    "or with annotations.\nA lone image or video works too."
)


class Welcome(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(QSize(88, 88), self.devicePixelRatioF()))
        title = plain_label("Where in a picture is the information?")
        title.setFont(font(24, bold=True))
        self.message = plain_label(_INVITATION, wrap=True, quiet=True)
        self.message.setFont(font(14))
        buttons = QHBoxLayout()
        buttons.addStretch()
        for name in ("open_folder", "open_file", "open_demo", "tour"):
            button = QToolButton()
            button.setDefaultAction(actions[name])
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(32, 32))
            button.setMinimumSize(170, 76)
            buttons.addWidget(button)
        buttons.addStretch()
        layout = QVBoxLayout(self)
        layout.setSpacing(18)
        layout.addStretch(2)
        for label in (logo, title, self.message):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addLayout(buttons)
        layout.addStretch(3)

    def show_opening(self, opening: bool) -> None:
        self.message.setText("Opening…\n" if opening else _INVITATION)
