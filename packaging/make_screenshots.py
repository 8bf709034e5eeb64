"""Make the manual's screenshots and animation from the drawn samples, and write them into docs/."""

import os
import tempfile
import time
from pathlib import Path

from tileviz.cli.main import limit_native_threads

DOCS = Path(__file__).resolve().parent.parent / "docs"
ANIMATION = (800, 450)


def main() -> None:
    from PIL import Image
    from PyQt6.QtWidgets import QApplication

    from tileviz.gui.app import prepare
    from tileviz.gui.frame.window import MainWindow
    from tileviz.render.picture import to_pixels

    application = QApplication([])
    prepare(application)
    window = MainWindow()
    window.show()

    def wait(seconds: float, until_idle: bool = True) -> None:
        since = time.monotonic()
        while time.monotonic() - since < seconds:
            application.processEvents()
            time.sleep(0.004)
            since = time.monotonic() if until_idle and window.runner.busy else since

    def shot() -> Image.Image:
        return Image.fromarray(to_pixels(window.grab().toImage()))

    window.files.open_demo("landscapes")
    wait(0.5)
    start = window.session.document.view
    for name, view in (
        ("tilings", {}),
        ("decompose", {"workspace": "decompose"}),
        ("video", {"sample": "clip.mp4", "frame": 30}),
    ):
        window.session.look(**view)
        wait(0.5)
        shot().save(DOCS / f"{name}.png", optimize=True)

    window.session.show_view(start)
    window.presenter.start()
    window.showNormal()
    window.resize(1280, 720)
    frames: list[tuple[Image.Image, int]] = []
    while window.presenter.active:
        plays = window.presenter.slides[window.presenter.place].plays
        wait(0.5, until_idle=not plays)
        for _ in range(14 if plays else 1):
            wait(0.15, until_idle=False)
            frames.append((shot(), 170 if plays else 2200))
        window.presenter.step(1)
    small = [
        image.resize(ANIMATION, Image.Resampling.LANCZOS).quantize(160, dither=Image.Dither.NONE)
        for image, _ in frames
    ]
    small[0].save(
        DOCS / "tour.gif", save_all=True, append_images=small[1:], duration=[ms for _, ms in frames], loop=0
    )
    window.close()


if __name__ == "__main__":
    limit_native_threads()
    with tempfile.TemporaryDirectory() as state:  # So that the user's own theme and layout play no part.
        os.environ.update(QT_QPA_PLATFORM="offscreen", TILEVIZ_STATE=state)
        main()
