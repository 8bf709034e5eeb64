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


def render_icon(path: Path) -> None:
    """PyInstaller makes the icons of Windows and macOS from a PNG."""
    from PyQt6.QtCore import QSize
    from PyQt6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(512, 512))
    path.parent.mkdir(exist_ok=True)
    if not reader.read().save(str(path)):
        sys.exit(f"Cannot render {ICON}: {reader.errorString()}")


def main() -> None:
    render_icon(ROOT / "build" / "tileviz.png")
    command = [
        sys.executable,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level",
        "WARN",
        HERE / "tileviz.spec",
    ]
    subprocess.check_call(command, cwd=ROOT, env=os.environ | {"QT_API": "pyqt6"})
    dist = ROOT / "dist"
    if sys.platform == "darwin":
        print(dist / "tileviz.app")
        return
    if sys.platform == "linux":
        for file in (ICON, HERE / "tileviz.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(file, dist / "tileviz")
    name = f"tileviz-{tileviz.__version__}-{platform.system()}-{platform.machine()}".lower()
    print(
        shutil.make_archive(str(dist / name), "gztar" if sys.platform == "linux" else "zip", dist, "tileviz")
    )


if __name__ == "__main__":
    main()
