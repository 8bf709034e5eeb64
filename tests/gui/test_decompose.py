import pytest
from PyQt6.QtCore import QPoint, Qt

from tests.pictures import SIDE, overlap, write_objects
from tileviz.engine.project import edits
from tileviz.engine.settings import Recipe, ShareRange


@pytest.fixture
def outlined(app, tmp_path):
    """The boxes of the picture on show, in the Decompose workspace as it opens."""
    found = write_objects(tmp_path / "objects")
    app.window.session.opened.connect(lambda: app.window.session.adjust("Words", "features", words=128))
    app.open(tmp_path / "objects")
    tabs = app.window.toolbar.tabs
    app.click(tabs, tabs.tabRect(1).center())
    return found["0.png"]


@pytest.fixture
def boxes(app, outlined):
    """The same, with the paper's cells on show."""
    app.click(app.window.decompose.controls.shape.buttons[False])
    return outlined


def centre(box):
    return (box[0] + box[2]) / 2 / SIDE, (box[1] + box[3]) / 2 / SIDE


def test_outlines_are_the_default_and_leave_the_picture_as_it_is(app, outlined):
    workspace = app.window.decompose
    labels = workspace.heatmap.outline.label_image()
    for label, name in enumerate(workspace.heatmap.classes, 1):
        assert overlap(labels == label, outlined[name]) > 0.7
        assert f"{name} {(labels == label).mean():.0%}" in app.caption
    assert "optimum" not in app.caption
    beside_objects = app.pixel(0.5, 0.99)
    app.window.session.look(opacity=0)
    assert app.pixel(0.5, 0.99) == beside_objects

    app.click(workspace.controls.shape.buttons[False])
    assert workspace.heatmap.outline is None
    assert workspace.controls.grid.isVisible()


def test_the_cells_show_first_and_a_moving_slider_gets_quick_outlines(app, outlined):
    workspace, grids = app.window.decompose, []

    def note_grid():
        outline = workspace.jobs.heatmap.value.heatmap.outline
        grids.append(outline and outline.certainty.shape)

    workspace.jobs.heatmap.changed.connect(note_grid)
    app.window.session.look(sample="1.png")
    app.settle()
    assert list(dict.fromkeys(grids)) == [None, (SIDE, SIDE)]
    grids.clear()
    workspace.controls.gamma.groove.setSliderDown(True)
    workspace.controls.gamma.groove.setValue(40)
    app.bot.waitUntil(lambda: (SIDE, SIDE) in grids)
    assert None not in grids


def test_a_share_is_limited_from_the_panel_and_follows_its_class(app, outlined):
    controls = app.window.decompose.controls
    app.click(controls.advanced)
    app.pick(controls.shares.choice, "slant")
    app.type_into(controls.shares.most, "5")
    assert app.window.decompose.result.shares["slant"] == pytest.approx(0.05, abs=0.005)
    app.window.session.attempt("Rename", edits.rename_class, "slant", "stripes")
    assert app.document.heatmap.ranges == (ShareRange("stripes", 0, 0.05),)


def test_heatmaps_appear_in_the_classes_colours(app, boxes):
    heatmap = app.window.decompose.heatmap
    for name, weights in zip(heatmap.classes, heatmap.weights, strict=True):
        assert overlap(weights.reshape(16, 16), boxes[name]) > 0.65
    orange, blue = app.pixel(*centre(boxes["checks"])), app.pixel(*centre(boxes["slant"]))
    assert orange.red() > orange.blue() + 20
    assert blue.blue() > blue.red() + 20
    assert [name for name, _ in app.window.stage.legend.legend.ramps] == ["checks", "slant"]
    assert app.window.decompose.shelf.classes.slots.count == 2
    app.bot.mouseMove(app.window.stage.canvas.viewport(), app.on_picture(*centre(boxes["slant"])))
    app.bot.waitUntil(lambda: app.window.stage.readout.startswith("slant: weight 1.00"))
    app.slide(app.window.decompose.controls.opacity, 0)
    assert app.pixel(*centre(boxes["slant"])).saturation() == 0


def test_ticks_and_sliders_solve_again(app, boxes):
    classes = app.window.classes
    controls = app.window.decompose.controls
    job = app.window.decompose.jobs.heatmap
    app.click(classes.viewport(), classes.visualItemRect(classes.rows["checks"]).topLeft() + QPoint(10, 8))
    assert (job.value.heatmap.classes, app.document.view.only_class) == (("slant",), None)
    app.click(controls.advanced)
    app.slide(controls.coverage, 0.8)
    assert job.value.heatmap.shares.sum() == pytest.approx(app.document.heatmap.coverage)
    assert app.document.heatmap.coverage > 0.7
    before = job.value.heatmap.objective
    app.slide(controls.gamma, 1)
    assert job.value.heatmap.objective < before
    app.slide(controls.grid, 0)
    assert job.value.heatmap.cells.shape == (4, 4)
    for _ in range(4):
        app.control(Qt.Key.Key_Z)
    assert (job.value.heatmap.classes, job.value.heatmap.cells.shape) == (("checks", "slant"), (16, 16))


def test_live_while_a_control_moves_and_exact_when_it_rests(app, boxes):
    groove, captions = app.window.decompose.controls.gamma.groove, []
    app.window.runner.changed.connect(lambda: captions.append(app.caption))
    groove.setSliderDown(True)
    groove.setValue(40)
    app.bot.waitUntil(
        lambda: any("Live estimate" in text for text in captions) and "Live estimate" not in app.caption
    )
    assert groove.isSliderDown()


def test_brush_strokes_steer_the_heatmap_and_contradictions_are_explained(app, boxes):
    workspace = app.window.decompose
    app.key(Qt.Key.Key_H)
    app.drag((0.03, 0.97), (0.47, 0.97))
    assert workspace.heatmap.weights[0].reshape(16, 16)[15, :8] == pytest.approx(1)
    app.control(Qt.Key.Key_Z)
    assert app.document.strokes == ()
    app.window.session.adjust("Classes", "heatmap", classes=("checks",), coverage=1)
    app.click(workspace.brush.mode.buttons[False])
    app.drag((0.03, 0.03), (0.97, 0.03))
    assert "leave only 93%" in app.caption
    app.click(app.window.stage.remedy)
    assert workspace.heatmap.shares.sum() == pytest.approx(1)


def test_methods_histograms_cells_rounds_and_sorting(app, boxes):
    workspace, controls = app.window.decompose, app.window.decompose.controls
    app.click(workspace.shelf.mode.buttons["methods"])
    assert len(workspace.shelf.methods.cards) == 8
    app.card(workspace.shelf.methods, 1)
    assert (app.document.heatmap.method, "TRW-S" in app.caption) == ("mrf", True)
    app.click(workspace.shelf.mode.buttons["histograms"])
    assert len(workspace.shelf.histograms.listDataItems()) == 3
    app.click(controls.advanced)
    for switch in ("smooth", "boxes", "worst_first"):
        app.tick(controls.switches[switch])
    ratings = [workspace.ratings[sample.id] for sample in app.window.thumbnails.samples]
    assert ratings == sorted(ratings)
    assert len(ratings) == 9
    app.pick(controls.cells, "The mask, rectangle:2x2")
    assert workspace.heatmap.weights.shape == (2, 4)
    app.window.session.adjust("Supervision", "heatmap", recipe=Recipe(boxes=3))
    app.settle()
    assert "Round 10" in app.caption
    app.slide(controls.round, 0)
    assert "Round 0" in app.caption


def test_export_one_picture_and_all(app, boxes, tmp_path):
    exporter = app.window.exporter
    for offer, title, target in ((2, "SVG drawing…", "out/one"), (3, "NumPy weights and histograms…", "out")):
        (tmp_path / "out").mkdir(exist_ok=True)
        exporter.fill()
        app.menu(exporter.menu.actions()[offer].menu(), title)
        app.choose_file(tmp_path / target)
    assert "results of 9" in app.answer("OK")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "one.svg",
        "heatmap-files.csv",
        ".tileviz-files.json",
        "shares.csv",
        *(f"{n}-heatmap.npz" for n in range(9)),
    }
