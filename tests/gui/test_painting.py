"""Teach by painting, with the mouse and the keys."""

from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt

import tileviz
from tests.pictures import SIDE, overlap, write_objects
from tests.wells import write_well, write_wells
from tileviz.cli.main import main
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Paint
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.project import edits
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_document
from tileviz.render.paint import BACKGROUND_COLOUR

Key = Qt.Key


def across(box):
    """A stroke from near one corner of a box to near the other."""
    x0, y0, x1, y1 = np.divide(box, SIDE)
    return (x0 + 0.06, y0 + 0.06), (x1 - 0.06, y1 - 0.06)


def beside_objects(app):
    app.drag((0.02, 0.98), (0.98, 0.98))
    app.drag((0.02, 0.02), (0.98, 0.02))


@pytest.fixture
def boxes(app, tmp_path):
    """An unlabelled folder in Decompose, and where its objects really are."""
    found = write_objects(tmp_path / "data", 5, annotated=False)
    app.open(tmp_path / "data")
    app.control(Key.Key_2)
    return found


@pytest.fixture
def taught(app, boxes):
    """The same, once "slant", "checks" and the background have been painted on the first picture."""
    assert "Paint a stroke" in app.caption
    app.click(app.window.stage.remedy)
    app.name("slant")
    app.drag(*across(boxes["0.png"]["slant"]))
    assert "Now paint something else" in app.caption
    app.pick(app.window.decompose.paint.choice, "New class…", once=True)
    app.name("checks")
    app.drag(*across(boxes["0.png"]["checks"]))
    assert "the whole picture is shared among your classes" in app.caption
    app.key(Key.Key_0)
    beside_objects(app)
    assert "shared" not in app.caption
    return boxes


def found_overlaps(app, boxes):
    heatmap = app.window.decompose.heatmap
    labels = heatmap.segmentation.label_image()
    own = boxes[app.document.sample.id]
    return [overlap(labels == label, own[name]) for label, name in enumerate(heatmap.classes, 1)]


def test_strokes_on_one_picture_outline_the_others(app, taught):
    assert [stroke.label for stroke in app.document.sample.paint] == ["slant", "checks", None, None]
    for _ in range(3):
        assert min(found_overlaps(app, taught)) > 0.5
        app.key(Key.Key_Down)


def test_keys_choose_the_class_and_the_size_and_the_eraser_can_be_undone(app, taught):
    app.key(Key.Key_2)
    app.key(Key.Key_W)
    app.drag((0.2, 0.5), (0.8, 0.5))
    first, *_, last = before = app.document.sample.paint
    assert (last.label, 2 * first.radius, 2 * last.radius) == ("checks", 3, 5)

    app.key(Key.Key_X)
    app.drag((0.5, 0.45), (0.5, 0.55))
    assert rasterise(app.document.sample, (SIDE, SIDE)).unknown[64, 64] == 1
    assert len(app.document.sample.paint) > len(before)
    app.control(Key.Key_Z)
    assert app.document.sample.paint == before


def test_the_smallest_brush_is_one_pixel_wide(app, taught):
    app.key(Key.Key_1)
    for _ in range(3):
        app.key(Key.Key_Q)
    assert app.window.decompose.paint.size.currentText() == "1 px"
    app.key(Key.Key_Down)
    app.drag((0.2, 0.503), (0.8, 0.503))
    rows, _ = rasterise(app.document.sample, (SIDE, SIDE)).classes["slant"].nonzero()
    assert set(rows) == {64}


def test_paint_is_solid_the_prediction_is_not_and_one_key_hides_it(app, taught):
    (x, y), _ = across(taught["0.png"]["slant"])
    on_paint = (x + 0.1, y + 0.1)
    beside_paint = (x + 0.14, y + 0.06)
    colour = app.document.colours["slant"]
    assert app.pixel(*on_paint).name() == colour != app.pixel(*beside_paint).name()
    assert app.pixel(*beside_paint).saturation() > 0
    app.key(Key.Key_V)
    assert app.pixel(*on_paint).name() == colour
    assert app.pixel(*beside_paint).saturation() == 0


def test_a_suggested_picture_is_shown_and_its_outlines_are_accepted_with_one_key(app, taught):
    app.key(Key.Key_U)
    assert "unsure" in app.caption
    app.key(Key.Key_T)
    sample = app.document.sample
    assert sample.id != "0.png" and not sample.has_places
    heatmap = app.window.decompose.heatmap
    predicted = heatmap.segmentation.label_image()

    app.key(Key.Key_Y)
    accepted = rasterise(app.document.sample, (SIDE, SIDE))
    for label, name in enumerate(heatmap.classes, 1):
        assert ((accepted.classes[name] > 0.5) != (predicted == label)).mean() < 0.001
    assert not accepted.unknown.any()
    assert app.window.decompose.heatmap.trained_on


def test_accepted_outlines_give_no_quality_even_after_saving(app, taught, tmp_path):
    for _ in range(4):
        app.key(Key.Key_Down)
        app.key(Key.Key_Y)
    assert app.window.decompose.controls.quality.text().startswith("Quality unknown")
    assert not app.window.decompose.heatmap.overlaps
    save_project(app.document, tmp_path / "work.tileviz")
    reopened = load_project(tmp_path / "work.tileviz")
    assert [bool(sample.accepted) for sample in reopened.dataset.samples] == [False, True, True, True, True]
    assert not any(sample.has_places for sample in reopened.study_inputs("objects").dataset.samples)


def test_an_accepted_result_stays_until_it_is_brushed_or_unlocked(app, taught, tmp_path):
    def result():
        heatmap = app.window.decompose.heatmap
        return heatmap.shares, heatmap.counts, heatmap.object_image().tobytes()

    button = app.window.commands["accept_outlines"]
    app.key(Key.Key_Down)
    predicted = result()
    app.key(Key.Key_Y)
    assert result() == predicted and button.iconText() == "Unlock"

    app.key(Key.Key_Up)
    assert button.iconText() == "Accept"
    app.drag(*across(taught["0.png"]["slant"]))
    app.window.session.adjust("Settings", "heatmap", gamma=0.0, least_size=5000, outline=False)
    app.key(Key.Key_Down)
    assert result() == predicted
    save_project(app.document, tmp_path / "work.tileviz")
    [reopened] = tileviz.find_classes(tmp_path / "work.tileviz", tmp_path / "data" / "1.png")
    assert reopened.shares == predicted[0]

    app.key(Key.Key_X)
    app.drag(*across(taught["1.png"]["slant"]))
    shares, *_ = result()
    assert shares["slant"] < predicted[0]["slant"] and shares["checks"] == predicted[0]["checks"]
    app.control(Key.Key_Z)
    assert result() == predicted
    app.key(Key.Key_Y)
    assert not app.document.sample.accepted and result() != predicted
    app.control(Key.Key_Z)
    assert result() == predicted


def test_a_stroke_that_changes_other_pictures_says_which(app, taught):
    changes = app.window.changes
    app.key(Key.Key_Down)
    paint = app.document.sample.paint
    app.key(Key.Key_0)
    for _ in range(3):
        app.key(Key.Key_W)
    app.drag(*across(taught["1.png"]["slant"]))  # This calls an object background.
    assert changes.notice.isVisible() and changes.notice.text.text().startswith("This stroke changed")
    first, *_ = changes.changes
    assert first.name == "slant" and first.after < first.before
    assert "1.png" not in [change.sample.id for change in changes.changes]

    app.click(changes.notice.buttons["Next"])
    assert app.document.sample.id == first.sample.id
    assert app.window.decompose.heatmap.shares["slant"] == pytest.approx(first.after)
    app.click(changes.notice.buttons["Undo"])
    assert app.document.dataset.by_id["1.png"].paint == paint and not changes.notice.isVisible()
    assert app.window.decompose.heatmap.shares["slant"] == pytest.approx(first.before)


def test_folders_are_groups_and_not_classes_of_the_brush(app, tmp_path):
    boxes = write_objects(tmp_path / "data" / "control", 2, annotated=False)
    write_objects(tmp_path / "data" / "treated", 2, annotated=False)
    app.open(tmp_path / "data", workspace="decompose")
    assert app.document.known_classes == ["control", "treated"]

    app.key(Key.Key_P)
    app.name("nucleus")
    app.drag(*across(boxes["0.png"]["slant"]))
    app.key(Key.Key_0)
    beside_objects(app)
    choice = app.window.decompose.paint.choice
    offered = [choice.itemText(place) for place in range(choice.count())]
    assert offered == ["0  Background", "1  nucleus", "New class…"]
    assert list(app.window.classes.rows) == [None, "nucleus"]
    assert app.window.decompose.heatmap.model.classes == ("nucleus",)
    assert app.document.inputs.dataset.classes == ["control", "treated"]

    app.key(Key.Key_1)
    app.pick(choice, "New class…", once=True)
    app.name("Treated")
    app.drag(*across(boxes["0.png"]["checks"]))
    assert app.window.decompose.heatmap.model.classes == ("nucleus", "treated")


def test_nothing_is_learned_while_a_painted_picture_is_missing(app, taught, tmp_path, capsys):
    app.key(Key.Key_Down)
    beside_objects(app)
    project = tmp_path / "work.tileviz"
    save_project(app.document, project)
    app.window.session.mark_saved(app.document, project, "")
    (tmp_path / "data" / "1.png").rename(tmp_path / "elsewhere.png")

    assert main(["decompose", str(project), str(tmp_path / "data" / "2.png")]) == 2
    assert "1.png is missing" in capsys.readouterr().err
    with pytest.raises(ValueError, match=r"1\.png is missing"):
        tileviz.find_classes(project, tmp_path / "data" / "2.png")

    app.open(project, mask=None)
    assert "1.png" in app.answer("Cancel")
    assert "1.png is missing" in app.caption and app.window.decompose.heatmap is None
    app.click(app.window.stage.remedy)
    app.answer("Remove")
    assert app.window.decompose.heatmap.found and app.window.session.unsaved
    app.control(Key.Key_Z)
    app.click(app.window.stage.remedy)
    app.answer("Locate…")
    app.choose_file(tmp_path)
    assert app.window.decompose.jobs.training.examples[1].paint


def test_a_stroke_solves_its_picture_once_and_overrules_the_prediction(app, taught, monkeypatch):
    monkeypatch.setattr(app.window.decompose.measuring.project, "work", lambda first: None)  # The table's.
    solved = []
    for step in ("decompose", "outline"):
        original = getattr(HeatmapPlan, step)
        monkeypatch.setattr(
            HeatmapPlan, step, lambda *given, step=step, run=original: solved.append(step) or run(*given)
        )
    x0, y0, x1, y1 = taught["0.png"]["slant"]
    app.drag((x0 / SIDE, (y0 + 10) / SIDE), (x1 / SIDE, (y0 + 10) / SIDE))
    assert solved == ["outline"]
    labels = app.window.decompose.heatmap.segmentation.label_image()
    assert not labels[y0 + 10, x0 + 1 : x1].any() and labels[y1 - 15, x0 + 20 : x1 - 10].all()


def test_painting_goes_to_outlines_and_strokes_can_be_hidden(app, taught):
    app.key(Key.Key_P)
    app.key(Key.Key_H)
    assert app.document.view.decompose.display == "heatmap"
    app.key(Key.Key_P)
    assert app.document.view.decompose.display == "outlines"
    assert app.pixel(0.5, 0.98).name() == BACKGROUND_COLOUR
    app.key(Key.Key_V, Qt.KeyboardModifier.ShiftModifier)
    assert app.pixel(0.5, 0.98).name() != BACKGROUND_COLOUR


def test_the_brush_is_put_away_when_another_folder_opens(app, taught, tmp_path):
    write_objects(tmp_path / "next", 2, annotated=False)
    assert app.window.decompose.paint.active
    app.window.session.open(
        replace(open_document(tmp_path / "next"), view=replace(app.document.view, sample="0.png"))
    )
    assert not app.window.decompose.paint.active


def test_a_stroke_on_a_picture_of_other_channels_is_explained(app, tmp_path):
    write_well(write_wells(tmp_path / "wells", 3) / "images/odd.tif", channels=3)
    app.open(tmp_path / "wells", workspace="decompose")
    session = app.window.session
    session.look(sample="images/odd.tif")
    session.attempt("Paint", edits.teach, "images/odd.tif", {"paint": (Paint(None, ((5, 5), (50, 5)), 2),)})
    app.settle()
    assert app.window.decompose.jobs.training.model.is_fine
    assert "it has 3 channels" in app.caption
