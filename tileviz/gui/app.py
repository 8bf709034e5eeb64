"""Start the application and run it."""

import gc
import signal
import sys
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication

from tileviz.engine.dataset.reading import Corrections
from tileviz.gui.frame.preferences import apply_saved_theme
from tileviz.gui.frame.window import MainWindow

#: Seconds. Painting takes the interpreter lock many times a frame, and each time waits this long.
_SWITCH_INTERVAL = 0.0005
_COLLECT_EVERY_MS = 500
#: So many new objects are worth a collection; so many more mean that a dataset or a library is loading.
_WORTH_COLLECTING = 2000
_LOADING = 30_000
#: An older generation is collected after this many collections of the one before it.
_YOUNG_PER_MIDDLE = 10
_MIDDLE_PER_OLD = 20
#: On a screen that is taller than this many pixels, the first window takes a share of it, not all.
_TALL_SCREEN = 1000
_SHARE_OF_SCREEN = 0.82


def prepare(application: QApplication) -> None:
    application.setApplicationName("tileviz")
    application.setDesktopFileName("tileviz")
    application.setOrganizationName("tileviz")
    application.setWindowIcon(QIcon(str(resources.files("tileviz.resources") / "tileviz.svg")))
    apply_saved_theme(application)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    # Collecting a Qt object on a worker thread crashes, so only this thread collects.
    gc.disable()
    timer = QTimer(application)
    timer.timeout.connect(_collect)
    timer.start(_COLLECT_EVERY_MS)


def _collect() -> None:
    new_objects, young_collections, middle_collections = gc.get_count()
    if new_objects > _LOADING:
        gc.freeze()  # Searching what is being loaded for cycles would stall the window.
    elif new_objects <= _WORTH_COLLECTING:
        return
    elif middle_collections > _MIDDLE_PER_OLD:
        gc.collect(generation=2)
    elif young_collections > _YOUNG_PER_MIDDLE:
        gc.collect(generation=1)
    else:
        gc.collect(generation=0)


def _show(window: MainWindow) -> None:
    """Show the window as it was last time, or else at a size that suits the screen."""
    screen = window.screen()
    if window.preferences.restore_layout():
        window.show()
    elif screen and screen.availableSize().height() > _TALL_SCREEN:
        window.resize(screen.availableSize() * _SHARE_OF_SCREEN)
        window.show()
    else:
        window.showMaximized()


def _interrupt(window: MainWindow) -> None:
    """Take Ctrl+C in the terminal as a wish to quit, unless a question is still waiting for its answer."""
    if not QApplication.activeModalWidget():
        window.close()


def run_window(
    path: Path | None, annotations: Path | None, demo: bool, scheduler: str | None, corrections: Corrections
) -> None:
    application = QApplication(["tileviz"])
    prepare(application)
    window = MainWindow()
    sys.excepthook = window.crashes.hook
    window.shared.scheduler = scheduler or window.shared.scheduler
    if hints := application.styleHints():
        hints.colorSchemeChanged.connect(window.preferences.apply_theme)
    signal.signal(signal.SIGINT, lambda *_: _interrupt(window))
    _show(window)
    if demo:
        window.files.open_demo()
    elif path:
        window.files.open_path(path, annotations, corrections)
    window.files.offer_recovery()
    try:
        application.exec()
    finally:
        window.runner.close()
