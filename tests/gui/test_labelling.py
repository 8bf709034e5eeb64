import shutil

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QColorDialog

from tests.pictures import SIDE, overlap, save, write_objects
from tileviz.engine.features import store

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def draw(app, box):
    app.drag(np.divide(box[:2], SIDE), np.divide(box[2:], SIDE))


def test_two_boxes_on_unlabelled_photos_give_a_heatmap_without_new_features(app, tmp_path, monkeypatch):
    boxes = write_objects(tmp_path / "photos", 5, annotated=False)
    app.open(tmp_path / "photos")
    monkeypatch.setattr(store, "extract", None)
    app.control(Key.Key_2)
    app.key(Key.Key_B)
    draw(app, boxes["0.png"]["slant"])
    app.name("slant")
    app.pick(app.window.boxes.choice, "New class…", once=True)
    app.name("checks")
    app.card(app.window.thumbnails, 1)
    draw(app, boxes["1.png"]["checks"])
    app.card(app.window.thumbnails, 4)
    heatmap = app.window.decompose.heatmap
    assert heatmap.classes == ("checks", "slant")
    labels = heatmap.segmentation.label_image()
    for label, name in enumerate(heatmap.classes, 1):
        assert overlap(labels == label, boxes["4.png"][name]) > 0.5


def test_move_resize_delete_undo_redo(app, tmp_path):
    save(tmp_path / "a.png", size=(100, 100))
    app.open(tmp_path / "a.png")
    app.key(Key.Key_B)
    states = [()]

    def expect(*xyxy):
        states.append(app.document.sample.boxes)
        assert [value for box in states[-1] for value in box.xyxy] == pytest.approx(xyxy, abs=0.6)

    app.drag((0.5, 0.6), (0.1, 0.2))
    app.name("a")
    expect(10, 20, 50, 60)
    app.click(app.window.stage.canvas.viewport(), app.on_picture(0.3, 0.4))
    app.drag((0.3, 0.4), (0.99, 0.5))
    expect(60, 30, 100, 70)
    app.drag((0.6, 0.7), (0.4, 0.9))
    expect(40, 30, 100, 90)
    app.key(Key.Key_Delete)
    expect()
    for key, expected in ((Key.Key_Z, states[-2::-1]), (Key.Key_Y, states[1:])):
        for boxes in expected:
            app.control(key)
            assert app.document.sample.boxes == boxes


def test_labelling_thumbnails_leads_to_a_ranking(app, scenes, tmp_path):
    for name in ("day/0", "day/1", "night/0", "night/1"):
        shutil.copy(scenes / f"{name}.png", tmp_path / f"{name.replace('/', '')}.png")
    app.open(tmp_path)
    app.window.session.adjust("Words", "features", words=16)
    app.settle()
    gallery = app.window.tilings.bottom_panel
    app.card(gallery.underlays, 0)
    assert app.caption.startswith("The mean of 4 pictures")
    for first, name in ((0, "day & <b>"), (2, "night")):
        app.card(app.window.thumbnails, first)
        app.card(app.window.thumbnails, first + 1, CONTROL)
        app.menu(app.window.labelling.menu, "A new class…")
        app.name(name)
    assert [sample.labels for sample in app.document.dataset.samples] == [("day & <b>",)] * 2 + [
        ("night",)
    ] * 2
    assert app.selected.fitness > 0
    assert app.selected.membership[0] != app.selected.membership[1]


def test_classes_files_and_stars_are_all_undone(app, scenes, tmp_path):
    app.open(scenes)
    start, classes, commands = app.document, app.window.classes, app.window.commands
    app.key(Key.Key_S)
    app.click(app.window.tilings.bottom_panel.mode.buttons["starred"])
    assert app.window.tilings.bottom_panel.cards.slots.count == 1
    app.click(classes.viewport(), classes.visualItemRect(classes.rows["day"]).center())
    app.key(Key.Key_F2)
    app.name("Day")
    commands["recolour_class"].trigger()
    app.dialog(QColorDialog).setCurrentColor(QColor("#102030"))
    app.dialog(QColorDialog).accept()
    assert (app.document.colours["Day"], app.document.sample.labels) == ("#102030", ("Day",))
    commands["remove_class"].trigger()
    assert app.document.dataset.classes == ["night"]
    commands["add_files"].trigger()
    app.choose_file(save(tmp_path / "extra.png"))
    assert app.document.sample.path == tmp_path / "extra.png"
    commands["remove_pictures"].trigger()
    assert (len(app.document.dataset.samples), (tmp_path / "extra.png").exists()) == (16, True)
    for _ in range(6):
        app.control(Key.Key_Z)
    assert app.document.work == start.work
    assert not app.window.session.unsaved


def test_classes_of_different_shapes_get_a_warning(app, tmp_path):
    save(tmp_path / "wide" / "1.png", size=(60, 30))
    save(tmp_path / "tall" / "1.png", size=(30, 60))
    app.open(tmp_path)
    assert "aspect ratio" in app.window.tilings.controls.warning.text()
