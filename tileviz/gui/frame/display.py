"""Find out why a window cannot open before Qt tries, since Qt aborts and blames the wrong thing."""

import ctypes
import os
import sys

from tileviz.engine.errors import UserError
from tileviz.render.headless import check_libraries


def _platform() -> str:
    """Return the name of the platform plug-in that Qt will use."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen
    return "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"


def check_display() -> None:
    """Raise a UserError that names the cause if no window can be opened."""
    if sys.platform != "linux":
        return
    x11 = _platform().startswith("xcb")
    if x11 and not os.environ.get("DISPLAY"):
        raise UserError(
            "There is no display (DISPLAY is not set). The commands in tileviz --help work without one."
        )
    check_libraries(x11)
    if x11:
        _check_connection()


def _check_connection() -> None:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # It is left open, since a server whose last client leaves may reset just as Qt connects.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise UserError(f"Cannot connect to the display {os.environ['DISPLAY']}.")
