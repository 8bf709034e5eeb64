"""The start page, which shows until data is open: ways to open some, the samples and recent work."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tileviz.engine.io.demo.catalogue import SAMPLES, Drawing
from tileviz.engine.progress import Progress
from tileviz.gui.files.opening import Files
from tileviz.gui.machinery.actions import Actions
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.theme import icon, tooltip
from tileviz.render.picture import Picture
from tileviz.render.shapes import pen
from tileviz.render.style import Role, colour, font

_INVITATION = (
    "Drop a folder here: one with a folder for each class, "
    "or with annotations.\nA lone image or video works too."
)
_CARD = QSize(216, 228)
_CARD_PADDING = 8
_COVER_ASPECT = 1.5
_RECENT_WIDTH = 230


def _draw_covers(progress: Progress) -> dict[str, Picture]:
    return {name: Picture(drawing.cover()) for name, drawing in SAMPLES.items() if drawing.cover}


def _heading(text: str) -> QLabel:
    label = plain_label(text, quiet=True)
    label.setFont(font(13, bold=True))
    return label


class SampleCard(QAbstractButton):
    """A button that shows a sample's cover, above what the sample is for."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self.cover: Picture | None = None
        self.setText(drawing.title)
        self.setAccessibleDescription(drawing.summary)
        self.setToolTip(tooltip(f"Open the sample “{drawing.name}”. {drawing.origin}."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(_CARD.width() // 2)

    def sizeHint(self) -> QSize:
        return _CARD

    def paintEvent(self, event: QPaintEvent | None) -> None:
        is_lit = self.underMouse() or self.hasFocus()
        card = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        face = card.adjusted(_CARD_PADDING, _CARD_PADDING, -_CARD_PADDING, -_CARD_PADDING)
        cover = QRectF(face.left(), face.top(), face.width(), face.width() / _COVER_ASPECT)
        title = QRectF(face.left(), cover.bottom() + 7, face.width(), 20)
        summary = QRectF(title.bottomLeft(), face.bottomRight())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colour(Role.Highlight), 2) if is_lit else pen(colour(Role.Mid), 1))
            painter.setBrush(colour(Role.Base))
            painter.drawRoundedRect(card, 7, 7)
            painter.fillRect(cover, colour(Role.AlternateBase))
            if self.cover:
                self.cover.paint(painter, cover)
            painter.setPen(colour(Role.Text))
            painter.setFont(font(14, bold=True))
            painter.drawText(title, Qt.TextFlag.TextSingleLine, self.text())
            painter.setPen(colour(Role.PlaceholderText))
            painter.setFont(font(12))
            painter.drawText(summary, Qt.TextFlag.TextWordWrap, self.accessibleDescription())


class Welcome(QScrollArea):
    """The start page, which scrolls in a small window. `refresh` is called for as long as it is on show."""

    def __init__(self, actions: Actions, runner: Runner, files: Files) -> None:
        super().__init__()
        self._files = files
        self._covers: Job[dict[str, Picture]] = Job(runner)
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(QSize(64, 64), self.devicePixelRatioF()))
        title = plain_label("Where in a picture is the information?")
        title.setFont(font(24, bold=True))
        self.message = plain_label(_INVITATION, wrap=True, quiet=True)
        self.message.setFont(font(14))
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setSpacing(12)
        layout.addStretch(2)
        for label in (logo, title, self.message):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addLayout(self._buttons(actions))
        layout.addStretch(1)
        layout.addLayout(self._offers())
        layout.addStretch(3)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def _buttons(self, actions: Actions) -> QHBoxLayout:
        row = QHBoxLayout()
        row.addStretch()
        for name in ("open_folder", "open_file", "tour"):
            button = QToolButton()
            button.setDefaultAction(actions[name])
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setIconSize(QSize(24, 24))
            button.setMinimumHeight(42)
            row.addWidget(button)
        row.addStretch()
        return row

    def _offers(self) -> QGridLayout:
        """Lay out the samples' cards and, if there is any recent work, a list of it beside them."""
        grid = QGridLayout()
        self.cards = {name: SampleCard(drawing) for name, drawing in SAMPLES.items() if drawing.cover}
        for column, (name, card) in enumerate(self.cards.items(), 1):
            card.clicked.connect(partial(self._open_sample, name))
            grid.addWidget(card, 1, column)
        grid.addWidget(_heading("Or try a sample"), 0, 1, 1, len(self.cards))
        self._recent = self._files.recent.entries()
        self.recent = self._recent_list()
        column = len(self.cards) + 1
        if self._recent:
            grid.addWidget(_heading("Recent"), 0, column)
            grid.addWidget(self.recent, 1, column)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(column + 1, 1)
        return grid

    def _recent_list(self) -> QListWidget:
        recent = QListWidget()
        recent.setAccessibleName("Recent")
        recent.setFrameShape(QFrame.Shape.StyledPanel)
        recent.setFixedSize(_RECENT_WIDTH, _CARD.height())
        recent.setSpacing(2)
        recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for entry in self._recent:
            symbol = "file-outline" if Path(entry.path).suffix else "folder-outline"
            item = QListWidgetItem(icon(symbol), Path(entry.path).name or entry.path, recent)
            item.setToolTip(tooltip(entry.text))
        recent.itemClicked.connect(self._reopen)
        recent.itemActivated.connect(self._reopen)
        return recent

    def _open_sample(self, name: str, _checked: bool = False) -> None:
        self._files.open_demo(name)

    def _reopen(self, item: QListWidgetItem) -> None:
        self._files.recent.reopen(self._recent[self.recent.row(item)])

    def refresh(self) -> None:
        self.message.setText("Opening…\n" if self._files.opening.running else _INVITATION)
        self._covers.request(_draw_covers)
        for name, cover in (self._covers.value or {}).items():
            self.cards[name].cover = cover
            self.cards[name].update()
