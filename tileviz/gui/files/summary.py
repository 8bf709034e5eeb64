"""The summary of how the data was read: a line above the canvas, and a dialog that offers corrections."""

from collections.abc import Callable
from functools import partial

from PyQt6 import sip
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tileviz.engine.dataset.reading import Corrections, Offer, Reading
from tileviz.engine.project.correcting import Rereading, correct, reread
from tileviz.engine.wording import counted, listed, sentences
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.controls import Choice, action_button, plain_label
from tileviz.gui.widgets.dialogs import closing_buttons, present, tell
from tileviz.gui.widgets.panels import column
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import icon, tooltip
from tileviz.render.shapes import faded

DOUBT_COLOUR = "#d98a00"

_WIDTH = 640
_TALLEST = 560
#: A row of the summary names this many things, and a list of choices shows this many without scrolling.
_NAMED = 12
_LISTED = 5
#: What a user states by choosing in each kind of offer.
_STATEMENTS = {
    "label_images": "These are label images",
    "not_label_images": "These are ordinary pictures",
    "label_values": "The label images hold",
    "label_column": "This column is the label",
    "not_classes": "These folders are not classes",
    "class_folders": "The folders are classes",
    "classes_from_names": "File names start with the class",
}
_VALUE_KINDS = {
    "classes": "A value for each class",
    "objects": "A number for each object, all of one class",
    "strokes": "Strokes, with 0 for unpainted",
    "mask": "A black and white mask, perhaps with soft edges",
}

#: The line shows at most this many characters. The dialog has the rest.
_LONGEST_LINE = 220


def doubt_mark() -> QLabel:
    """Return the amber sign that stands beside a doubt."""
    mark = QLabel()
    mark.setPixmap(icon("alert", DOUBT_COLOUR).pixmap(18, 18))
    mark.setAccessibleName("Doubt")
    return mark


class SummaryDialog(QDialog):
    """Each choice in this dialog is reported at once as new `Corrections`. `controls` are by correction."""

    corrected = Signal(object)

    def __init__(self, parent: QWidget, show_problems: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the data was read")
        self.controls: dict[str, QWidget] = {}
        self._shown: object = None
        self._corrections = Corrections()
        self._body = QScrollArea()
        self._body.setWidgetResizable(True)
        self._body.setFrameShape(QFrame.Shape.NoFrame)
        self._body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._state = plain_label(quiet=True)
        self._problems = QPushButton()
        self._problems.setAutoDefault(False)
        self._problems.clicked.connect(lambda: show_problems())
        foot = QHBoxLayout()
        foot.addWidget(self._state, stretch=1)
        foot.addWidget(closing_buttons(self, self._problems))
        layout = QVBoxLayout(self)
        layout.addWidget(self._body)
        layout.addLayout(foot)

    def show_reading(self, reading: Reading, corrections: Corrections, problems: int, *, busy: bool) -> None:
        self._problems.setText(f"{counted(problems, 'problem')}…")
        self._problems.setVisible(problems > 0)
        hint = "A correction keeps your edits, and can be undone." if reading.offers else ""
        self._state.setText("Reading the data again…" if busy else hint)
        if busy:
            self._shown = None  # Should the correction fail, its control has to be set back.
            for control in self.controls.values():
                control.setEnabled(False)
        elif (reading, corrections) != self._shown:
            self._shown = (reading, corrections)
            self._corrections = corrections
            self._fill(reading)

    def _fill(self, reading: Reading) -> None:
        self.controls = {offer.correction: self._control(offer) for offer in reading.offers}
        parts = [_form(_facts(reading)), *map(_doubt, reading.doubts)]
        if self.controls:
            rule = QFrame()
            rule.setFrameShape(QFrame.Shape.HLine)
            rule.setFrameShadow(QFrame.Shadow.Sunken)
            parts += [rule, _form({_STATEMENTS[name]: control for name, control in self.controls.items()})]
        if replaced := self._body.takeWidget():
            replaced.deleteLater()
        content = column(*parts, margin=4)
        self._body.setWidget(content)
        if not self.isVisible():
            room = self.layout().totalSizeHint().height() - self._body.sizeHint().height()  # type: ignore[union-attr]
            self.resize(_WIDTH, min(content.heightForWidth(_WIDTH - 40) + room + 12, _TALLEST))

    def _control(self, offer: Offer) -> QWidget:
        choose = partial(self._choose, offer)
        if offer.correction == "label_column":
            titles = {name: name for name in offer.choices}
            control: QWidget = _one_of(offer, choose, "The column that holds the labels.", titles)
        elif offer.correction == "label_values":
            titles = {kind: title for kind, title in _VALUE_KINDS.items() if kind in offer.choices}
            control = _one_of(offer, choose, "What the values of the label images mean.", titles)
        elif offer.correction in ("class_folders", "classes_from_names"):
            control = _on_or_off(offer, choose)
        else:
            control = _any_of(offer, choose)
        control.setAccessibleName(_STATEMENTS[offer.correction])
        return control

    def _choose(self, offer: Offer, chosen: tuple[str, ...]) -> None:
        self.corrected.emit(self._corrections.choosing(offer, chosen))


def _facts(reading: Reading) -> dict[str, QWidget]:
    splits = [f"{name} ({count:,})" for name, count in reading.splits]
    texts = {
        "Read as": reading.layout or "pictures with no labels",
        "Labels from": listed(reading.label_files, _NAMED),
        counted(len(reading.classes), "class", "classes"): listed(reading.classes, _NAMED),
        "Splits": listed(splits, _NAMED) or "none",
        "Left unused": listed(reading.unused, _NAMED) or "nothing",
    }
    return {title: plain_label(text, wrap=True) for title, text in texts.items() if text}


def _form(rows: dict[str, QWidget]) -> QWidget:
    widget = QWidget()
    form = QFormLayout(widget)
    form.setContentsMargins(0, 0, 0, 4)
    form.setHorizontalSpacing(16)
    for title, field in rows.items():
        form.addRow(plain_label(title, quiet=True), field)
    return widget


def _doubt(text: str) -> QWidget:
    widget = QWidget()
    layout = QHBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(doubt_mark(), alignment=Qt.AlignmentFlag.AlignTop)
    layout.addWidget(plain_label(text, wrap=True), stretch=1)
    return widget


Choose = Callable[[tuple[str, ...]], None]


def _one_of(offer: Offer, choose: Choose, tip: str, titles: dict[str, str]) -> Choice:
    choice = Choice(_STATEMENTS[offer.correction], tip, titles)
    choice.show_value(next(iter(offer.chosen), None))
    choice.chosen.connect(lambda name: choose((name,)))
    return choice


def _on_or_off(offer: Offer, choose: Choose) -> QCheckBox:
    box = QCheckBox(listed(offer.choices, most=3).replace("&", "&&"))
    box.setChecked(bool(offer.chosen))
    box.clicked.connect(lambda on: choose(offer.choices if on else ()))
    return box


def _any_of(offer: Offer, choose: Choose) -> QListWidget:
    """Return a list of tick boxes. A long one of folders starts with a box for all of them."""
    choices = QListWidget()
    choices.setSelectionMode(QListWidget.SelectionMode.NoSelection)

    def add(text: str, ticked: bool) -> QListWidgetItem:
        item = QListWidgetItem(text, choices)
        item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        return item

    every = None
    if offer.correction == "not_classes" and len(offer.choices) > 1:
        every = add("All of them", set(offer.choices) <= set(offer.chosen))
    items = {name: add(name, name in offer.chosen) for name in sorted(offer.choices, key=str.casefold)}

    def changed(item: QListWidgetItem) -> None:
        if item is every:
            choose(offer.choices if _is_ticked(item) else ())
        else:
            choose(tuple(name for name, own in items.items() if _is_ticked(own)))

    choices.itemChanged.connect(changed)
    rows = min(choices.count(), _LISTED + 0.5)  # Half a row shows that there are more.
    choices.setFixedHeight(round(rows * choices.sizeHintForRow(0)) + 2 * choices.frameWidth() + 2)
    return choices


def _is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked


class Summary(QWidget):
    """This line says how the open data was read, until it is closed. It is amber while there is a doubt."""

    def __init__(self, window: QWidget, context: Context) -> None:
        super().__init__()
        self._window = window
        self._context = context
        self._session = context.session
        self._wanted = False
        self._dialog: SummaryDialog | None = None
        self._rereading: Job[Rereading] = Job(context.runner, "Reading the data again")
        self._rereading.changed.connect(self._finished)
        self._session.opened.connect(self._opened)
        context.actions.declare(
            Section.DATASET,
            Command(
                "summary",
                "&How the data was read…",
                self._show_dialog,
                short="Check or correct…",
                enabled=lambda: self._reading is not None,
            ),
        )
        self._mark = doubt_mark()
        self.text = plain_label(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.details = action_button(context.actions["summary"])
        self.dismiss = QToolButton()
        self.dismiss.setIcon(icon("close"))
        self.dismiss.setAutoRaise(True)
        self.dismiss.setAccessibleName("Close the summary")
        self.dismiss.setToolTip("Close. The File menu has this summary.")
        self.dismiss.clicked.connect(self._dismiss)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 3, 6, 3)
        for widget in (self._mark, self.text, self.details, self.dismiss):
            layout.addWidget(widget, alignment=Qt.AlignmentFlag.AlignVCenter)
        layout.setStretchFactor(self.text, 1)
        self.hide()

    @property
    def _reading(self) -> Reading | None:
        dataset = self._session.document.dataset
        return None if dataset.drawn else dataset.reading

    def _opened(self) -> None:
        self._rereading.clear()
        if dialog := self._open_dialog():
            dialog.reject()
        # A project was checked when it was made, and a lone picture leaves nothing to account for.
        reading = self._reading
        has_news = reading is not None and bool(reading.layout or reading.unused or reading.doubts)
        self._wanted = has_news and self._session.path is None

    def _dismiss(self) -> None:
        self._wanted = False
        self.hide()

    def refresh(self, *, presenting: bool) -> None:
        dataset = self._session.document.dataset
        reading = self._reading
        if reading and self._wanted:
            self.text.setText(_line(reading))
            self.text.setToolTip(tooltip("\n".join(reading.sentences())))
            self._mark.setVisible(bool(reading.doubts))
            self.update()
        self.setVisible(reading is not None and self._wanted and not presenting)
        if reading and (dialog := self._open_dialog()):
            problems = len(self._context.shared.problems)
            dialog.show_reading(reading, dataset.corrections, problems, busy=self._rereading.running)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if not self._mark.isHidden():
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), faded(DOUBT_COLOUR, 0.22))

    def _open_dialog(self) -> SummaryDialog | None:
        return None if self._dialog is None or sip.isdeleted(self._dialog) else self._dialog

    def _show_dialog(self) -> None:
        self._dialog = SummaryDialog(self._window, self._context.actions["problems"].trigger)
        self._dialog.corrected.connect(self._request)
        self._session.redraw()
        present(self._dialog)

    def _request(self, corrections: Corrections) -> None:
        self._rereading.clear()
        self._rereading.request(reread, self._session.document.dataset, corrections)
        self._rereading.changed.emit()

    def _finished(self) -> None:
        """Apply a correction that has been read, to the document as it is now."""
        rereading = self._rereading.value
        error = self._rereading.error
        if self._rereading.running or not (rereading or error):
            return
        self._rereading.clear()
        if error:
            tell(self._open_dialog() or self._window, error)
        elif rereading and rereading.before.corrections == self._session.document.dataset.corrections:
            self._session.attempt("Correct the reading", correct, rereading)


def _line(reading: Reading) -> str:
    """Return the first doubt if there is one, and otherwise the summary in brief."""
    if reading.doubts:
        first, *others = reading.doubts
        line = sentences(first, f"({counted(len(others), 'more doubt')}.)" if others else None)
    else:
        line = " ".join(reading.sentences(most=3))
    return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…"
