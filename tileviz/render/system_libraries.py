"""The system libraries that Qt needs on Linux.

Only the standard library is used, since the set-up script runs this file before anything is installed.
"""

import ctypes
import shutil
import sys
from typing import NamedTuple


class Package(NamedTuple):
    """What a package is called by each package manager."""

    apt: str
    dnf: str


#: Each library, with the package that holds it.
LIBRARIES = {
    "libdbus-1.so.3": Package("libdbus-1-3", "dbus-libs"),
    "libEGL.so.1": Package("libegl1", "mesa-libEGL"),
    "libfontconfig.so.1": Package("libfontconfig1", "fontconfig"),
    "libGL.so.1": Package("libgl1", "mesa-libGL"),
    "libglib-2.0.so.0": Package("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": Package("libxkbcommon0", "libxkbcommon"),
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": Package("libx11-xcb1", "libX11-xcb"),
    "libxkbcommon-x11.so.0": Package("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": Package("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": Package("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": Package("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": Package("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": Package("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": Package("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-render.so.0": Package("libxcb-render0", "libxcb"),
    "libxcb-shape.so.0": Package("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": Package("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": Package("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": Package("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": Package("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": Package("libxcb-xkb1", "libxcb"),
}
FONT = Package("fonts-dejavu-core", "dejavu-sans-fonts")


def missing_packages(x11: bool = True) -> list[Package]:
    """Return the packages whose libraries cannot be loaded. `x11` includes those that a window needs."""
    if sys.platform != "linux":
        return []
    needed = (LIBRARIES | X11_LIBRARIES) if x11 else LIBRARIES
    missing = []
    for library, package in needed.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def install_command(packages: list[Package]) -> list[str]:
    """Return the command that installs these: by dnf where that is the package manager, or else by apt."""
    if shutil.which("dnf") and not shutil.which("apt-get"):
        return ["dnf", "install", "-y", *dict.fromkeys(package.dnf for package in packages)]
    return ["apt-get", "install", "-y", *dict.fromkeys(package.apt for package in packages)]
