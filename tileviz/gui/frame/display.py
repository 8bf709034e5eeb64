"""Find out why a window cannot open before Qt tries, since Qt aborts and blames the wrong thing."""

import ctypes
import os
import sys

from tileviz.engine.errors import UserError
from tileviz.render.headless import check_libraries


def check_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    x11 = platform.startswith("xcb")
    if x11 and not os.environ.get("DISPLAY"):
        raise UserError(
            "There is no display (DISPLAY is not set). The commands in tileviz --help work without one."
        )
    check_libraries(x11)
    if x11:
        xcb = ctypes.CDLL("libxcb.so.1")
        xcb.xcb_connect.restype = ctypes.c_void_p
        # Left open: a server whose last client leaves may reset just as Qt connects.
        if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
            raise UserError(f"Cannot connect to the display {os.environ['DISPLAY']}.")
