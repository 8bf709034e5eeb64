"""Text that changes without moving anything around it."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PyQt6.QtWidgets import QLabel, QSizePolicy

from tileviz.gui.widgets.theme import tooltip
from tileviz.render.style import Role

#: The sizes that are tried, as shares of the font's own.
_SCALES = (1, 0.92, 0.85)
_NARROWEST = 120


class Note(QLabel):
    """A wrapped label whose size never depends on its text. It asks for room for so many `lines`.

    Text that does not fit is set a little smaller, and then cut with "…". The tooltip has it whole.
    """

    def __init__(self, lines: int, *, quiet: bool = False) -> None:
        super().__init__()
        self._lines = lines
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        if quiet:
            self.setForegroundRole(Role.PlaceholderText)

    def sizeHint(self) -> QSize:
        return QSize(_NARROWEST, self._lines * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def heightForWidth(self, width: int) -> int:
        return self.sizeHint().height()

    def setText(self, text: str | None) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text) if text else "")

    def fitted(self) -> tuple[QFont, str]:
        """Return the largest font in which the text fits, and as much of the text as fits in that."""
        text = self.text()
        for scale in _SCALES:
            font = self.font()
            font.setPixelSize(round(self.fontInfo().pixelSize() * scale))
            if self._fits(font, text):
                return font, text
        while " " in text and not self._fits(font, f"{text}…"):
            text, _, _ = text.rpartition(" ")
        return font, f"{text}…"

    def _fits(self, font: QFont, text: str) -> bool:
        return (
            QFontMetrics(font).boundingRect(self.rect(), Qt.TextFlag.TextWordWrap, text).height()
            <= self.height()
        )

    def paintEvent(self, event: QPaintEvent | None) -> None:
        font, text = self.fitted()
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextWordWrap, text)
