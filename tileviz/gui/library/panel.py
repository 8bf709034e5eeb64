"""The left panel, put together."""

from collections.abc import Mapping
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.project.document import Document
from tileviz.gui.library.classes import ClassList
from tileviz.gui.library.thumbnails import FilterBar, Thumbnails
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import icon_button


class Library(QSplitter):
    """The library shows the classes above the thumbnails, with buttons and a filter between them."""

    def __init__(self, context: Context) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.classes = ClassList(context.session)
        self.thumbnails = Thumbnails(context)
        self.filter = FilterBar(context.session)
        self.buttons = {
            name: icon_button(context.actions[name], named=True)
            for name in ("label", "edit_boxes", "add_files")
        }
        self.addWidget(self.classes)
        self.addWidget(self._buttons_over_thumbnails())
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(1, 1)
        self.setSizes([205, 400])
        self._actions = context.actions
        step = self.thumbnails.step
        context.actions.declare(
            Section.STEPS,
            Command("next_picture", "Ne&xt picture", partial(step, 1), keys=("Down",)),
            Command("previous_picture", "&Previous picture", partial(step, -1), keys=("Up",)),
        )

    def _buttons_over_thumbnails(self) -> QWidget:
        bar = QHBoxLayout()
        bar.setContentsMargins(2, 2, 2, 2)
        for button in self.buttons.values():
            bar.addWidget(button)
        widget = QWidget()
        layout = QVBoxLayout(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(bar)
        layout.addWidget(self.filter)
        layout.addWidget(self.thumbnails)
        return widget

    def _groups(self, document: Document) -> set[str]:
        """Return the picture labels that are only groups, since Decompose finds or paints other classes."""
        if document.view.workspace != "decompose":
            return set()
        groups = set(document.colours).difference(document.brush_classes)
        awaits_paint = self._actions.is_on("paint") and not document.model
        return groups if awaits_paint else groups.difference(document.known_classes)

    def show_document(
        self,
        document: Document,
        ticked: tuple[str, ...] | None,
        ratings: Mapping[str, float] | None,
        measures: Table | None,
    ) -> None:
        groups = self._groups(document)
        listed = [name for name in document.colours if name not in groups or name == document.only_class]
        self.classes.show_document(document, ticked, listed)
        self.thumbnails.groups = groups
        self._actions["next_picture"].setText(f"Ne&xt {document.dataset.noun}")
        self._actions["previous_picture"].setText(f"&Previous {document.dataset.noun}")
        self.filter.show_document(document)
        self.thumbnails.show_document(document, ratings, measures)
