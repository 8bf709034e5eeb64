"""An unexpected exception becomes a dialog with details to copy. The work stays open."""

import platform
import sys
import traceback
from types import TracebackType

from PyQt6.QtCore import QObject, Qt
from PyQt6.QtGui import QFontDatabase, QGuiApplication
from PyQt6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from tileviz import __version__
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons, present
from tileviz.gui.widgets.signals import Signal


class CrashDialog(QDialog):
    def __init__(self, parent: QWidget, details: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.resize(760, 420)
        self.details = QPlainTextEdit(details)
        self.details.setAccessibleName("Details")
        self.details.setReadOnly(True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = QPushButton("Copy the details")
        if clipboard := QGuiApplication.clipboard():
            self.copy.clicked.connect(lambda: clipboard.setText(details))
        buttons = closing_buttons(self, self.copy)
        note = (
            "This is a bug in tileviz. Your work is still open and can be saved. The details help to mend it."
        )
        layout = QVBoxLayout(self)
        for widget in (plain_label(note, wrap=True), self.details, buttons):
            layout.addWidget(widget)


class CrashReporter(QObject):
    """This shows the dialog once for each place in the code, since a fault in painting would recur."""

    _raised = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)  # type: ignore[arg-type]
        self._seen: set[object] = set()
        self._raised.connect(
            lambda details: present(CrashDialog(window, details)), Qt.ConnectionType.QueuedConnection
        )

    def hook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Stand in for `sys.excepthook`. With a hook, PyQt does not abort on an exception in a slot."""
        sys.__excepthook__(kind, error, trace)
        self.report(error)

    def report(self, error: BaseException) -> None:
        """Report an exception, from any thread."""
        frames = traceback.extract_tb(error.__traceback__)
        line = (frames[-1].filename, frames[-1].lineno) if frames else None
        place = (type(error), line)
        if place in self._seen:
            return
        self._seen.add(place)
        system = f"tileviz {__version__}, Python {platform.python_version()}, {platform.platform()}"
        details = "".join(traceback.format_exception(error))
        self._raised.emit(f"{system}\n\n{details}")
