"""A grid of painted cards that stays instant with millions of them.

It is a table with fixed sections, because a QListView lays out every item at each resize.
"""

from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QRectF, QSize, Qt
from PyQt6.QtGui import QFontMetricsF, QPainter, QResizeEvent
from PyQt6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tileviz.gui.widgets.controls import claims_arrow
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.shapes import faded, pen
from tileviz.render.style import Role, colour, font


def paint_line(painter: QPainter, rect: QRectF, left: str, right: str = "", *, strong: bool = False) -> None:
    """A line of a card's text. The left part gives way if both do not fit."""
    middle = Qt.AlignmentFlag.AlignVCenter
    painter.setFont(font(11))
    painter.setPen(colour(Role.PlaceholderText))
    painter.drawText(rect, middle | Qt.AlignmentFlag.AlignRight, right)
    room = rect.width() - QFontMetricsF(painter.font()).horizontalAdvance(right) - 4 * bool(right)
    if strong:
        painter.setFont(font(12, bold=True))
        painter.setPen(colour(Role.Text))
    painter.drawText(
        rect, middle, QFontMetricsF(painter.font()).elidedText(left, Qt.TextElideMode.ElideRight, room)
    )


class _Slots(QAbstractTableModel):
    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self.count, self.columns = 0, 1
        self.describe: Callable[[int], str] = str

    def number(self, index: QModelIndex) -> int | None:
        number = index.row() * self.columns + index.column()
        return number if index.isValid() and number < self.count else None

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return -(-self.count // self.columns)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return self.columns

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        return Qt.ItemFlag.NoItemFlags if self.number(index) is None else super().flags(index)

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        number = self.number(index)
        if number is not None and role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.describe(number))
        return (
            self.describe(number)
            if number is not None and role == Qt.ItemDataRole.AccessibleTextRole
            else None
        )


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        grid = self.parent()
        assert isinstance(grid, CardGrid) and painter is not None
        if (number := grid.slots.number(index)) is None:
            return
        painter.save()
        painter.fillRect(option.rect, colour(Role.Base))  # Over the style's own selection colour.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = QRectF(option.rect).adjusted(2, 2, -2, -2)
        if grid.is_marked(number):
            painter.setPen(pen(colour(Role.Highlight), 2))
            painter.setBrush(faded(colour(Role.Highlight), 0.14))
            painter.drawRoundedRect(card, 6, 6)
        grid.paint_card(
            painter, card.adjusted(grid.padding, grid.padding, -grid.padding, -grid.padding), number
        )
        painter.restore()


class CardGrid(QTableView):
    """Subclasses paint and describe card `number`. Cards are about `card` large and fill the width."""

    picked = Signal(int)
    padding = 5

    def __init__(self, name: str, card: QSize, *, own_arrows: bool = False) -> None:
        super().__init__()
        self._card, self._own_arrows, self._quiet = card, own_arrows, False
        self.current: int | None = None
        self.slots = _Slots(self)
        self.slots.describe = self.describe
        self.setAccessibleName(name)
        self.setModel(self.slots)
        self.setItemDelegate(_Delegate(self))
        self.setShowGrid(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None and down is not None
        across.hide()
        down.hide()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(card.height())
        self.setMinimumHeight(card.height())
        self.clicked.connect(self._pick)

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        raise NotImplementedError

    def describe(self, number: int) -> str:
        raise NotImplementedError

    def is_marked(self, number: int) -> bool:
        return number == self.current

    def index_of(self, number: int) -> QModelIndex:
        return self.slots.index(*divmod(number, self.slots.columns))

    def in_view(self) -> range:
        first = max(self.rowAt(0), 0) * self.slots.columns
        return range(
            first,
            min(first + (self.height() // self._card.height() + 2) * self.slots.columns, self.slots.count),
        )

    def show_cards(self, count: int, current: int | None = None) -> None:
        """Repaint, and bring `current` into view if it has changed. Emits nothing."""
        columns = max((self.width() - 16) // self._card.width(), 1)
        reshaped = (count, columns) != (self.slots.count, self.slots.columns)
        self._quiet = True
        if reshaped:
            self.slots.beginResetModel()
            self.slots.count, self.slots.columns = count, columns
            self.slots.endResetModel()
        if current is not None and (reshaped or current != self.current):
            if self.currentIndex() != self.index_of(current):
                selection = self.selectionModel()
                assert selection is not None
                selection.setCurrentIndex(self.index_of(current), selection.SelectionFlag.ClearAndSelect)
            self.scrollTo(self.index_of(current))
        self.current, self._quiet = current, False
        if viewport := self.viewport():
            viewport.update()

    def step(self, by: int) -> None:
        """Pick a neighbour of the current card, or else the first."""
        if self.slots.count:
            self.picked.emit(
                0 if self.current is None else min(max(self.current + by, 0), self.slots.count - 1)
            )

    def _pick(self, index: QModelIndex) -> None:
        if not self._quiet and (number := self.slots.number(index)) is not None:
            self.picked.emit(number)

    def keyPressEvent(self, event: Any) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self._pick(self.currentIndex())

    def event(self, event: QEvent | None) -> bool:
        return (getattr(self, "_own_arrows", False) and claims_arrow(event)) or super().event(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.show_cards(self.slots.count, self.current)
