import pytest
from PyQt6.QtCore import QPoint, Qt

from tests.pictures import SIDE, overlap, write_objects


@pytest.fixture
def boxes(app, tmp_path):
    """The boxes of the picture on show, in the Decompose workspace."""
    found = write_objects(tmp_path / "objects")
    app.open(tmp_path / "objects")
    tabs = app.window.toolbar.tabs
    app.click(tabs, tabs.tabRect(1).center())
    return found["0.png"]


def centre(box):
    return (box[0] + box[2]) / 2 / SIDE, (box[1] + box[3]) / 2 / SIDE


def test_heatmaps_appear_in_the_classes_colours(app, boxes):
    heatmap = app.window.decompose.heatmap.value
    for name, weights in zip(heatmap.classes, heatmap.weights, strict=True):
        assert overlap(weights.reshape(16, 16), boxes[name]) > 0.65
    orange, blue = app.pixel(*centre(boxes["checks"])), app.pixel(*centre(boxes["slant"]))
    assert orange.red() > orange.blue() + 20
    assert blue.blue() > blue.red() + 20
    assert [name for name, _ in app.window.stage.legend.legend.ramps] == ["checks", "slant"]
    assert app.window.decompose.shelf.slots.count == 2
    app.bot.mouseMove(app.window.stage.canvas.viewport(), app.on_picture(*centre(boxes["slant"])))
    app.bot.waitUntil(lambda: app.window.stage.readout.startswith("slant: weight 1.00"))
    app.slide(app.window.decompose.controls.opacity, 0)
    assert app.pixel(*centre(boxes["slant"])).saturation() == 0


def test_ticks_and_sliders_solve_again(app, boxes):
    classes, controls, job = app.window.classes, app.window.decompose.controls, app.window.decompose.heatmap
    app.click(classes.viewport(), classes.visualItemRect(classes.rows["checks"]).topLeft() + QPoint(10, 8))
    assert (job.value.classes, app.document.view.only_class) == (("slant",), None)
    app.slide(controls.coverage, 0.8)
    assert job.value.shares.sum() == pytest.approx(app.document.heatmap.coverage)
    assert app.document.heatmap.coverage > 0.7
    before = job.value.objective
    app.slide(controls.gamma, 1)
    assert job.value.objective < before
    app.slide(controls.grid, 0)
    assert job.value.cells.shape == (4, 4)
    for _ in range(4):
        app.control(Qt.Key.Key_Z)
    assert (job.value.classes, job.value.cells.shape) == (("checks", "slant"), (16, 16))
