"""A grid of painted cards that stays instant with millions of them.

It is a table with fixed sections, because a QListView lays out every item at each resize.
"""

import math
from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QRectF, QSize, Qt
from PyQt6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QResizeEvent
from PyQt6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tileviz.gui.widgets.controls import claims_arrow
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.shapes import faded, pen
from tileviz.render.style import Role, colour, font

_SCROLL_BAR_WIDTH = 16


def line_width(left: str, right: str) -> float:
    """Return the room in which `paint_line` cuts nothing from a strong line."""
    bold, plain = QFontMetricsF(font(12, bold=True)), QFontMetricsF(font(11))
    return bold.horizontalAdvance(left) + plain.horizontalAdvance(f"  {right}")


def paint_line(painter: QPainter, rect: QRectF, left: str, right: str = "", *, strong: bool = False) -> None:
    """Paint a line of a card's text. If both parts do not fit, they get smaller, and then the left is cut."""
    middle = Qt.AlignmentFlag.AlignVCenter
    is_tight = QFontMetricsF(font(11)).horizontalAdvance(f"{left}  {right}") > rect.width()
    painter.setFont(font(10 if is_tight and not strong else 11))
    painter.setPen(colour(Role.PlaceholderText))
    painter.drawText(rect, middle | Qt.AlignmentFlag.AlignRight, right)
    room = rect.width() - QFontMetricsF(painter.font()).horizontalAdvance(right)
    if right:
        room -= 4
    if strong:
        painter.setFont(font(12, bold=True))
        painter.setPen(colour(Role.Text))
    shown = QFontMetricsF(painter.font()).elidedText(left, Qt.TextElideMode.ElideRight, room)
    painter.drawText(rect, middle, shown)


class _Slots(QAbstractTableModel):
    """The places of `count` cards, in rows of `columns`. The last row may end in empty places."""

    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self.count = 0
        self.columns = 1
        self.describe: Callable[[int], str] = grid.describe

    def number(self, index: QModelIndex) -> int | None:
        """Return the number of the card in this place, or None if it is empty."""
        number = index.row() * self.columns + index.column()
        return number if index.isValid() and number < self.count else None

    def reshape(self, count: int, columns: int) -> None:
        self.beginResetModel()
        self.count = count
        self.columns = columns
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return math.ceil(self.count / self.columns)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return self.columns

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        return Qt.ItemFlag.NoItemFlags if self.number(index) is None else super().flags(index)

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        number = self.number(index)
        if number is None:
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.describe(number))
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.describe(number)
        return None


class _Delegate(QStyledItemDelegate):
    """Paints a card's ground, and leaves the rest to the grid."""

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        grid = self.parent()
        assert isinstance(grid, CardGrid) and painter is not None
        if (number := grid.slots.number(index)) is None:
            return
        painter.fillRect(option.rect, colour(Role.Base))  # Over the style's own selection colour.
        grid.paint_slot(painter, QRectF(option.rect), number)


class CardGrid(QTableView):
    """A grid of numbered cards, which subclasses paint and describe.

    Cards are about `card` large and fill the width. With `own_arrows`, the arrow keys move within the grid
    while it has the focus, instead of going to the window's shortcuts.
    """

    #: The number of the card that the user chose.
    picked = Signal(int)
    padding = 5
    _own_arrows = False  # Qt sends events before `__init__` is through.

    def __init__(self, name: str, card: QSize, *, own_arrows: bool = False) -> None:
        super().__init__()
        self.card_size = card
        self._own_arrows = own_arrows
        self._updating = False
        self.current: int | None = None
        self.slots = _Slots(self)
        self.setAccessibleName(name)
        self.setModel(self.slots)
        self.setItemDelegate(_Delegate(self))
        self.setShowGrid(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        across = self.horizontalHeader()
        down = self.verticalHeader()
        assert across is not None and down is not None
        across.hide()
        down.hide()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(card.height())
        self.setMinimumHeight(card.height())
        self.clicked.connect(self._pick)

    def resize_cards(self, size: QSize) -> None:
        """Give the cards another size, which takes effect when they are next shown."""
        self.card_size = size

    def paint_slot(self, painter: QPainter, slot: QRectF, number: int) -> None:
        """Paint a card's face within its slot, and its mark if it has one."""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = slot.adjusted(2, 2, -2, -2)
        if self.is_marked(number):
            painter.setPen(pen(colour(Role.Highlight), 2))
            painter.setBrush(faded(colour(Role.Highlight), 0.14))
            painter.drawRoundedRect(card, 6, 6)
        face = card.adjusted(self.padding, self.padding, -self.padding, -self.padding)
        self.paint_card(painter, face, number)
        painter.restore()

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        """Paint the face of a card."""
        raise NotImplementedError

    def describe(self, number: int) -> str:
        """Return a card's text for tooltips and screen readers."""
        raise NotImplementedError

    def is_marked(self, number: int) -> bool:
        return number == self.current

    def index_of(self, number: int) -> QModelIndex:
        return self.slots.index(*divmod(number, self.slots.columns))

    def in_view(self) -> range:
        """Return the numbers of the cards that can be seen, or nearly."""
        first = max(self.rowAt(0), 0) * self.slots.columns
        rows = self.height() // self.card_size.height() + 2  # A part of a row may show at each end.
        return range(first, min(first + rows * self.slots.columns, self.slots.count))

    def in_sight(self) -> list[int]:
        """Return the numbers of the cards of which at least half can be seen."""
        middles = {number: self.visualRect(self.index_of(number)).center() for number in self.in_view()}
        return [number for number, middle in middles.items() if self.rect().contains(middle)]

    def show_cards(self, count: int, current: int | None = None) -> None:
        """Repaint, and bring `current` into view if it has changed. Emits nothing."""
        columns = max((self.width() - _SCROLL_BAR_WIDTH) // self.card_size.width(), 1)
        reshaped = (count, columns) != (self.slots.count, self.slots.columns)
        self._updating = True
        if reshaped:
            self.slots.reshape(count, columns)
        if count and (header := self.verticalHeader()):  # Qt loses a size that is set while there is no row.
            header.setDefaultSectionSize(self.card_size.height())
        if current is not None and (reshaped or current != self.current):
            self._move_to(self.index_of(current))
        self.current = current
        self._updating = False
        if viewport := self.viewport():
            viewport.update()

    def step(self, by: int) -> None:
        """Pick a neighbour of the current card, or else the first."""
        if not self.slots.count:
            return
        wanted = 0 if self.current is None else self.current + by
        self.picked.emit(min(max(wanted, 0), self.slots.count - 1))

    def _move_to(self, index: QModelIndex) -> None:
        if self.currentIndex() != index:
            selection = self.selectionModel()
            assert selection is not None
            selection.setCurrentIndex(index, selection.SelectionFlag.ClearAndSelect)
        self.scrollTo(index)

    def _pick(self, index: QModelIndex) -> None:
        number = self.slots.number(index)
        if number is not None and not self._updating:
            self.picked.emit(number)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self._pick(self.currentIndex())

    def event(self, event: QEvent | None) -> bool:
        if self._own_arrows and claims_arrow(event):
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.show_cards(self.slots.count, self.current)
