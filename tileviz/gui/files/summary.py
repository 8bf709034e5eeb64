"""The summary of how the data was read: a line above the canvas after opening, and a dialog to correct it."""

from PyQt6 import sip
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from tileviz.engine.dataset.reading import Corrections, Reading
from tileviz.engine.project.correcting import Rereading, correct, reread
from tileviz.engine.wording import counted, sentences
from tileviz.gui.files.summary_dialog import DOUBT_COLOUR, SummaryDialog, doubt_mark
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.controls import action_button, plain_label
from tileviz.gui.widgets.dialogs import present, tell
from tileviz.gui.widgets.theme import icon, tooltip
from tileviz.render.shapes import faded

#: The line shows at most this many characters. The dialog has the rest.
_LONGEST_LINE = 220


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
