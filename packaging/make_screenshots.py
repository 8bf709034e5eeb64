"""Make the manual's screenshots and animation from the drawn samples, and write them into docs/."""

import os
import tempfile
import time
from pathlib import Path

from tileviz.cli.main import limit_native_threads

limit_native_threads()

from PIL import Image  # noqa: E402
from PyQt6.QtWidgets import QApplication  # noqa: E402

from tileviz.engine.dataset.model import Paint  # noqa: E402
from tileviz.engine.project import edits  # noqa: E402
from tileviz.gui.app import prepare  # noqa: E402
from tileviz.gui.frame.window import MainWindow  # noqa: E402
from tileviz.render.picture import to_pixels  # noqa: E402

DOCS = Path(__file__).resolve().parent.parent / "docs"
ANIMATION_SIZE = (800, 450)
SLIDE_MS = 3000
#: Strokes on the first picture of the sample `cells`, in its pixels.
STROKES = (
    Paint("alga", ((705, 375), (785, 445)), 9),
    Paint("alga", ((415, 100), (475, 135)), 9),
    Paint("diatom", ((170, 170), (300, 122)), 9),
    Paint(None, ((60, 255), (300, 245), (300, 370)), 9),
    Paint(None, ((565, 60), (560, 250), (640, 330), (620, 540)), 9),
)


def rest(window: MainWindow, seconds: float = 0.5) -> None:
    """Run the window until it has had no work for this long."""
    since = time.monotonic()
    while time.monotonic() - since < seconds:
        QApplication.processEvents()
        time.sleep(0.004)
        if window.runner.busy:
            since = time.monotonic()


def shot(window: MainWindow) -> Image.Image:
    rest(window)
    return Image.fromarray(to_pixels(window.grab().toImage()))


def open_sample(window: MainWindow, name: str) -> None:
    window.files.open_demo(name)
    rest(window)


def save_tour(window: MainWindow) -> None:
    window.presenter.start()
    window.showNormal()
    window.resize(1280, 720)
    slides = []
    while window.presenter.active:
        small = shot(window).resize(ANIMATION_SIZE, Image.Resampling.LANCZOS)
        slides.append(small.quantize(160, dither=Image.Dither.NONE))
        window.presenter.step(1)
    first, *others = slides
    first.save(DOCS / "tour.gif", save_all=True, append_images=others, duration=SLIDE_MS, loop=0)


def main() -> None:
    application = QApplication([])
    prepare(application)
    window = MainWindow()
    window.show()
    for sample, name in (("camera", "video"), ("shortcut", "audit"), ("layouts", "tilings")):
        open_sample(window, sample)
        shot(window).save(DOCS / f"{name}.png", optimize=True)
    save_tour(window)

    open_sample(window, "landscapes")
    window.session.look(workspace="decompose")
    shot(window).save(DOCS / "heatmaps.png", optimize=True)

    open_sample(window, "cells")
    window.session.attempt("Paint", edits.teach, window.session.document.sample.id, {"paint": STROKES})
    window.session.look_in("decompose", bottom_panel="table")
    shot(window).save(DOCS / "decompose.png", optimize=True)
    window.runner.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:  # So that the user's own theme and layout play no part.
        os.environ.update(QT_QPA_PLATFORM="offscreen", TILEVIZ_STATE=state)
        main()
