"""A sortable table of numbers by class. It reads them from arrays, so any number of rows is instant."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QRectF, Qt
from PyQt6.QtGui import QKeyEvent, QPainter
from PyQt6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tileviz.gui.library.classes import swatch
from tileviz.gui.widgets.controls import claims_arrow
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.shapes import faded
from tileviz.render.style import Role, colour

_ItemRole = Qt.ItemDataRole
_NAME_WIDTH = 240
_CLASS_WIDTH = 112
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Sheet(NamedTuple):
    """A sheet is what the table shows: a column of names under `heading`, and `values`, (rows, classes).

    `pattern` formats a value, and NaN is blank. Rows that are not `current` are greyed.
    """

    heading: str
    name: Callable[[int], str]
    classes: Sequence[str]
    values: np.ndarray
    current: np.ndarray
    pattern: str


EMPTY = Sheet("Picture", str, (), np.empty((0, 0)), np.empty(0, bool), "")


class _Model(QAbstractTableModel):
    """`order` has the sheet's row for each of the table's. Column 0 has the names."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.sheet = EMPTY
        self.colours: Mapping[str, str] = {}
        self.order = np.empty(0, np.intp)
        self.largest = 0.0
        self._sorting = (0, Qt.SortOrder.AscendingOrder)

    def show(self, sheet: Sheet) -> None:
        is_reshaped = sheet.values.shape != self.sheet.values.shape
        if is_reshaped:
            self.beginResetModel()
        self.sheet = sheet
        self.largest = np.nanmax(sheet.values, initial=0)
        self.sort(*self._sorting)
        if is_reshaped:
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Sort by a column. Rows that have no number yet come last either way."""
        self._sorting = (column, order)
        values = self.sheet.values
        keys = values[:, column - 1] if 0 < column <= values.shape[1] else np.arange(len(values))
        self.order = np.argsort(keys if order == Qt.SortOrder.AscendingOrder else -keys, kind="stable")

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 1 + len(self.sheet.classes)

    def value(self, index: QModelIndex) -> float:
        return self.sheet.values[self.order[index.row()], index.column() - 1] if index.column() else np.nan

    def colour_of(self, column: int) -> str:
        return self.colours.get(self.sheet.classes[column - 1], "grey")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        name = self.sheet.classes[section - 1] if section else self.sheet.heading
        if role == _ItemRole.DisplayRole:
            return name
        if role == _ItemRole.ToolTipRole:
            return tooltip(f"{name}\nClick to sort by it.")
        if role == _ItemRole.DecorationRole and section:
            return swatch(self.colour_of(section))
        if role == _ItemRole.InitialSortOrderRole and section:
            return Qt.SortOrder.DescendingOrder.value
        return None

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        row = int(self.order[index.row()])
        if role == _ItemRole.DisplayRole and not index.column():
            return self.sheet.name(row)
        if role == _ItemRole.DisplayRole:
            value = self.value(index)
            return "" if np.isnan(value) else format(value, self.sheet.pattern)
        if role == _ItemRole.ToolTipRole and not index.column():
            return tooltip(self.sheet.name(row))
        if role == _ItemRole.TextAlignmentRole:
            return _RIGHT if index.column() else _LEFT
        if role == _ItemRole.ForegroundRole and not self.sheet.current[row]:
            return colour(Role.PlaceholderText)
        return None


class _Bars(QStyledItemDelegate):
    """Paints a bar in its class's colour under each number. The largest of all fills its cell."""

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        model = index.model()
        assert isinstance(model, _Model) and painter is not None
        if (value := model.value(index)) > 0:
            bar = QRectF(option.rect).adjusted(3, 3, -3, -3)
            bar.setWidth(max(bar.width() * value / model.largest, 1))
            painter.fillRect(bar, faded(model.colour_of(index.column()), 0.35))


class SheetView(QTableView):
    """This shows a sheet. A row is always known by its number in the sheet, however they are sorted."""

    #: The user clicked this row, or pressed Enter on it.
    opened = Signal(int)
    #: The user's arrow keys moved to this row.
    reached = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.numbers = _Model(self)
        self._marked: int | None = None
        self.setAccessibleName(name)
        self.setModel(self.numbers)
        self.setItemDelegate(_Bars(self))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setAutoScroll(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        across = self.horizontalHeader()
        down = self.verticalHeader()
        assert across is not None and down is not None
        across.setDefaultSectionSize(_CLASS_WIDTH)
        across.setDefaultAlignment(_LEFT)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        across.setHighlightSections(False)
        across.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        down.hide()
        down.setMinimumSectionSize(1)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.setColumnWidth(0, _NAME_WIDTH)
        self.setSortingEnabled(True)
        across.sortIndicatorChanged.connect(self._sorted)
        self.clicked.connect(lambda index: self.opened.emit(int(self.numbers.order[index.row()])))

    def show_sheet(self, sheet: Sheet, colours: Mapping[str, str], marked: int | None) -> None:
        """Show a sheet with one row marked, which is scrolled to if it is a new one. Emits nothing."""
        self.numbers.colours = colours
        if sheet is not self.numbers.sheet:
            name_width = self.columnWidth(0)
            self.numbers.show(sheet)
            self.setColumnWidth(0, name_width)
        is_new = marked != self._marked
        self._marked = marked
        self._mark()
        if is_new and marked is not None:
            self.scrollTo(self.currentIndex().siblingAtColumn(max(self.columnAt(0), 0)))

    def _sorted(self) -> None:
        self._mark()
        self.scrollToTop()

    def _mark(self) -> None:
        if self._marked is None:
            self.clearSelection()
        else:
            self.selectRow(int(np.argmax(self.numbers.order == self._marked)))
        for part in (self.horizontalHeader(), self):
            if part and (viewport := part.viewport()):
                viewport.update()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        index = self.currentIndex()
        if not (event and index.isValid()):
            return
        row = int(self.numbers.order[index.row()])
        self.scrollTo(index)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit(row)
        elif index.row() != before:
            self.reached.emit(row)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)
