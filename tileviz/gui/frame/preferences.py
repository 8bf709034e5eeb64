"""What belongs to this user and machine, not to a project: the theme, the layout and the scheduler."""

from collections.abc import Mapping
from typing import cast

from PyQt6.QtCore import QByteArray, QSettings
from PyQt6.QtGui import QActionGroup
from PyQt6.QtWidgets import QApplication, QMainWindow, QSplitter

from tileviz.engine.io.storage import state_root
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.dialogs import ask_text
from tileviz.gui.widgets.theme import apply_theme

#: For each theme's action, whether it is dark, or None to follow the system.
_THEMES = {"theme_system": None, "theme_light": False, "theme_dark": True}
_PANELS = ("left_panel", "right_panel")


def preferences_file() -> QSettings:
    return QSettings(str(state_root() / "window.ini"), QSettings.Format.IniFormat)


def _saved_theme() -> str:
    theme = str(preferences_file().value("theme"))
    return theme if theme in _THEMES else "theme_system"


def apply_saved_theme(application: QApplication) -> None:
    """Apply the user's theme. Call this before there are widgets, since restyling them is slow."""
    apply_theme(application, _THEMES[_saved_theme()])


class Preferences:
    """This reads and writes the preferences' file, and handles the actions that change them."""

    def __init__(self, window: QMainWindow, context: Context, splitters: Mapping[str, QSplitter]) -> None:
        self._window = window
        self._context = context
        self._actions = context.actions
        self._splitters = splitters
        self._file = preferences_file()
        context.shared.scheduler = str(self._file.value("scheduler") or "") or None
        self._actions.declare(
            Section.UPKEEP,
            Command("scheduler", "Cl&uster…", self._ask_for_scheduler, order=1, needs_data=False),
        )
        self._declare_themes()

    def _declare_themes(self) -> None:
        texts = {
            "theme_system": "The system's theme",
            "theme_light": "Light theme",
            "theme_dark": "Dark theme",
        }
        saved = _saved_theme()
        one_of = QActionGroup(self._window)
        for name, text in texts.items():
            command = Command(name, text, self.apply_theme, needs_data=False, starts_checked=name == saved)
            self._actions.declare(Section.THEME, command)
            one_of.addAction(self._actions[name])

    @property
    def _theme(self) -> str:
        return next(name for name in _THEMES if self._actions[name].isChecked())

    def apply_theme(self) -> None:
        apply_theme(cast(QApplication, QApplication.instance()), _THEMES[self._theme])
        self._file.setValue("theme", self._theme)

    def _ask_for_scheduler(self) -> None:
        def use(address: str) -> None:
            self._context.shared.scheduler = address.strip() or None
            self._file.setValue("scheduler", address.strip())
            self._context.runner.retry()

        question = (
            "The address of a Dask scheduler to extract features on, "
            "such as tcp://host:8786.\nLeave it empty to use this machine."
        )
        ask_text(
            self._window, "Cluster", question, self._context.shared.scheduler or "", use, allow_blank=True
        )

    def _bytes(self, name: str) -> QByteArray:
        value = self._file.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    def restore_layout(self) -> bool:
        """Restore the panels' sizes, and say whether the window's size and place were remembered."""
        for name, splitter in self._splitters.items():
            splitter.restoreState(self._bytes(name))
        for name in _PANELS:
            self._actions[name].setChecked(self._file.value(name) not in ("false", False))
        return self._window.restoreGeometry(self._bytes("geometry"))

    def save_layout(self) -> None:
        if not self._window.isFullScreen():
            self._file.setValue("geometry", self._window.saveGeometry())
        for name, splitter in self._splitters.items():
            if splitter.isVisible():  # Until data is open, it has no real sizes.
                self._file.setValue(name, splitter.saveState())
        for name in _PANELS:
            self._file.setValue(name, self._actions[name].isChecked())
        self._file.sync()
