"""The dialog in which a figure is previewed, and then copied or saved."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from tileviz.gui.machinery.exporter import FIGURES
from tileviz.gui.widgets.controls import Switch
from tileviz.gui.widgets.dialogs import closing_buttons
from tileviz.gui.widgets.signals import Signal
from tileviz.render.figures import PAGES
from tileviz.render.picture import fitted
from tileviz.render.style import Role, colour

_PREVIEW = QSize(760, 440)


class FigureChoice(NamedTuple):
    """Which `part` of the screen a figure shows, on which of the `PAGES`, and what is added to it.

    The caption ends with the settings. A `marked` figure has the user's strokes and the selection's frame.
    """

    part: str = ""
    page: str = "slide"
    captioned: bool = True
    marked: bool = False


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.note = ""
        self.setAccessibleName("Preview of the figure")
        self.setMinimumSize(_PREVIEW / 2)

    def sizeHint(self) -> QSize:
        return _PREVIEW

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(Role.AlternateBase))
            if self.image is None:
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.note
                )
                return
            place = fitted(
                self.image.width() / self.image.height(), QRectF(self.rect()).adjusted(8, 8, -8, -8)
            )
            pixels = (place.size() * self.devicePixelRatioF()).toSize()
            smooth = Qt.TransformationMode.SmoothTransformation
            painter.drawImage(place, self.image.scaled(pixels, transformMode=smooth))


class FigureDialog(QDialog):
    """This asks what the figure shows and at which size. `parts` are the titles of what it can show."""

    changed = Signal()
    copied = Signal()
    #: The suffix of the format to save in.
    saved = Signal(str)

    def __init__(self, parent: QWidget, parts: Mapping[str, str], choice: FigureChoice) -> None:
        super().__init__(parent)
        self.setWindowTitle("Figure of this view")
        self.choice = choice
        self.preview = _Preview()
        self.part = Switch(dict(parts))
        self.part.show_value(choice.part)
        self.part.chosen.connect(lambda part: self._change(part=part))
        self.page = Switch({name: page.title for name, page in PAGES.items()})
        self.page.show_value(choice.page)
        self.page.chosen.connect(lambda page: self._change(page=page))
        self.captioned = QCheckBox("Caption and settings")
        self.captioned.setChecked(choice.captioned)
        self.captioned.clicked.connect(lambda on: self._change(captioned=on))
        self.marked = QCheckBox("Strokes and selection")
        self.marked.setChecked(choice.marked)
        self.marked.clicked.connect(lambda on: self._change(marked=on))

        self.copy = QPushButton("Copy")
        self.copy.clicked.connect(self._copy)
        self.formats = QMenu(self)
        for suffix, title in FIGURES.items():
            self.formats.addAction(f"{title}…", partial(self._save, suffix))
        save = QPushButton("Save")
        save.setMenu(self.formats)

        controls = QHBoxLayout()
        controls.setSpacing(18)
        controls.addWidget(self.part)
        controls.addWidget(self.page)
        controls.addStretch()
        additions = QHBoxLayout()
        additions.setSpacing(18)
        additions.addWidget(self.captioned)
        additions.addWidget(self.marked)
        additions.addStretch()
        layout = QVBoxLayout(self)
        layout.addLayout(controls)
        layout.addLayout(additions)
        layout.addWidget(self.preview, 1)
        layout.addWidget(closing_buttons(self, self.copy, save))

    def _change(self, **fields: object) -> None:
        self.choice = self.choice._replace(**fields)  # type: ignore[arg-type]
        self.changed.emit()

    def _copy(self) -> None:
        self.copied.emit()
        self.accept()

    def _save(self, suffix: str) -> None:
        self.saved.emit(suffix)
        self.accept()

    def show_preview(self, image: QImage | None, note: str) -> None:
        self.preview.image = image
        self.preview.note = note
        self.preview.update()
