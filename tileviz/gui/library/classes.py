"""The list of classes, each with its colour and count."""

from collections import Counter

from PyQt6.QtCore import QEvent, QRectF, QSignalBlocker, Qt
from PyQt6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPixmap
from PyQt6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from tileviz.engine.project.document import Document
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import claims_arrow
from tileviz.gui.widgets.theme import tooltip
from tileviz.render.shapes import pen

_NAME = Qt.ItemDataRole.UserRole


def swatch(colour: str, boxed: bool = False) -> QIcon:
    """A dot for a class of pictures, and a frame for a class of boxes."""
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
    """A click shows only that class's pictures. In Decompose, a tick looks for the class."""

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
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemChanged.connect(self._ticked)
        self.itemClicked.connect(self._clicked)
        self.itemActivated.connect(self._clicked)
        self.itemPressed.connect(self._pressed)

    def show_document(self, document: Document, ticked: tuple[str, ...] | None) -> None:
        """With `ticked` None there are no tick boxes."""
        dataset = document.dataset
        with QSignalBlocker(self):
            if (dataset, document.colours) != self._shown:
                self._shown = dataset, document.colours
                self._fill(document)
            known = set(() if ticked is None else document.known_classes)
            for name, item in self.rows.items():
                state = Qt.CheckState.Checked if name in (ticked or ()) else Qt.CheckState.Unchecked
                item.setData(0, Qt.ItemDataRole.CheckStateRole, state.value if name in known else None)
            current = self.rows.get(document.view.only_class, self.rows[None])
            if not self.hasFocus() or not self.selectedItems():
                self.setAutoScroll(False)
                self.setCurrentItem(current)
                self.setAutoScroll(True)

    def _fill(self, document: Document) -> None:
        dataset = document.dataset
        pictures, boxes = dataset.counts["pictures"], dataset.counts["boxes"]
        counts = pictures + boxes
        if pictures.keys() & boxes.keys():
            counts = Counter(name for sample in dataset.samples for name in sample.all_classes)
        self.clear()
        self.rows = {None: QTreeWidgetItem(self, ["All pictures", f"{len(dataset.samples):,}"])}
        for name, colour in document.colours.items():
            item = self.rows[name] = QTreeWidgetItem(self, [name, f"{counts[name]:,}"])
            item.setIcon(0, swatch(colour, name in boxes))
            item.setData(0, _NAME, name)
            item.setToolTip(
                0, tooltip(f"{name}\nLabels {pictures[name]:,} pictures; has boxes in {boxes[name]:,}.")
            )
        for item in self.rows.values():
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _ticked(self) -> None:
        self._ticking = not self.hasFocus()  # A click on a tick box is followed by `itemClicked`.
        ticked = (
            name for name, item in self.rows.items() if name and item.checkState(0) == Qt.CheckState.Checked
        )
        self._session.adjust("Classes", "heatmap", classes=tuple(ticked))

    def _pressed(self, item: QTreeWidgetItem) -> None:
        """The context menu acts on the chosen class, so a right click chooses."""
        if QGuiApplication.mouseButtons() & Qt.MouseButton.RightButton:
            self._clicked(item)

    def _clicked(self, item: QTreeWidgetItem) -> None:
        if self._ticking:
            self._ticking = False
            return
        name, document = item.data(0, _NAME), self._session.document
        members = (
            sample for sample in (document.sample, *document.dataset.samples) if name in sample.all_classes
        )
        self._session.look(only_class=name, sample=next(members, document.sample).id)

    def event(self, event: QEvent | None) -> bool:
        return claims_arrow(event) or super().event(event)
