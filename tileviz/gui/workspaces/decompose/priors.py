"""The control that limits a class's share of the picture."""

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QSpinBox, QWidget

from tileviz.engine.errors import UserError
from tileviz.engine.project.document import Document
from tileviz.engine.settings import ShareRange
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.panels import Row, column
from tileviz.gui.widgets.theme import tooltip

_TIP = "The least and the most of a picture that this class may take, wherever it is looked for."


class ShareControls:
    """These controls show one class's range at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._label = ""
        self.choice = Choice("Share of", _TIP)
        self.choice.chosen.connect(self._choose)
        self.least = self._percent_box("Least share")
        self.most = self._percent_box("Greatest share")
        self.widget: QWidget = column(Row("Share of", self.choice), Row("From", self.least, "to", self.most))

    def _percent_box(self, name: str) -> QSpinBox:
        box = QSpinBox()
        box.setAccessibleName(name)
        box.setToolTip(tooltip(_TIP))
        box.setRange(0, 100)
        box.setSuffix("%")
        box.setKeyboardTracking(False)
        box.valueChanged.connect(self._limit)
        return box

    def _choose(self, label: str) -> None:
        self._label = label
        self._session.redraw()

    def _limit(self) -> None:
        ranges = [limit for limit in self._session.document.heatmap.ranges if limit.label != self._label]
        limit = ShareRange(self._label, self.least.value() / 100, self.most.value() / 100)
        if limit != ShareRange(self._label):
            ranges.append(limit)
        try:
            self._session.adjust("Share", "heatmap", ranges=tuple(ranges))
        except UserError as error:
            self._session.refused.emit(str(error))
            self._session.redraw()

    def show_document(self, document: Document) -> None:
        known = document.known_classes
        limits = {limit.label: limit for limit in document.heatmap.ranges}
        if self._label not in known:
            self._label = next(iter(known), "")
        titles = {name: f"{name} (limited)" if name in limits else name for name in known}
        self.choice.show_value(self._label, titles)
        limit = limits.get(self._label, ShareRange(self._label))
        least = round(100 * limit.least)
        most = round(100 * limit.most)
        with QSignalBlocker(self.least), QSignalBlocker(self.most):
            self.least.setRange(0, most)
            self.most.setRange(least, 100)
            self.least.setValue(least)
            self.most.setValue(most)
