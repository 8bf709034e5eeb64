"""Create, rename, recolour and remove classes, and give them to pictures."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QColorDialog, QMenu, QWidget

from tileviz.engine.dataset.model import samples_noun
from tileviz.engine.project import edits
from tileviz.gui.library.classes import ClassList, swatch
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.actions import Actions, Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.dialogs import ask_text, present

#: Asks the user for a class's name, and passes it on.
AskForClass = Callable[[Callable[[str], object]], None]
_NEW_CLASS = object()


class ClassChoice(Choice):
    """This drop-down list offers the classes and "New class…". `then` gets the chosen name."""

    def __init__(self, tip: str, session: Session, ask: AskForClass, then: Callable[[str], object]) -> None:
        super().__init__("Class", tip)
        self._session = session
        self.setMinimumContentsLength(14)

        def chosen(label: object) -> None:
            if isinstance(label, str):
                then(label)
            else:
                session.redraw()  # This shows the old class until the new one has a name.
                ask(then)

        self.chosen.connect(chosen)

    def show_class(self, label: str | None) -> None:
        names = {name: name for name in self._session.document.colours}
        self.show_value(label or _NEW_CLASS, {**names, _NEW_CLASS: "New class…"})


class Labelling:
    """This handles the commands for the class that is chosen in the list, and for the selected pictures."""

    def __init__(self, window: QWidget, context: Context, classes: ClassList, thumbnails: Thumbnails) -> None:
        self._window = window
        self._session = context.session
        self._thumbnails = thumbnails
        self.menu = QMenu(window)
        self.menu.aboutToShow.connect(self._fill_menu)
        self._declare(context.actions)
        context_menus = {
            classes: ("new_class", "rename_class", "recolour_class", "remove_class"),
            thumbnails: ("label", "add_files", "remove_pictures"),
        }
        for widget, names in context_menus.items():
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            widget.addActions(context.actions[name] for name in names)

    def _declare(self, actions: Actions) -> None:
        def class_chosen() -> bool:
            return self._session.document.only_class is not None

        actions.declare(
            Section.PICTURES,
            Command("label", "&Label the selection", menu=self.menu, icon="tag-outline", short="Label"),
            Command("remove_pictures", "Remove the selection from the data&set", self._remove_pictures),
        )
        actions.declare(
            Section.CLASSES,
            Command("new_class", "&New class…", self.new_class, keys=("Ctrl+N",)),
            Command("rename_class", "Rena&me class…", self._rename, keys=("F2",), enabled=class_chosen),
            Command("recolour_class", "Re&colour class…", self._recolour, enabled=class_chosen),
            Command("remove_class", "Remo&ve class", self._remove_class, enabled=class_chosen),
        )

    def _remove_class(self) -> None:
        self._session.attempt("Remove class", edits.rename_class, self._chosen, None)

    def _remove_pictures(self) -> None:
        self._session.attempt("Remove pictures", edits.remove_samples, self._ids())

    @property
    def _chosen(self) -> str:
        return self._session.document.view.only_class or ""

    def _ids(self) -> set[str]:
        return {sample.id for sample in self._thumbnails.selected()}

    def ask_for_class(self, then: Callable[[str], object]) -> None:
        def named(text: str) -> None:
            then(edits.class_name(text, self._session.document))

        ask_text(self._window, "New class", "Name:", "", named)

    def new_class(self) -> None:
        self.ask_for_class(partial(self._session.attempt, "New class", edits.add_class))

    def _rename(self) -> None:
        old = self._chosen

        def rename(text: str) -> None:
            new = edits.class_name(text, self._session.document)
            if new == old:  # Only its spelling changes, so take it as it was typed.
                new = " ".join(text.split())
            self._session.attempt("Rename class", edits.rename_class, old, new)

        ask_text(self._window, "Rename class", "Name (that of another class merges the two):", old, rename)

    def _recolour(self) -> None:
        name = self._chosen
        dialog = QColorDialog(QColor(self._session.document.colours[name]), self._window)
        dialog.colorSelected.connect(
            lambda colour: self._session.attempt("Recolour class", edits.recolour_class, name, colour.name())
        )
        present(dialog)

    def _fill_menu(self) -> None:
        ids = self._ids()
        attempt = self._session.attempt

        def label_as(name: str) -> None:
            attempt("Label", edits.set_labels, ids, (name,))

        self.menu.clear()
        noun = samples_noun(self._thumbnails.selected())
        self.menu.addSection(f"This {noun} is" if len(ids) == 1 else f"These {len(ids):,} {noun}s are")
        also = QMenu("Also", self.menu)
        self.menu.aboutToShow.connect(also.deleteLater)
        for name, colour in self._session.document.colours.items():
            text = name.replace("&", "&&")
            icon = swatch(colour)
            self.menu.addAction(icon, text, partial(label_as, name))
            also.addAction(icon, text, partial(attempt, "Label", edits.add_label, ids, name))
        self.menu.addAction("A new class…", lambda: self.ask_for_class(label_as))
        self.menu.addSeparator()
        also.setEnabled(not also.isEmpty())
        self.menu.addMenu(also)
        self.menu.addAction("No label", partial(attempt, "Remove labels", edits.set_labels, ids, ()))
