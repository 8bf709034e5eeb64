"""Start the application and run it."""

import gc
import signal
import sys
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication

from tileviz.gui.frame.preferences import apply_saved_theme
from tileviz.gui.frame.window import MainWindow


def prepare(application: QApplication) -> None:
    application.setApplicationName("tileviz")
    application.setDesktopFileName("tileviz")
    application.setOrganizationName("tileviz")
    application.setWindowIcon(QIcon(str(resources.files("tileviz.resources") / "tileviz.svg")))
    apply_saved_theme(application)
    # Painting takes the interpreter lock many times a frame, and each time waits this long for a worker.
    sys.setswitchinterval(0.0005)
    # Collecting a Qt object on a worker thread crashes, so only this thread collects.
    gc.disable()
    timer = QTimer(application)
    timer.timeout.connect(_collect)
    timer.start(500)


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young > 30_000:
        gc.freeze()  # A dataset or a library is loading. Searching it for cycles would stall the window.
    elif young > 2000:
        gc.collect(2 if old > 20 else 1 if middle > 10 else 0)


def run_window(path: Path | None, annotations: Path | None, demo: bool, scheduler: str | None) -> None:
    application = QApplication(["tileviz"])
    prepare(application)
    window = MainWindow()
    sys.excepthook = window.crashes.hook
    window.analysis.scheduler = scheduler or window.analysis.scheduler
    if hints := application.styleHints():
        hints.colorSchemeChanged.connect(window.preferences.apply_theme)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    screen = window.screen()
    if window.preferences.restore_layout():
        window.show()
    elif screen and screen.availableSize().height() > 1000:
        window.resize(screen.availableSize() * 0.82)
        window.show()
    else:
        window.showMaximized()
    if demo:
        window.files.open_demo()
    elif path:
        window.files.open_path(path, annotations)
    window.files.offer_recovery()
    try:
        application.exec()
    finally:
        window.runner.close()
