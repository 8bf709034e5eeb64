"""The list of classes, each with its colour and count."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from PyQt6.QtCore import QEvent, QRectF, QSignalBlocker, Qt
from PyQt6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPixmap
from PyQt6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import claims_arrow
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.shapes import pen

#: Where a row keeps its class's name.
_NAME = Qt.ItemDataRole.UserRole
_NAME_COLUMN = 0
_COUNT_COLUMN = 1


@lru_cache(maxsize=1024)
def swatch(colour: str, boxed: bool = False) -> QIcon:
    """Return a dot for a class of pictures, and a frame for a class of boxes."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(colour, 9))
        if boxed:
            painter.drawRect(QRectF(10, 10, 28, 28))
        else:
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QRectF(10, 10, 28, 28))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class ClassList(QTreeWidget):
    """In this list a click shows only one class's pictures, and in Decompose its heatmap.

    There, a class without its tick is hidden.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self._ticking = False
        self.rows: dict[str | None, QTreeWidgetItem] = {}
        self.setAccessibleName("Classes")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        header = self.header()
        assert header is not None
        header.setStretchLastSection(False)
        header.setSectionResizeMode(_NAME_COLUMN, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_COUNT_COLUMN, QHeaderView.ResizeMode.ResizeToContents)
        self.itemChanged.connect(self._ticked)
        self.itemClicked.connect(self._clicked)
        self.itemActivated.connect(self._clicked)
        self.itemPressed.connect(self._pressed)

    def show_document(self, document: Document, ticked: tuple[str, ...] | None, listed: list[str]) -> None:
        """Show the `listed` classes. With `ticked` None there are no tick boxes."""
        with QSignalBlocker(self):
            if (document.dataset, document.colours, listed) != self._shown:
                self._shown = (document.dataset, document.colours, listed)
                self._fill(document, listed)
            self._show_ticks(document, ticked)
            if not self.hasFocus() or not self.selectedItems():
                self.setAutoScroll(False)
                self.setCurrentItem(self.rows.get(document.view.only_class, self.rows[None]))
                self.setAutoScroll(True)

    def _show_ticks(self, document: Document, ticked: tuple[str, ...] | None) -> None:
        states: dict[str | None, int] = {}
        if ticked is not None:
            for name in document.known_classes:
                state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
                states[name] = state.value
        for row, item in self.rows.items():
            item.setData(_NAME_COLUMN, Qt.ItemDataRole.CheckStateRole, states.get(row))

    def _fill(self, document: Document, listed: list[str]) -> None:
        dataset = document.dataset
        pictures = dataset.counts["pictures"]
        boxes = dataset.counts["boxes"]
        counts = pictures + boxes
        if pictures.keys() & boxes.keys():  # The sum would count a picture with a label and a box twice.
            counts = Counter(name for sample in dataset.samples for name in sample.all_classes)
        self.clear()
        self.rows = {None: QTreeWidgetItem(self, [f"All {dataset.noun}s", f"{len(dataset.samples):,}"])}
        for name in listed:
            item = QTreeWidgetItem(self, [name, f"{counts[name]:,}"])
            item.setIcon(_NAME_COLUMN, swatch(document.colours[name], boxed=name in boxes))
            item.setData(_NAME_COLUMN, _NAME, name)
            labelled = counted(pictures[name], dataset.noun)
            tip = f"{name}\nLabels {labelled}; has {dataset.places_noun} in {boxes[name]:,}."
            item.setToolTip(_NAME_COLUMN, tooltip(tip))
            self.rows[name] = item
        for item in self.rows.values():
            item.setTextAlignment(_COUNT_COLUMN, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _ticked(self) -> None:
        self._ticking = not self.hasFocus()  # A click on a tick box is followed by `itemClicked`.
        ticked = []
        for name, item in self.rows.items():
            if name and item.checkState(_NAME_COLUMN) == Qt.CheckState.Checked:
                ticked.append(name)
        self._session.adjust("Classes", "heatmap", classes=tuple(ticked))

    def _pressed(self, item: QTreeWidgetItem) -> None:
        """Choose a class at a right click too, since the context menu acts on the chosen one."""
        if QGuiApplication.mouseButtons() & Qt.MouseButton.RightButton:
            self._clicked(item)

    def _clicked(self, item: QTreeWidgetItem) -> None:
        """Show a class, on the sample that is on show if it has the class, and else on its first."""
        if self._ticking:
            self._ticking = False
            return
        name = item.data(_NAME_COLUMN, _NAME)
        document = self._session.document
        candidates = (document.sample, *document.dataset.samples)
        member = next((sample for sample in candidates if name in sample.all_classes), document.sample)
        view = replace(document.view, only_class=name, sample=member.id)
        self._session.show_view(view.changed_in("decompose", shown=name))

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)
