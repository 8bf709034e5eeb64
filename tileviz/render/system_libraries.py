"""The system libraries that Qt needs on Linux.

Only the standard library is used, since the set-up script runs this file before anything is installed.
"""

import ctypes
import shutil
import sys

#: Each library, with its package for apt and for dnf.
LIBRARIES = {
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
}
FONT = ("fonts-dejavu-core", "dejavu-sans-fonts")


def missing_packages(x11: bool = True) -> list[tuple[str, str]]:
    missing = []
    if sys.platform == "linux":
        for library, packages in (LIBRARIES | X11_LIBRARIES if x11 else LIBRARIES).items():
            try:
                ctypes.CDLL(library)
            except OSError:
                missing.append(packages)
    return missing


def install_command(packages: list[tuple[str, str]]) -> list[str]:
    """For dnf where that is the package manager, and otherwise for apt."""
    dnf = bool(shutil.which("dnf")) and not shutil.which("apt-get")
    return ["dnf" if dnf else "apt-get", "install", "-y", *dict.fromkeys(pair[dnf] for pair in packages)]
