"""Make the README's screenshots from the built-in sample: python docs/make_screenshots.py"""

import os
import time
from pathlib import Path

from tileviz.cli.main import limit_native_threads


def main() -> None:
    limit_native_threads()
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PyQt6.QtWidgets import QApplication

    from tileviz.gui.app import prepare
    from tileviz.gui.window import MainWindow

    application = QApplication([])
    prepare(application)
    window = MainWindow()
    window.show()

    def settle() -> None:
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < 0.5:
            application.processEvents()
            time.sleep(0.01)
            quiet_since = time.monotonic() if window.runner.busy else quiet_since

    window.files.open_demo()
    for workspace in ("tilings", "decompose"):
        settle()
        window.session.look(workspace=workspace)
        settle()
        window.grab().save(str(Path(__file__).with_name(f"{workspace}.png")))
    window.close()


if __name__ == "__main__":
    main()
