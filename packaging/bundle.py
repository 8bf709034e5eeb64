"""Build a self-contained bundle in dist/, for the platform that this runs on. It needs the extra "bundle".

Only the Linux bundle has been built and checked. The Windows and macOS recipes are untested.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import tileviz

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ICON = ROOT / "resources" / "tileviz.svg"
DIST = ROOT / "dist"


def render_icon(path: Path) -> None:
    """Write the icon as a PNG, from which PyInstaller makes those of Windows and macOS."""
    from PyQt6.QtCore import QSize
    from PyQt6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(512, 512))
    path.parent.mkdir(exist_ok=True)
    if not reader.read().save(str(path)):
        sys.exit(f"Cannot render {ICON}: {reader.errorString()}")


def run_pyinstaller() -> None:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
    environment = os.environ | {"QT_API": "pyqt6"}
    subprocess.check_call([*command, HERE / "tileviz.spec"], cwd=ROOT, env=environment)


def pack_folder() -> str:
    """Put the bundle's folder in an archive, on Linux with its menu entry, and return the archive's path."""
    archive_format = "zip"
    if sys.platform == "linux":
        archive_format = "gztar"
        for file in (ICON, HERE / "tileviz.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(file, DIST / "tileviz")
    name = f"tileviz-{tileviz.__version__}-{platform.system()}-{platform.machine()}".lower()
    return shutil.make_archive(str(DIST / name), archive_format, DIST, "tileviz")


def main() -> None:
    render_icon(ROOT / "build" / "tileviz.png")
    run_pyinstaller()
    if sys.platform == "darwin":
        print(DIST / "tileviz.app")
    else:
        print(pack_folder())


if __name__ == "__main__":
    main()
