"""The application's colours and font, for anything that paints."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from PyQt6.QtGui import QColor, QFont, QGuiApplication, QPalette

Role = QPalette.ColorRole
_PAPER = {
    Role.Base: "#ffffff",
    Role.AlternateBase: "#e4e7ec",
    Role.Mid: "#cfd3da",
    Role.Text: "#10141c",
    Role.PlaceholderText: "#5d6675",
    Role.Highlight: "#2567cf",
}
_is_on_paper = ContextVar("on_paper", default=False)


@contextmanager
def on_paper() -> Iterator[None]:
    """Have `colour` answer for a figure on white, whatever the theme. Other threads are not affected."""
    before = _is_on_paper.set(True)
    try:
        yield
    finally:
        _is_on_paper.reset(before)


def colour(role: QPalette.ColorRole) -> QColor:
    """Return the colour that the current theme gives to this role."""
    if _is_on_paper.get() and role in _PAPER:
        return QColor(_PAPER[role])
    return QGuiApplication.palette().color(role)


def font(pixels: int, bold: bool = False) -> QFont:
    """Return the application's font, at a size that does not depend on the paint device."""
    chosen = QGuiApplication.font()
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen
