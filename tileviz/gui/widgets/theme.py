"""Fusion, with a quiet palette that follows the system's light or dark scheme."""

import html
from typing import NamedTuple

import qtawesome
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QIcon, QPalette
from PyQt6.QtWidgets import QApplication

from tileviz.render.style import Role


class _Shades(NamedTuple):
    """A colour in each theme."""

    light: str
    dark: str

    def in_theme(self, dark: bool) -> QColor:
        return QColor(self.dark if dark else self.light)


_WINDOW = _Shades("#f4f5f7", "#22252b")
_BUTTON = _Shades("#fbfbfc", "#31353d")
_DISABLED_TEXT = _Shades("#a0a6b1", "#6b7280")
_ICON_GREY = "#778296"
_COLOURS = {
    (Role.Window,): _WINDOW,
    (Role.Base, Role.ToolTipBase, Role.Light): _Shades("#ffffff", "#1a1c21"),
    (Role.AlternateBase,): _Shades("#e4e7ec", "#131519"),
    (Role.Button,): _BUTTON,
    (Role.Mid, Role.Midlight, Role.Dark): _Shades("#cfd3da", "#414650"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): _Shades("#1d2330", "#e7e9ee"),
    (Role.PlaceholderText,): _Shades("#5d6675", "#9da4b1"),
    (Role.Highlight, Role.Accent, Role.Link): _Shades("#2567cf", "#4c8df0"),
    (Role.HighlightedText,): _Shades("#ffffff", "#ffffff"),
}
_STYLE = """
QToolBar { border: none; border-bottom: 1px solid palette(mid); padding: 0 6px; spacing: 4px; }
QTabBar#workspaces::tab {
    padding: 4px 18px 3px; border-bottom: 3px solid transparent; color: palette(placeholder-text);
}
QTabBar#workspaces::tab:selected { border-bottom-color: palette(highlight); color: palette(text); }
QToolButton:checked {
    background: rgba(76, 141, 240, 60); border: 1px solid palette(highlight); border-radius: 3px;
}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {
    width: 12px; height: 12px; border: 1px solid palette(placeholder-text); border-radius: 2px;
}
QStatusBar { border-top: 1px solid palette(mid); }
QStatusBar::item { border: none; }
QSplitter::handle { background: palette(mid); }
"""


def apply_theme(application: QApplication, dark: bool | None = None) -> None:
    """Make the application light or dark, by default as the system is."""
    hints = application.styleHints()
    if dark is None:
        dark = hints is not None and hints.colorScheme() == Qt.ColorScheme.Dark
    palette = QPalette(_BUTTON.in_theme(dark), _WINDOW.in_theme(dark))
    for roles, shades in _COLOURS.items():
        for role in roles:
            palette.setColor(role, shades.in_theme(dark))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, _DISABLED_TEXT.in_theme(dark))
    if not application.styleSheet():  # Once is enough, and each time restyles every widget.
        application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)


def icon(name: str, colour: str = _ICON_GREY) -> QIcon:
    """Return a Material Design icon. Its colour must suit both themes, since the theme can change."""
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=(colour, 80))


def tooltip(text: str) -> str:
    """Return text that Qt will wrap and will not read as markup."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")
