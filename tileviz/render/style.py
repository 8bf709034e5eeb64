"""The application's colours and font, for anything that paints."""

from PyQt6.QtGui import QColor, QFont, QGuiApplication, QPalette

Role = QPalette.ColorRole


def colour(role: QPalette.ColorRole) -> QColor:
    """Return the colour that the current theme gives to this role."""
    return QGuiApplication.palette().color(role)


def font(pixels: int, bold: bool = False) -> QFont:
    """Return the application's font, at a size that does not depend on the paint device."""
    chosen = QGuiApplication.font()
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen
