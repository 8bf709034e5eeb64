"""Actions are declared once, by the panel that handles them, and feed the menus, buttons and shortcuts.

A declaration says when its action is enabled. `Actions.apply_conditions` asks them all after each refresh,
and nothing else enables or disables an action, so no panel can override another.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import NamedTuple, cast

from PyQt6.QtCore import QObject
from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMainWindow, QMenu, QTreeView, QWidget

from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.theme import icon

Condition = Callable[[], object]
#: The sections whose actions change the picture on show.
_EDITING = (Section.PICTURES, Section.BOXES, Section.PAINT, Section.EVENTS)


def _always() -> bool:
    return True


@dataclass(frozen=True)
class Command:
    """A command is the declaration of one action: how it looks, what it does and when it works."""

    name: str
    text: str
    #: What the action does. It is None only if the action opens a `menu` or has shared handlers.
    run: Callable[[], object] | None = None
    _: KW_ONLY
    menu: QMenu | None = None
    keys: tuple[str, ...] = ()
    icon: str = ""
    #: The text on a button, where that is shorter.
    short: str = ""
    #: Where several panels fill one section of a menu, lower numbers come first.
    order: int = 0

    #: This is asked only when the three fields below allow the action.
    enabled: Condition = _always
    needs_data: bool = True
    #: The name of the only workspace in which the action works, if there is one.
    workspace: str | None = None
    while_presenting: bool = False

    #: This makes the action a switch that shows some state which is held elsewhere.
    checked: Condition | None = None
    #: This makes the action a switch that holds its own state.
    starts_checked: bool | None = None
    #: A tool is a switch that takes over the canvas, so at most one is on.
    tool: bool = False


class Handler(NamedTuple):
    """A handler is one thing that an action can do, with the condition under which it does that."""

    run: Callable[[], object]
    applies: Condition


class Situation(NamedTuple):
    """The situation holds the facts that bear on every action. With no data open there is no workspace."""

    workspace: str | None
    presenting: bool
    #: Whether the picture on show is an applied folder's, which the project does not have.
    visiting: bool = False


def add_note(menu: QMenu, text: str) -> None:
    """Add a greyed line that says why a menu has nothing to offer."""
    if note := menu.addAction(text):
        note.setEnabled(False)


class Actions(dict[str, QAction]):
    """This holds the window's actions by name.

    Until `build_menus` is called, a panel may ask for an action that another has yet to declare.
    """

    def __init__(self, window: QMainWindow) -> None:
        super().__init__()
        self._window = window
        self.declared: dict[str, Command] = {}
        self.handlers: dict[str, list[Handler]] = defaultdict(list)
        self.menus: dict[str, QMenu] = {}
        self._sections: dict[Section, list[Command]] = {section: [] for section in Section}
        self._tools = QActionGroup(window)
        self._tools.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)

    def __missing__(self, name: str) -> QAction:
        if self.menus:
            raise KeyError(name)
        self[name] = QAction(self._window)
        return self[name]

    def declare(self, section: Section, *commands: Command) -> None:
        """Make an action of each command, for this section of the menus."""
        for command in commands:
            if command.name in self.declared:
                raise ValueError(f"The action {command.name} is declared twice.")
            self.declared[command.name] = command
            self._sections[section].append(command)
            self._configure(self[command.name], command)
            if command.run:
                self.share(command.name, command.run, when=_always)

    def share(self, name: str, run: Callable[[], object], *, when: Condition) -> None:
        """Add a handler to an action that several panels share. It is enabled while any of them applies."""
        self.handlers[name].append(Handler(run, when))

    def _configure(self, action: QAction, command: Command) -> None:
        action.setText(command.text)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        plain_text = action.iconText()
        action.setToolTip(f"{plain_text} ({command.keys[0]})" if command.keys else plain_text)
        action.setIconText(command.short)
        action.setCheckable(command.tool or command.checked is not None or command.starts_checked is not None)
        action.setChecked(bool(command.starts_checked))
        if command.icon:
            action.setIcon(icon(command.icon))
        if command.menu is not None:
            action.setMenu(command.menu)
        if command.tool:
            self._tools.addAction(action)
        action.triggered.connect(partial(self._run, command.name))
        self._window.addAction(action)  # So that shortcuts work while the menu bar is hidden.

    def _run(self, name: str, _checked: bool = False) -> None:
        if handler := self._handler_that_applies(name):
            handler.run()

    def _handler_that_applies(self, name: str) -> Handler | None:
        return next((handler for handler in self.handlers[name] if handler.applies()), None)

    def commands_in(self, section: Section) -> list[Command]:
        """Return a section's commands in the order in which its menu shows them."""
        return sorted(self._sections[section], key=lambda command: command.order)

    def build_menus(self) -> None:
        """Fill the menu bar, once every panel has declared its actions."""
        if undeclared := self.keys() - self.declared.keys():
            raise ValueError(f"These actions are used but never declared: {sorted(undeclared)}")
        bar = self._window.menuBar()
        assert bar is not None
        for section in Section:
            title = section.menu_title
            if title not in self.menus:
                self.menus[title] = QMenu(title, self._window)
                bar.addMenu(self.menus[title])
            self.menus[title].addSeparator()
            self.menus[title].addActions(self[command.name] for command in self.commands_in(section))

        application = cast(QApplication, QApplication.instance())
        link = application.focusChanged.connect(self._yield_space_bar)
        self._window.destroyed.connect(lambda: QObject.disconnect(link))

    def _yield_space_bar(self, _before: QWidget | None, focused: QWidget | None) -> None:
        """Leave the space bar to a button, list or tick box while that has the focus."""
        keys = list(self.declared["play"].keys)
        if isinstance(focused, QAbstractButton | QComboBox | QTreeView):
            keys.remove("Space")
        self["play"].setShortcuts([QKeySequence(key) for key in keys])

    def is_on(self, name: str) -> bool:
        """Say whether a switch is on. Unlike its tick, the answer is right even during a refresh."""
        checked = self.declared[name].checked
        return bool(checked()) if checked else self[name].isChecked()

    @property
    def tool(self) -> QAction | None:
        """The switch of the tool that is in use, if any."""
        return self._tools.checkedAction()

    def put_tool_away(self) -> None:
        if tool := self.tool:
            tool.setChecked(False)

    def keep_tools_of(self, workspace: str) -> None:
        """Put away the tool in use if it belongs to another workspace than this."""
        for name, command in self.declared.items():
            if command.tool and command.workspace not in (None, workspace):
                self[name].setChecked(False)

    def apply_conditions(self, situation: Situation) -> None:
        """Enable and tick every action as its declaration says."""
        for name, command in self.declared.items():
            self[name].setEnabled(self._is_enabled(command, situation))
            if command.checked and situation.workspace is not None:
                self[name].setChecked(bool(command.checked()))

    def _is_enabled(self, command: Command, situation: Situation) -> bool:
        if situation.presenting and not command.while_presenting:
            return False
        if command.needs_data and situation.workspace is None:
            return False
        if command.workspace not in (None, situation.workspace):
            return False
        if situation.visiting and any(command in self._sections[section] for section in _EDITING):
            return False
        if not command.enabled():
            return False
        return command.menu is not None or self._handler_that_applies(command.name) is not None
