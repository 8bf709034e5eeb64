"""The status bar: what is running, how far it is, how long is left, and Cancel."""

import time

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from tileviz.gui.machinery.tasks import Runner, Status
from tileviz.gui.widgets.controls import plain_label

_WORTH_SHOWING = 0.25  # Seconds. Quicker tasks would only flicker.


def time_left(seconds: float) -> str:
    if seconds >= 100:
        return f"about {seconds / 60:.0f} min left"
    return f"about {max(seconds, 1):.0f} s left"


def _progress_text(status: Status) -> str:
    text = f"{status.stage}  {status.done / status.total:.0%}" if status.total else f"{status.stage}…"
    if status.seconds_left:
        text += f", {time_left(status.seconds_left)}"
    return text


class StatusBar(QStatusBar):
    """The status bar names the sample on the left, and the oldest running task on the right."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self.setSizeGripEnabled(False)
        self.subject = plain_label(quiet=True)
        self.subject.setIndent(8)
        self.subject.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.activity = plain_label()
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(150, 8)
        self.button = QToolButton()
        self.button.setText("Cancel")
        self.button.clicked.connect(self._press)
        self.setFixedHeight(self.button.sizeHint().height() + 5)
        self.addWidget(self.subject, 1)
        for widget in (self.activity, self.bar, self.button):
            self.addPermanentWidget(widget)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(100)
        self.refresh()

    def _press(self) -> None:
        if self.bar.isHidden():
            self._runner.resume()
        else:
            self._runner.stop()
        self.refresh()

    def refresh(self) -> None:
        tasks = [task for task in self._runner.shown() if time.monotonic() - task.started > _WORTH_SHOWING]
        if tasks:
            status = tasks[0].status
            text = _progress_text(status)
            self.bar.setRange(0, status.total)
            self.bar.setValue(status.done)
        else:
            text = "Stopped" if self._runner.stopped else ""
        self.activity.setText(text)
        self.bar.setVisible(bool(tasks))
        self.button.setText("Cancel" if tasks else "Resume")
        self.button.setVisible(bool(text))
