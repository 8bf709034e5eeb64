from xml.etree import ElementTree

import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QGuiApplication

from tileviz.engine.project.file import load_project
from tileviz.engine.tiling.families import parse_mask

Key = Qt.Key


@pytest.fixture
def tilings(app, scenes):
    app.open(scenes)
    app.window.session.adjust("Words", "features", words=16)
    app.settle()
    return app.window.tilings


def areas(app):
    return sorted(parse_mask(app.document.tiling.mask).areas)


def click(app, x, y):
    app.click(app.window.stage.canvas.viewport(), app.on_picture(x, y))


def test_draw_move_resize_delete_and_undo(app, tilings, tmp_path):
    app.click(tilings.controls.buttons["draw_mask"])
    app.drag((0.5, 0.2), (0.25, 0.2))
    assert areas(app) == pytest.approx([0.125, 0.125, 0.375, 0.375], abs=0.005)
    app.key(Key.Key_Delete)
    assert tilings.controls.count.text() == "2 tiles, 2 tilings"
    app.pick(tilings.mask_editor.choice, "Rectangle")
    app.drag((0.1, 0.1), (0.3, 0.3))
    assert areas(app)[0] == pytest.approx(0.04, abs=0.002)
    app.drag((0.3, 0.3), (0.5, 0.4))
    assert areas(app)[0] == pytest.approx(0.12, abs=0.004)
    app.drag((0.2, 0.1), (0.2, 0.35))
    assert tilings.controls.count.text() == "4 tiles, 12 tilings"
    drawn = app.document.tiling.mask
    app.pick(tilings.controls.masks.family, "Ellipse")
    app.drag((0.5, 0.5 - (1 / 8 / 3.1416) ** 0.5), (0.5, 0.4))
    assert areas(app)[0] == pytest.approx(3.1416 * 0.1**2, abs=0.003)
    app.control(Key.Key_S)
    app.choose_file(tmp_path / "p.tileviz")
    assert load_project(tmp_path / "p.tileviz").drawn_masks == (drawn, app.document.tiling.mask)
    for _ in range(7):
        app.control(Key.Key_Z)
    assert app.document.tiling.mask == "rectangle:2x2"


def test_merge_split_paste_and_undo(app, tilings):
    app.key(Key.Key_E)
    assert "rank 1 of 12" in app.caption
    click(app, 0.2, 0.2)
    assert app.selected.membership == (0, 1, 2, 1)
    app.drag((0.2, 0.2), (0.2, 0.8))
    assert app.selected.membership == (0, 0, 1, 0)
    assert f"rank {[e.membership for e in tilings.jobs.ranking].index((0, 0, 1, 0)) + 1} of 12" in app.caption
    app.control(Key.Key_Z)
    app.control(Key.Key_C)
    assert QGuiApplication.clipboard().text() == "0 1 2 1"
    QGuiApplication.clipboard().setText("<0,1,1,0>")
    app.control(Key.Key_V)
    assert "tiles 1, 4 is not connected" in app.caption
    assert max((app.pixel(x / 200, 0.25) for x in range(4)), key=lambda c: c.red() - c.green()).red() > 200
    QGuiApplication.clipboard().setText("0_0_1_1")
    app.control(Key.Key_V)
    assert app.selected.membership == (0, 0, 1, 1)
    app.window.commands["tiling_as_mask"].trigger()
    assert areas(app) == pytest.approx([0.5, 0.5])


def test_why_by_class_and_by_size(app, tilings):
    bottom_panel = tilings.bottom_panel
    app.click(bottom_panel.mode.buttons["why"])
    click(app, *bottom_panel.why.diagram.position_of(0.5, 0.2))
    top = bottom_panel.why.diagram.region_words
    click(app, *bottom_panel.why.diagram.position_of(0.5, 0.8))
    bottom = bottom_panel.why.diagram.region_words
    assert (top.region, bottom.region) == (0, 1) and "region B" in app.caption
    assert bottom.telling[0].word != top.telling[0].word and bottom.telling[0].patches
    click(app, 0.02, 0.97)  # The first part of the bar of shares.
    assert bottom_panel.why.diagram.region_words.region == 0
    app.click(bottom_panel.mode.buttons["sizes"])
    spot = next(spot for spot in bottom_panel.sizes.points.points() if spot.data().membership == (0, 0, 0, 0))
    app.click(
        bottom_panel.sizes.viewport(),
        bottom_panel.sizes.mapFromScene(bottom_panel.sizes.getViewBox().mapViewToScene(QPointF(spot.pos()))),
    )
    assert app.selected.regions == 1
    app.click(bottom_panel.mode.buttons["classes"])
    app.card(bottom_panel.by_class, 1)
    assert app.caption.startswith("The mean of 8 pictures of “night”. “night” against the rest.")


def test_other_masks_together_distinct_and_comparing(app, tilings):
    app.menu(tilings.controls.masks.others, "hexagon:1.5")
    assert len(tilings.jobs.ranking) == 12 + 466 - 1
    app.click(tilings.bottom_panel.mode.buttons["distinct"])
    assert 3 < tilings.bottom_panel.cards.slots.count <= 24
    for number in range(3):
        app.card(tilings.bottom_panel.cards, number)
        app.key(Key.Key_S)
    app.pick(tilings.controls.underlay, "Starred, side by side")
    assert "3 starred" in app.caption
    app.pick(tilings.controls.underlay, "This picture")
    app.window.commands["keep_together"].trigger()
    click(app, 0.2, 0.2)
    click(app, 0.2, 0.8)
    assert [entry.membership[:2] for entry in tilings.jobs.ranking] == [(0, 0)] * 5


def test_every_export_writes_its_file(app, tilings, tmp_path):
    exporter = app.window.exporter
    exporter.fill()
    offers = [
        (n, action.text())
        for n, entry in enumerate(exporter.menu.actions())
        if entry.menu() and not entry.text().startswith("Your labels")
        for action in entry.menu().actions()
    ]
    assert len(offers) == 14
    for number, title in offers:
        exporter.fill()
        app.menu(exporter.menu.actions()[number].menu(), title)
        app.choose_file(tmp_path / str(number))
        assert not app.dialogs()
    written = [path for path in tmp_path.glob("[0-9]*") if path.stat().st_size > 50]
    assert len(written) == 15  # LIBSVM has a table of its rows.
    figure = ElementTree.parse(tmp_path / "2.svg").getroot()
    assert float(figure.get("width").removesuffix("mm")) == pytest.approx(84.7, abs=0.1)
    assert all(text in " ".join(figure.itertext()) for text in ("night", "n = 8", "rectangle:2x2"))
