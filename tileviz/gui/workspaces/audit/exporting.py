"""Export the dataset as the user has mended it: the dialog that asks how, and the job that writes it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPushButton, QWidget

from tileviz.engine.analysis.cleaning.resplit import shares_of
from tileviz.engine.analysis.cleaning.run import Choices, Source, check_choices, emptied_note, export_dataset
from tileviz.engine.errors import UserError
from tileviz.engine.io.writers.dataset_folder import has_earlier_export
from tileviz.engine.io.writers.layouts import LAYOUTS
from tileviz.engine.io.writers.own_labels import FORMATS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted, sentences
from tileviz.gui.labelling.exporting import label_export
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Exporter
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.dialogs import present, tell
from tileviz.gui.widgets.note import Note
from tileviz.gui.workspaces.base import Extent

_USUAL_SIZES = "70, 15, 15"
_WIDTH = 440


def _usual_kind(document: Document) -> str:
    """Return the format that loses the least of a dataset's labels."""
    samples = document.dataset.samples
    if any(sample.label_images or sample.paint for sample in samples):
        return "labels"
    if document.dataset.counts["boxes"]:
        return "coco"
    return "csv" if any(len(sample.labels) > 1 or sample.events for sample in samples) else "folders"


class DatasetDialog(QDialog):
    """This dialog asks how to export, and says at once what a format cannot hold."""

    def __init__(self, parent: QWidget, document: Document, extent: Extent, resplit: bool) -> None:
        super().__init__(parent)
        self._document = document
        self._extent = extent
        dataset = document.dataset
        self.setWindowTitle("Export dataset")
        self.setMinimumWidth(_WIDTH)

        titles = {name: layout.title for name, layout in LAYOUTS.items()}
        self.kind = Choice("Format", "How the pictures and their labels are laid out.", titles)
        self.kind.show_value(_usual_kind(document))
        extents = {"all": f"All {counted(len(dataset.samples), dataset.noun)}"}
        if 0 < len(extent.samples) < len(dataset.samples):
            extents["some"] = f"Only {extent.pictures}"
        self.pictures = Choice("Pictures", "Select or filter pictures to export only those.", extents)
        self.pictures.show_value("all")
        self.resplit = QCheckBox("Draw a new &split, with copies and groups on one side")
        self.resplit.setChecked(resplit)
        self.sizes = QLineEdit(_USUAL_SIZES)
        self.blank = QCheckBox("Make the ignored areas &black")
        self.only_labels = QCheckBox("Write only &labels, which may go beside the pictures")
        self.note = Note(lines=3)
        self.proceed = QPushButton("Choose a folder…")
        self._lay_out()

        for choice in (self.kind, self.pictures):
            choice.currentIndexChanged.connect(self._refresh)
        for box in (self.resplit, self.blank, self.only_labels):
            box.toggled.connect(self._refresh)
        self.sizes.textChanged.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.proceed, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Format", self.kind)
        form.addRow("&Pictures", self.pictures)
        form.addRow(self.resplit)
        form.addRow("&Train, val, test (%)", self.sizes)
        for row in (self.blank, self.only_labels, self.note, buttons):
            form.addRow(row)

    @property
    def kind_name(self) -> str:
        return list(LAYOUTS)[self.kind.currentIndex()]

    @property
    def source(self) -> Source:
        document = self._document
        dataset = document.dataset
        if self.pictures.currentIndex():
            dataset = replace(dataset, samples=tuple(self._extent.samples))
        return Source(dataset, document.inputs, document.left_out, is_edited=True)

    @property
    def choices(self) -> Choices:
        shares = shares_of(self.sizes.text()) if _is_on(self.resplit) else None
        return Choices(self.kind_name, shares, _is_on(self.blank))

    def _refresh(self) -> None:
        self.only_labels.setEnabled(self.kind_name in FORMATS)
        is_whole = not _is_on(self.only_labels)
        self.resplit.setEnabled(is_whole)
        self.sizes.setEnabled(_is_on(self.resplit))
        self.blank.setEnabled(is_whole and bool(self._document.ignored))
        try:
            self.note.setText(self._outlook(is_whole))
            self.proceed.setEnabled(True)
        except UserError as error:
            self.note.setText(str(error))
            self.proceed.setEnabled(False)

    def _outlook(self, is_whole: bool) -> str:
        """Return what to know before exporting. Raise `UserError` if these choices will not do."""
        source = self.source
        if not is_whole:
            LAYOUTS[self.kind_name].check(source.dataset)
            return "In the dataset's own folder, the labels are read whenever you open it."
        layout = check_choices(source, self.choices)
        where = "The export goes into an empty folder. Your own files stay as they are."
        emptied = None if _is_on(self.resplit) else emptied_note(source.dataset, source.dataset.samples)
        return sentences(emptied, layout.loss_note(source.dataset.samples), where)


def _is_on(box: QCheckBox) -> bool:
    return box.isEnabled() and box.isChecked()


def _write(source: Source, choices: Choices, folder: Path, progress: Progress) -> str:
    return export_dataset(source, choices, folder, progress).text


class DatasetExporting:
    """This declares the actions that export the dataset, and hands their work to the `Exporter`."""

    def __init__(
        self, window: QWidget, context: Context, exporter: Exporter, extent: Callable[[], Extent]
    ) -> None:
        self._window = window
        self._session = context.session
        self._exporter = exporter
        self._extent = extent
        declare = partial(Command, enabled=lambda: not exporter.job.running, order=2)
        context.actions.declare(
            Section.DATASET,
            declare(
                "export_dataset", "Export dataset…", partial(self._ask, False), icon="database-export-outline"
            ),
            declare("resplit", "New split…", partial(self._ask, True), icon="call-split", workspace="audit"),
        )
        exporter.trailing_actions = [context.actions["export_dataset"]]

    def _ask(self, resplit: bool) -> None:
        dialog = DatasetDialog(self._window, self._session.document, self._extent(), resplit)
        dialog.accepted.connect(lambda: self._ask_where(dialog))
        present(dialog)

    def _ask_where(self, dialog: DatasetDialog) -> None:
        source = dialog.source
        if _is_on(dialog.only_labels):
            export = label_export(self._session.document.dataset, source.dataset.samples)
            self._exporter.ask(export, dialog.kind_name)
        else:
            self._exporter.ask_for_folder(partial(self._start, source, dialog.choices))

    def _start(self, source: Source, choices: Choices, folder: Path) -> None:
        start = partial(self._exporter.start, partial(_write, source, choices), folder)
        if has_earlier_export(folder):
            tell(self._window, f"This would replace the earlier export in {folder}.", {"Replace": start})
        else:
            start()
