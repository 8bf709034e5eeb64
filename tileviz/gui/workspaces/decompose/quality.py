"""The panel that says how far the heatmaps can be trusted, in all and class by class."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from tileviz.engine.analysis.heatmaps.quality import ClassQuality, Quality
from tileviz.gui.widgets.note import Note
from tileviz.gui.widgets.theme import tooltip

#: Each column's heading and its tooltip.
_COLUMNS = {
    "Class": "The worst class comes first.",
    "IoU": "How well the class's area overlaps its true place, from 0 to 1. False finds lower it.",
    "Found": "In how many of the unseen examples that have the class it was found.",
    "False": "In how many of the unseen examples without the class it was found.",
}
_IOU_COLUMN = 1
_GAP = 4
_ROWS_SHOWN = 4
_NOTE_LINES = 6


def _worst_first(entry: tuple[str, ClassQuality]) -> float:
    _, own = entry
    return own.found / own.pictures if own.iou is None else own.iou


class QualityPanel(QWidget):
    """A sentence on the quality of all the classes together, above a table with a row for each.

    Its height is fixed, so that the controls below it stay put while it is measured again.
    """

    def __init__(self) -> None:
        super().__init__()
        self.note = Note(_NOTE_LINES, quiet=True)
        self.table = QTreeWidget()
        self.table.setAccessibleName("Quality of each class")
        self.table.setRootIsDecorated(False)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        headings = QTreeWidgetItem(list(_COLUMNS))
        for column, tip in enumerate(_COLUMNS.values()):
            headings.setToolTip(column, tooltip(tip))
        self.table.setHeaderItem(headings)
        header = self.table.header()
        assert header is not None
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(1)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.hide()
        self._shown: Quality | None = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(_GAP)
        layout.addWidget(self.note)
        layout.addWidget(self.table)
        rows = _ROWS_SHOWN * self.fontMetrics().lineSpacing()
        self.table.setFixedHeight(header.sizeHint().height() + rows + 2 * self.table.frameWidth())
        self.setFixedHeight(self.note.sizeHint().height() + self.table.height() + _GAP)

    def text(self) -> str:
        return self.note.text()

    def show_quality(self, note: str, quality: Quality | None) -> None:
        self.note.setText(note)
        if quality is self._shown:
            return
        self._shown = quality
        self.table.clear()
        self.table.setVisible(quality is not None)
        if quality is None:
            return
        for name, own in sorted(quality.classes.items(), key=_worst_first):
            iou = "" if own.iou is None else f"{own.iou:.2f}"
            item = QTreeWidgetItem([name, iou, f"{own.found}/{own.pictures}", str(own.found_in_others)])
            for column in range(len(_COLUMNS)):
                item.setToolTip(column, tooltip(f"{name}: {own}."))
            self.table.addTopLevelItem(item)
        self.table.setColumnHidden(_IOU_COLUMN, all(own.iou is None for own in quality.classes.values()))
