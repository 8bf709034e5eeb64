"""Start Qt without a display, to draw into files."""

import os
from functools import cache
from pathlib import Path

from tileviz.engine.errors import UserError
from tileviz.render.system_libraries import install_command, missing_packages

_FONT_FAMILY = "DejaVu Sans"
_FONT_FILES = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")


def check_libraries(x11: bool) -> None:
    """Say how to install the system libraries that Qt lacks. Call it before Qt is imported."""
    if missing := missing_packages(x11):
        command = " ".join(install_command(missing))
        raise UserError(f"Qt needs system libraries that are missing. Run: sudo {command}")


@cache
def headless_application() -> object:
    """Return the application that Qt needs in order to paint text. The cache keeps it alive.

    Without a display Qt finds no fonts on Windows, nor on a bare server, so it is given the one that
    matplotlib brings. A host program's own application is left as it is.
    """
    from matplotlib import get_data_path
    from PyQt6.QtGui import QFont, QFontDatabase, QGuiApplication

    if running := QGuiApplication.instance():
        return running
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QGuiApplication(["tileviz"])
    for name in _FONT_FILES:
        QFontDatabase.addApplicationFont(str(Path(get_data_path(), "fonts", "ttf", name)))
    application.setFont(QFont(_FONT_FAMILY))
    return application
