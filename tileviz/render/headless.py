"""Start Qt without a display, to draw into files."""

import os
from functools import cache

from PyQt6.QtGui import QGuiApplication

from tileviz.engine.errors import UserError
from tileviz.render.system_libraries import install_command, missing_packages


def check_libraries(x11: bool) -> None:
    if missing := missing_packages(x11):
        raise UserError(
            f"Qt needs system libraries that are missing. Run: sudo {' '.join(install_command(missing))}"
        )


@cache
def headless_application() -> object:
    """Qt needs an application for its fonts, even on the command line."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return QGuiApplication.instance() or QGuiApplication(["tileviz"])
