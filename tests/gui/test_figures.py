from xml.etree import ElementTree

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QApplication

from tileviz.gui.figures.dialog import FigureChoice, FigureDialog
from tileviz.gui.widgets.theme import apply_theme
from tileviz.render.picture import to_pixels

Key = Qt.Key
MARK = (0xFF, 0x5F, 0xD2)


def svg_of(app, *choice):
    return ElementTree.fromstring(app.window.figures.content(FigureChoice(*choice))(".svg"))


def text_of(svg):
    return " ".join(" ".join(svg.itertext()).split())


def pixels_of(app, *choice):
    return to_pixels(QImage.fromData(app.window.figures.content(FigureChoice(*choice))(".png")))


@pytest.fixture
def why(app, scenes):
    app.open(scenes)
    app.window.session.look_in("tilings", gallery="why")
    app.settle()
    return app.window.tilings.shelf.why


def test_a_figure_of_why_keeps_its_marker_and_patches_and_is_white_in_the_dark_theme(app, why, application):
    apply_theme(application, dark=True)
    try:
        app.settle()
        on_screen = why.grab().toImage()
        slide = pixels_of(app, "both", "slide")
        panel = pixels_of(app, "panel", "slide", False)
        app.settle()
        assert why.grab().toImage() == on_screen
    finally:
        apply_theme(application, dark=False)
    assert slide.shape == (1080, 1920, 3)
    assert (slide == MARK).all(axis=2).sum() > 1000
    assert np.median(panel) == 255
    svg = svg_of(app, "both", "column")
    patches = sum(len(word.patches) for word in why.words.words)
    assert patches and len(svg.findall(".//{*}image")) == 1 + patches
    assert float(svg.get("width").removesuffix("mm")) == pytest.approx(84.7, abs=0.1)
    assert "The best tiling" in text_of(svg) and "Click" not in text_of(svg)
    assert "The best tiling" not in text_of(svg_of(app, "both", "column", False))


def test_the_dialog_previews_saves_and_copies_and_the_key_copies_the_same(app, why, tmp_path):
    app.control(Key.Key_E)
    dialog = app.dialog(FigureDialog)
    assert list(dialog.part.buttons) == ["both", "picture", "panel"]
    app.click(dialog.page.buttons["column"])
    preview = dialog.preview.image
    assert preview.width() == 1600
    dialog.formats.actions()[2].trigger()
    app.settle()
    app.choose_file(tmp_path / "why")
    assert (tmp_path / "why.pdf").read_bytes().startswith(b"%PDF")
    app.key(Key.Key_C, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    assert np.array_equal(to_pixels(QApplication.clipboard().image()), to_pixels(preview))
    QApplication.clipboard().clear()


def test_every_lower_panel_makes_a_figure_with_what_it_says(app, scenes):
    app.open(scenes)
    session = app.window.session
    pages = [
        ("tilings", {"gallery": "best"}, "Undivided"),
        ("tilings", {"gallery": "classes"}, "night"),
        ("tilings", {"gallery": "sizes"}, "Regions"),
        ("decompose", {"shelf": "classes"}, "Scores"),
        ("decompose", {"shelf": "table"}, "day/0.png"),
        ("decompose", {"shelf": "histograms"}, "Count"),
    ]
    for workspace, page, expected in pages:
        session.look(workspace=workspace)
        session.look_in(workspace, **page)
        app.settle()
        assert expected in text_of(svg_of(app, "panel", "column", False)), page
