"""The controls that choose the mask: its family, its size, and the other masks that are ranked with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QDoubleSpinBox, QFileDialog, QMenu, QWidget

from tileviz.engine.errors import UserError
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import set_mask
from tileviz.engine.tiling.drawing import PREFIX
from tileviz.engine.tiling.families import FAMILIES, mask_name, parse_mask, split_name
from tileviz.engine.wording import counted
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice, plain_label
from tileviz.gui.widgets.dialogs import choose
from tileviz.gui.widgets.panels import Row

_MOST_PARAMETERS = 2
_OTHER_MASKS = (
    "rectangle:3x3",
    "rectangle:4x4",
    "diamond:3x3",
    "hexagon:1.5",
    "hexagon:2",
    "ellipse:4",
    "ellipse:8",
)


def _drawn_titles(document: Document) -> dict[str, str]:
    return {
        name: f"Drawn {place}, {counted(len(parse_mask(name)), 'tile')}"
        for place, name in enumerate(document.drawn_masks, 1)
    }


class MaskControls:
    """These controls choose the mask. `rows` go into `panel`, and `complain` says why a mask was refused."""

    def __init__(self, context: Context, panel: QWidget, complain: Callable[[str], None]) -> None:
        self._session = context.session
        self._panel = panel
        self._complain = complain
        self.family = Choice("Mask", "The tiles that every tiling is made of.")
        self.family.chosen.connect(self._set_family)
        self.sizes = [QDoubleSpinBox() for _ in range(_MOST_PARAMETERS)]
        for size in self.sizes:
            size.setKeyboardTracking(False)
            size.valueChanged.connect(self._resize)
        self._size_labels = [plain_label() for _ in self.sizes]
        self._size_rows = [
            Row(label, size) for label, size in zip(self._size_labels, self.sizes, strict=True)
        ]
        self.rows = [Row("Mask", self.family), Row(*self._size_rows)]

        self.others = QMenu(panel)
        self.others.aboutToShow.connect(self._fill_others)
        command = partial(Command, workspace="tilings", order=1)
        context.actions.declare(
            Section.MASK,
            command("open_mask", "&Open a mask file…", self._ask_for_file),
            command(
                "other_masks",
                "Also &rank other masks",
                menu=self.others,
                icon="layers-outline",
                short="Masks",
            ),
        )

    def show_document(self, document: Document) -> None:
        mask = document.tiling.mask
        family, values = (mask, ()) if mask.startswith(PREFIX) else split_name(mask)
        titles = {name: name.capitalize() for name in FAMILIES}
        self.family.show_value(family, titles | _drawn_titles(document))
        for place, row in enumerate(self._size_rows):
            row.setVisible(place < len(values))
        for place, value in enumerate(values):
            self._show_size(family, place, value)

    def _show_size(self, family_name: str, place: int, value: float) -> None:
        family = FAMILIES[family_name]
        parameter = family.parameters[place]
        size = self.sizes[place]
        label = self._size_labels[place]
        if label.text() == parameter and size.value() == value:
            return  # Setting it again would wipe what is being typed.
        with QSignalBlocker(size):
            size.setDecimals(0 if family.step == 1 else 1)
            size.setRange(1, family.largest)
            size.setSingleStep(family.step)
            size.setValue(value)
        size.setAccessibleName(parameter)
        label.setText(parameter)

    def _fill_others(self) -> None:
        document = self._session.document
        chosen = document.tiling.others
        titles = {name: parse_mask(name).title for name in (*_OTHER_MASKS, *chosen)} | _drawn_titles(document)
        titles.pop(document.tiling.mask, None)
        self.others.clear()
        for name, title in titles.items():
            if action := self.others.addAction(title, partial(self._toggle_other, name)):
                action.setCheckable(True)
                action.setChecked(name in chosen)

    def _toggle_other(self, name: str) -> None:
        chosen = self._session.document.tiling.others
        without = tuple(mask for mask in chosen if mask != name)
        self._session.adjust("Other masks", "tiling", others=without if name in chosen else (*chosen, name))

    def _ask_for_file(self) -> None:
        choose(self._panel, "Open a mask", QFileDialog.FileMode.ExistingFile, self._open, "Masks (*.json)")

    def _open(self, path: Path) -> None:
        self._session.attempt("Open a mask", lambda document: set_mask(document, read_mask(str(path)).name))

    def _set_family(self, name: str) -> None:
        """Use a family at its default size, or the drawn mask of this name."""
        self._set_mask(mask_name(name, FAMILIES[name].default) if name in FAMILIES else name)

    def _resize(self) -> None:
        family, old_values = split_name(self._session.document.tiling.mask)
        step = FAMILIES[family].step
        values = tuple(round(size.value() / step) * step for size in self.sizes[: len(old_values)])
        self._set_mask(mask_name(family, values))

    def _set_mask(self, mask: str) -> None:
        try:
            self._session.edit("Mask", set_mask(self._session.document, mask))
        except UserError as error:
            self._session.redraw()  # This puts the old values back.
            self._complain(str(error))
