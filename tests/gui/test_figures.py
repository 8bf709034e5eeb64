from xml.etree import ElementTree

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QImage
from PyQt6.QtWidgets import QApplication

from tests.pictures import write_objects
from tileviz.cli.main import main
from tileviz.gui.figures.dialog import FigureChoice, FigureDialog
from tileviz.gui.widgets.theme import apply_theme
from tileviz.render.picture import to_pixels
from tileviz.render.style import Role, colour

Key = Qt.Key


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
    return app.window.tilings.bottom_panel.why


def test_a_figure_of_why_keeps_its_diagram_and_is_white_in_the_dark_theme(app, why, application):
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
    assert np.median(panel) == 255
    svg = svg_of(app, "both", "column")
    assert svg.findall(".//{*}image") and "Share, %" in text_of(svg)
    assert float(svg.get("width").removesuffix("mm")) == pytest.approx(84.7, abs=0.1)
    opening = " ".join(app.caption.split()[:6])
    assert opening in text_of(svg) and "Click" not in text_of(svg)
    assert opening not in text_of(svg_of(app, "both", "column", False))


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


def test_a_figure_states_its_settings_and_has_no_selection_frame_unless_asked(app, scenes):
    app.open(scenes)
    highlight = colour(Role.Highlight).name()

    def frames(marked):
        return len(svg_of(app, "panel", "column", False, marked).findall(f".//*[@stroke='{highlight}']"))

    assert frames(False) < frames(True)
    for workspace, setting in [
        ("tilings", "mask rectangle:2x2"),
        ("decompose", "smoothness"),
        ("audit", "SIFT"),
    ]:
        app.window.session.look(workspace=workspace)
        app.settle()
        assert setting in text_of(svg_of(app, "picture", "slide")).partition("Settings:")[2]
        assert "Settings" not in text_of(svg_of(app, "picture", "slide", False))


def test_strokes_are_in_a_figure_only_if_the_box_is_ticked(app, scenes):
    app.open(scenes, workspace="decompose")
    app.window.commands["paint"].trigger()
    app.settle()
    app.name("patch")
    app.drag((0.2, 0.2), (0.8, 0.8))
    paint = QColor(app.document.colours[app.document.sample.paint[0].label]).getRgb()[:3]
    app.control(Key.Key_E)
    dialog = app.dialog(FigureDialog)
    app.click(dialog.part.buttons["picture"])
    assert (to_pixels(dialog.preview.image) == paint).all(axis=2).sum() < 100
    app.tick(dialog.marked)
    assert (to_pixels(dialog.preview.image) == paint).all(axis=2).sum() > 1000
    dialog.reject()


def test_every_lower_panel_makes_a_figure_with_what_it_says(app, scenes):
    app.open(scenes)
    session = app.window.session
    pages = [
        ("tilings", {"gallery": "best"}, "Undivided"),
        ("tilings", {"gallery": "classes"}, "night"),
        ("tilings", {"gallery": "sizes"}, "Regions"),
        ("decompose", {"bottom_panel": "classes"}, "day"),
        ("decompose", {"bottom_panel": "table"}, "day/0.png"),
        ("decompose", {"bottom_panel": "histograms"}, "Count"),
    ]
    for workspace, page, expected in pages:
        session.look(workspace=workspace)
        session.look_in(workspace, **page)
        app.settle()
        assert expected in text_of(svg_of(app, "panel", "column", False)), page


def test_the_command_line_s_figures_state_the_settings_that_it_was_given(application, tmp_path):
    write_objects(tmp_path / "objects", 5)
    pictures = [str(tmp_path / "objects"), str(tmp_path / "objects" / "0.png")]
    options = ["--features", "sift", "--words", "32", "--gamma", "0.2", "--formats", "svg"]
    assert main(["decompose", *pictures, *options, "--out", str(tmp_path / "out")]) == 0
    text = text_of(ElementTree.parse(tmp_path / "out" / "0-heatmap.svg").getroot())
    assert "Settings: SIFT, 32 words" in text and "smoothness 0.20" in text

    labelled = [str(tmp_path / "objects"), "--measure-labels", "--formats", "svg"]
    assert main(["decompose", *labelled, "--out", str(tmp_path / "own")]) == 0
    text = text_of(ElementTree.parse(tmp_path / "own" / "0-heatmap.svg").getroot())
    assert "Settings: the pictures' own labels." in text
