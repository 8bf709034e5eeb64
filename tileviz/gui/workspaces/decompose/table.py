"""Decompose's table of measures, with the bar of controls above it."""

from functools import partial

from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tileviz.engine.analysis.heatmaps.table import QUANTITY_TITLES
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice, action_button, icon_button, plain_label
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose.measuring import MEASURE_PAGES, Measuring
from tileviz.gui.workspaces.decompose.pages import GroupsPage, ObjectsPage, PicturesPage, chosen_quantity
from tileviz.gui.workspaces.decompose.table_view import SheetView

_QUANTITY_TIP = (
    "What is measured of each class: its share of the picture, its area, its number of objects, "
    "or their total length. A thin object's length follows its middle."
)


class TablePage:
    """One `view` shows the table of whichever page is chosen, and `bar` has its controls."""

    def __init__(self, workspace: Workspace) -> None:
        self._session = workspace.context.session
        self._actions = workspace.context.actions
        self.view = SheetView("Measures")
        self.view.picked.connect(lambda row: self._page.pick(row))
        self.measuring = Measuring(workspace, self.view)
        self.pictures = PicturesPage(self.measuring)
        self.objects = ObjectsPage(workspace)
        self.groups = GroupsPage(workspace, self.measuring)
        self.note = plain_label(wrap=True)
        self.note.setContentsMargins(12, 2, 12, 2)
        self._declare_actions()
        self._make_bar()

    def _declare_actions(self) -> None:
        command = partial(Command, workspace="decompose", order=1)
        self._actions.declare(
            Section.FIGURES,
            command(
                "copy_table",
                "Cop&y the table",
                self.view.copy,
                keys=("Ctrl+C",),
                icon="content-copy",
                enabled=lambda: self._page_name in MEASURE_PAGES and self.view.numbers.rowCount(),
            ),
        )
        self._actions.declare(
            Section.PANELS,
            command(
                "tall_table",
                "Table &beside the picture",
                self._session.redraw,
                icon="arrow-expand-vertical",
                starts_checked=False,
                enabled=lambda: self._page_name in ("table", "objects"),
            ),
        )

    def _make_bar(self) -> None:
        self.compared = Choice("Class", "The class that is plotted.")
        self.compared.setMinimumContentsLength(7)
        self.compared.chosen.connect(lambda name: self._session.look_in("decompose", shown=name))
        self.quantity = Choice("Quantity", _QUANTITY_TIP, QUANTITY_TITLES)
        self.quantity.setMinimumContentsLength(7)
        self.quantity.chosen.connect(lambda quantity: self._session.look_in("decompose", quantity=quantity))
        self.apply = action_button(self._actions["apply"])
        self.back = QToolButton()
        self.back.setText("Back to the project")
        self.back.clicked.connect(lambda: self.measuring.apply_to(None))
        self.tall = icon_button(self._actions["tall_table"])
        self.bar = QWidget()
        layout = QHBoxLayout(self.bar)
        layout.setContentsMargins(0, 0, 0, 0)
        copy = icon_button(self._actions["copy_table"])
        for widget in (self.compared, self.quantity, self.apply, self.back, copy, self.tall):
            layout.addWidget(widget)

    @property
    def _page_name(self) -> str:
        return self._session.document.view.decompose.bottom_panel

    @property
    def _page(self) -> PicturesPage | ObjectsPage | GroupsPage:
        if self._page_name == "objects":
            return self.objects
        return self.groups if self._page_name == "groups" else self.pictures

    @property
    def is_tall(self) -> bool:
        """Whether the table stands beside the picture, and not below it."""
        return self._actions.is_on("tall_table") and self._page_name in ("table", "objects")

    def show_document(self, document: Document) -> str:
        """Show the chosen page, and return the line that says what it is of."""
        page = self._page
        sheet, marked, status = page.contents(document)
        self.view.show_sheet(sheet, self.measuring.colours, marked)
        classes = self.groups.choices
        self.compared.show_value(self.groups.compared_class(document), classes)
        self.compared.setVisible(page is self.groups and len(classes) > 1)
        self.quantity.show_value(chosen_quantity(document))
        self.quantity.setVisible(page is not self.objects)
        self.tall.setVisible(page is not self.groups)
        is_applied = self.measuring.folder is not None
        self.apply.setVisible(not is_applied)
        self.back.setVisible(is_applied)
        return status

    def step(self, by: int) -> None:
        """Show the next or the previous picture of the table, in the order in which it lists them."""
        if self._page_name == "table":
            self.view.step(by)
        else:
            self.measuring.step(by)
