"""The line above the thumbnails that chooses which pictures are listed."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.names import folded
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice


def _is_labelled(sample: Sample) -> bool:
    return bool(sample.labels or sample.events or sample.has_places)


_KINDS: dict[str, Callable[[Sample], bool]] = {
    "all": lambda sample: True,
    "unlabelled": lambda sample: not _is_labelled(sample),
    "labelled": _is_labelled,
    "painted": lambda sample: bool(sample.paint),
}
_TIP = (
    "What is listed. “Found” lists those in which Decompose finds a class, "
    "and a click on a class above lists those that are labelled with it."
)


def filter_of(document: Document) -> tuple[object, ...]:
    """Return all that `filtered` reads of the view."""
    return document.only_class, document.only_found, document.view.only_kind, document.view.only_named


def filtered(document: Document, measures: Table | None) -> list[Sample]:
    """Return the samples that pass every filter. `measures` say where the classes are found."""
    samples = list(filter(_KINDS[document.view.only_kind], document.dataset.samples))
    if name := document.only_class:
        samples = [sample for sample in samples if name in sample.all_classes]
    if text := folded(document.view.only_named.strip()):
        samples = [sample for sample in samples if text in folded(sample.id)]
    if name := document.only_found:
        holding = measures.holding(name) if measures else set()
        samples = [sample for sample in samples if sample.path in holding]
    return samples


class FilterBar(QWidget):
    """The bar has a box for a part of the pictures' names, and a choice of their kind."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name = QLineEdit()
        self.name.setAccessibleName("Filter by name")
        self.name.setPlaceholderText("Name")
        self.name.setClearButtonEnabled(True)
        self.name.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.name.textEdited.connect(lambda text: session.look(only_named=text))
        self.name.returnPressed.connect(self.name.clearFocus)
        self.kind = Choice("Filter by kind", _TIP)
        self.kind.chosen.connect(self._choose)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 3)
        layout.setSpacing(4)
        layout.addWidget(self.name, stretch=1)
        layout.addWidget(self.kind, stretch=1)

    def _choose(self, option: tuple[str, str | None]) -> None:
        kind, found = option
        self._session.look(only_kind=kind, only_found=found)

    def show_document(self, document: Document) -> None:
        view = document.view
        options: dict[tuple[str, str | None], str] = {(kind, None): kind.capitalize() for kind in _KINDS}
        if view.workspace == "decompose":
            options |= {("all", name): f"Found: {name}" for name in document.known_classes}
        self.kind.show_value((view.only_kind, document.only_found), options)
        if self.name.text() != view.only_named:
            self.name.setText(view.only_named)
