"""Fusion, with a quiet palette that follows the system's light or dark scheme."""

import html

import qtawesome
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QIcon, QPalette
from PyQt6.QtWidgets import QApplication

from tileviz.render.style import Role

#: Each role's light and dark colour.
_COLOURS = {
    (Role.Window,): ("#f4f5f7", "#22252b"),
    (Role.Base, Role.ToolTipBase, Role.Light): ("#ffffff", "#1a1c21"),
    (Role.AlternateBase,): ("#e4e7ec", "#131519"),
    (Role.Button,): ("#fbfbfc", "#31353d"),
    (Role.Mid, Role.Midlight, Role.Dark): ("#cfd3da", "#414650"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1d2330", "#e7e9ee"),
    (Role.PlaceholderText,): ("#5d6675", "#9da4b1"),
    (Role.Highlight, Role.Accent, Role.Link): ("#2567cf", "#4c8df0"),
    (Role.HighlightedText,): ("#ffffff", "#ffffff"),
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
QCheckBox::indicator:unchecked, QTreeView::indicator:unchecked {
    width: 12px; height: 12px; border: 1px solid palette(placeholder-text); border-radius: 2px;
}
QStatusBar { border-top: 1px solid palette(mid); }
QStatusBar::item { border: none; }
QSplitter::handle { background: palette(mid); }
"""


def apply_theme(application: QApplication, dark: bool | None = None) -> None:
    hints = application.styleHints()
    if dark is None:
        dark = hints is not None and hints.colorScheme() == Qt.ColorScheme.Dark
    palette = QPalette(QColor(_COLOURS[(Role.Button,)][dark]), QColor(_COLOURS[(Role.Window,)][dark]))
    for roles, pair in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(pair[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6b7280" if dark else "#a0a6b1"))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)


def icon(name: str) -> QIcon:
    """A Material Design icon in a grey that shows in both themes, since the theme can change under it."""
    return qtawesome.icon(f"mdi6.{name}", color="#778296", color_disabled=("#778296", 80))


def tooltip(text: str) -> str:
    """Text that Qt will wrap and will not read as markup."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")
