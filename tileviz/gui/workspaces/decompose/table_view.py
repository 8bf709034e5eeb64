"""A sortable table of numbers. It reads them from arrays, so any number of rows is instant."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QRectF, Qt
from PyQt6.QtGui import QKeyEvent, QPainter
from PyQt6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from tileviz.engine.analysis.heatmaps.segmented import LEAST_SHARE
from tileviz.engine.io.tables import as_text
from tileviz.gui.library.classes import swatch
from tileviz.gui.widgets.controls import claims_arrow
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.shapes import faded
from tileviz.render.style import Role, colour

_ItemRole = Qt.ItemDataRole
#: A column is as wide as its heading and its first rows need, up to a limit.
_USUAL_NUMBER = "00,000.0"
_WIDEST = 240
_ROWS_FITTED = 30
#: Room for a cell's margins, and for a heading's swatch or its sign of sorting.
_PADDING = 8
_SIGN = 14
_CENTRE = Qt.AlignmentFlag.AlignCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Column(NamedTuple):
    """A column of numbers in the format `pattern`, or of `words`, which its numbers then index.

    One that belongs to a class has that `label`, and bars in its colour.
    """

    title: str
    pattern: str = ",.0f"
    label: str | None = None
    words: Sequence[str] = ()

    def shown(self, value: float) -> str:
        if np.isnan(value):
            return ""
        if self.words:
            return self.words[int(value)]
        if self.pattern == ".1%" and 0 < value < LEAST_SHARE:
            return "<0.1%"
        return format(value, self.pattern)

    def copied(self, value: float) -> object:
        """Return a value for a spreadsheet: a number is unrounded, and has no separator or unit."""
        if self.words or np.isnan(value):
            return as_text(self.shown(value))
        return np.format_float_positional(value, precision=10, fractional=False, trim="-")


class Sheet(NamedTuple):
    """A sheet is what the table shows: a column of names under `heading`, and `values`, (rows, columns).

    NaN is blank. Rows that are not `current` are greyed.
    """

    heading: str
    name: Callable[[int], str]
    columns: Sequence[Column]
    values: np.ndarray
    current: np.ndarray

    @property
    def titles(self) -> list[str]:
        return [self.heading, *(column.title for column in self.columns)]

    def as_tabbed_text(self, order: Sequence[int]) -> str:
        """Return these rows under their headings, as a spreadsheet pastes them. Outdated rows are blank."""
        values = np.where(self.current[:, None], self.values, np.nan)
        text = io.StringIO()
        writer = csv.writer(text, csv.excel_tab, lineterminator="\n")
        writer.writerow(map(as_text, self.titles))
        for row in order:
            writer.writerow([as_text(self.name(row)), *map(Column.copied, self.columns, values[row])])
        return text.getvalue()


EMPTY = Sheet("", str, (), np.empty((0, 0)), np.empty(0, bool))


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
        of_classes = [column.label is not None for column in sheet.columns]
        self.largest = np.nanmax(sheet.values[:, of_classes], initial=0)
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
        return 1 + len(self.sheet.columns)

    def value(self, index: QModelIndex) -> float:
        return self.sheet.values[self.order[index.row()], index.column() - 1] if index.column() else np.nan

    def colour_of(self, column: int) -> str | None:
        """Return the colour of a column's class, if it has one."""
        label = self.sheet.columns[column - 1].label if column else None
        return None if label is None else self.colours.get(label, "grey")

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        """Words are centred, so that they keep clear of the numbers before them."""
        if not column:
            return _LEFT
        return _CENTRE if self.sheet.columns[column - 1].words else _RIGHT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        name = self.sheet.titles[section]
        if role == _ItemRole.DisplayRole:
            return name
        if role == _ItemRole.ToolTipRole:
            return tooltip(f"{name}\nClick to sort by it.")
        if role == _ItemRole.DecorationRole and (own := self.colour_of(section)):
            return swatch(own)
        if role == _ItemRole.TextAlignmentRole:
            return _LEFT if self.colour_of(section) else self._alignment(section)
        if role == _ItemRole.InitialSortOrderRole and section:
            return Qt.SortOrder.DescendingOrder.value
        return None

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        row = int(self.order[index.row()])
        if role == _ItemRole.DisplayRole and not index.column():
            return self.sheet.name(row)
        if role == _ItemRole.DisplayRole:
            return self.sheet.columns[index.column() - 1].shown(self.value(index))
        if role == _ItemRole.ToolTipRole and not index.column():
            return tooltip(self.sheet.name(row))
        if role == _ItemRole.TextAlignmentRole:
            return self._alignment(index.column())
        if role == _ItemRole.ForegroundRole and not self.sheet.current[row]:
            return colour(Role.PlaceholderText)
        return None


class _Bars(QStyledItemDelegate):
    """Paints a bar in its class's colour under each number. The largest of all fills its cell."""

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        model = index.model()
        assert isinstance(model, _Model) and painter is not None
        if (own := model.colour_of(index.column())) and (value := model.value(index)) > 0:
            bar = QRectF(option.rect).adjusted(3, 3, -3, -3)
            bar.setWidth(max(bar.width() * value / model.largest, 1))
            painter.fillRect(bar, faded(own, 0.35))


class SheetView(QTableView):
    """This shows a sheet. A row is always known by its number in the sheet, however they are sorted."""

    #: The user clicked this row, or went to it with the keys.
    picked = Signal(int)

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
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        across.setHighlightSections(False)
        across.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        down.hide()
        down.setMinimumSectionSize(1)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.setSortingEnabled(True)
        across.sortIndicatorChanged.connect(self._sorted)
        self.clicked.connect(lambda index: self.picked.emit(int(self.numbers.order[index.row()])))

    def show_sheet(self, sheet: Sheet, colours: Mapping[str, str], marked: int | None) -> None:
        """Show a sheet with one row marked, which is scrolled to if it is a new one. Emits nothing."""
        self.numbers.colours = colours
        if sheet is not self.numbers.sheet:
            self._replace_sheet(sheet)
        if header := self.horizontalHeader():
            header.setVisible(sheet is not EMPTY)
        is_new = marked != self._marked
        self._marked = marked
        self._mark()
        if is_new and marked is not None:
            self.scrollTo(self.currentIndex().siblingAtColumn(max(self.columnAt(0), 0)))

    def _replace_sheet(self, sheet: Sheet) -> None:
        """Show another sheet. A column only grows for as long as the headings stay the same."""
        earlier = self.numbers.sheet.titles
        widths = list(map(self.columnWidth, range(len(earlier))))
        if sheet.heading != earlier[0]:
            self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.numbers.show(sheet)
        fitting = list(map(self._fitting_width, range(len(sheet.titles))))
        widths = list(map(max, widths, fitting)) if sheet.titles == earlier else fitting
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)

    def _fitting_width(self, column: int) -> int:
        sheet = self.numbers.sheet
        advance = self.fontMetrics().horizontalAdvance
        rows = range(min(len(sheet.values), _ROWS_FITTED))
        texts = (
            (sheet.columns[column - 1].words or [_USUAL_NUMBER]) if column else list(map(sheet.name, rows))
        )
        heading = advance(sheet.titles[column]) + _SIGN * (2 if self.numbers.colour_of(column) else 1)
        return min(max(heading, 0, *map(advance, texts)) + _PADDING, _WIDEST)

    @property
    def is_reordered(self) -> bool:
        return bool((np.diff(self.numbers.order) < 0).any())

    def step(self, by: int) -> None:
        """Pick a neighbour of the marked row, or else the first."""
        order = self.numbers.order
        if len(order):
            place = 0 if self._marked is None else int(np.argmax(order == self._marked)) + by
            self.picked.emit(int(order[min(max(place, 0), len(order) - 1)]))

    def copy(self) -> None:
        """Put the whole table on the clipboard, in the order on show."""
        if clipboard := QApplication.clipboard():
            clipboard.setText(self.numbers.sheet.as_tabbed_text(self.numbers.order.tolist()))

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
        if index.row() != before or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit(row)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)
