from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QFontMetricsF
from PyQt6.QtWidgets import QAbstractButton

from tests.pictures import SIDE, overlap, write_objects
from tileviz.engine.project import edits
from tileviz.engine.settings import Recipe, ShareRange
from tileviz.gui.figures.dialog import FigureDialog
from tileviz.gui.frame.layout import Panes
from tileviz.render.heat import heat_colours, heat_image, weight_marks
from tileviz.render.heatmap import methods_drawing
from tileviz.render.picture import to_pixels
from tileviz.render.style import font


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
    """The same, measured on the paper's cells."""
    controls = app.window.decompose.controls
    app.click(controls.advanced)
    app.tick(controls.edges)
    return outlined


def centre(box):
    return (box[0] + box[2]) / 2 / SIDE, (box[1] + box[3]) / 2 / SIDE


def is_hot(colour):
    return colour.red() > colour.blue() + 50


def hot_classes(app, boxes, pane=0):
    return [name for name, box in boxes.items() if is_hot(app.pixel(*centre(box), pane))]


def test_labelled_data_opens_on_a_heatmap_for_each_class(app, outlined):
    panes = app.window.stage.scene.panes
    assert {pane.title for pane in panes} == {"checks", "slant"}
    for number, pane in enumerate(panes):
        assert hot_classes(app, outlined, number) == [pane.title]
    assert app.window.stage.legend.legend.title.startswith("Evidence")
    app.bot.mouseMove(app.window.stage.canvas.viewport(), app.on_picture(*centre(outlined["slant"]), pane=1))
    app.bot.waitUntil(lambda: app.window.stage.readout.startswith("slant: weight 1.00, score +"))
    assert "checks: weight 0.00, score -" in app.window.stage.readout


def test_a_class_has_one_share_on_its_pane_its_card_and_the_caption(app, outlined):
    cards = {card.name: card.note for card in app.window.decompose.bottom_panel.classes.cards}
    for pane in app.window.stage.scene.panes:
        assert cards[pane.title].partition(",")[0] == pane.note
        assert f"{pane.title} {pane.note}" in app.caption


def test_a_card_is_wide_enough_for_its_class_s_name(app, outlined):
    cards = app.window.decompose.bottom_panel.classes
    card = cards.cards[1]._replace(title="diningtable", note="25%, IoU 0.41")
    cards.show_heatmaps([card] * 5, app.window.shared.picture.value, app.document.colours)
    text = QFontMetricsF(font(12, bold=True)).horizontalAdvance(card.title)
    text += QFontMetricsF(font(11)).horizontalAdvance(card.note)
    assert cards.card_size.width() > text + 2 * cards.padding


def test_a_heatmap_s_figure_leaves_out_the_cards_until_they_are_asked_for(app, outlined):
    app.control(Qt.Key.Key_E)
    dialog = app.dialog(FigureDialog)
    assert dialog.choice.part == "picture"
    app.click(
        next(each for each in dialog.findChildren(QAbstractButton) if each.text() == "Picture and panel")
    )
    dialog.reject()
    app.window.decompose.context.actions["figure"].trigger()
    assert app.dialog(FigureDialog).choice.part == "both"
    app.dialog(FigureDialog).reject()


@pytest.mark.parametrize("words", [12, 40])
def test_a_long_readout_stays_within_the_canvas(app, outlined, words):
    stage = app.window.stage
    bare = to_pixels(stage.canvas.grab().toImage())
    stage.scene = replace(stage.scene, readout=lambda x, y: "channel " * words)
    stage.canvas.hovered.emit(QPointF(0.9, 0.99))
    is_changed = (to_pixels(stage.canvas.grab().toImage()) != bare).any(axis=2)
    assert 0 < is_changed.sum() == is_changed[1:-1, 1:-1].sum()


def test_the_class_that_is_chosen_in_the_list_or_on_its_card_is_the_one_drawn(app, outlined):
    classes, cards = app.window.classes, app.window.decompose.bottom_panel.classes
    for name in ("slant", "checks"):
        app.click(classes.viewport(), classes.visualItemRect(classes.rows[name]).center())
        assert hot_classes(app, outlined) == [name]
        assert cards.cards[cards.current].title == name
    for number in (1, 2):
        app.card(cards, number)
        assert hot_classes(app, outlined) == [cards.cards[number].title]
    app.card(cards, 0)
    assert len(app.window.stage.canvas.rooms()) == 2


def test_one_key_gives_outlines_over_the_picture_as_it_is(app, outlined):
    shares = app.window.decompose.heatmap.shares
    app.key(Qt.Key.Key_H)
    heatmap = app.window.decompose.heatmap
    assert (heatmap.shares, heatmap.decomposition) == (shares, None)
    labels = heatmap.segmentation.label_image()
    for label, name in enumerate(heatmap.model.classes, 1):
        assert overlap(labels == label, outlined[name]) > 0.7
        assert f"{name} {(labels == label).mean():.0%}" in app.caption
    orange, blue = app.pixel(*centre(outlined["checks"])), app.pixel(*centre(outlined["slant"]))
    assert orange.red() > orange.blue() and blue.blue() > blue.red()
    beside_objects = app.pixel(0.5, 0.99)
    app.window.session.look(opacity=0)
    assert app.pixel(0.5, 0.99) == beside_objects


def test_a_fractional_weight_is_a_box_of_that_area_and_has_its_own_colour(app, outlined):
    app.window.session.adjust(
        "Coverage", "heatmap", gamma=20, coverage=0.5
    )  # All cells get the same weights.
    app.window.session.look_in("decompose", shown="slant")
    app.click(app.window.decompose.controls.display.buttons["weights"])
    heatmap = app.window.decompose.heatmap
    name = max(heatmap.classes, key=lambda name: heatmap.weights[name].mean())
    whole, parts = weight_marks(heatmap, name)
    assert whole.is_empty and shapely.area(parts) == pytest.approx(np.full(256, 0.5 / 256))
    assert (heat_image(heatmap, name, of_weights=True) == heat_colours(np.array(0.5))).all()


def test_panes_share_a_zoom_that_reaches_sharp_pixels_and_stops(app, outlined):
    canvas = app.window.stage.canvas
    for _ in range(40):
        app.window.commands["zoom_in"].trigger()
    first, second = canvas.frame(0), canvas.frame(1)
    assert first.size() == second.size() and first.width() == pytest.approx(48 * SIDE, abs=2)
    app.key(Qt.Key.Key_V)
    stored = np.array(Image.open(app.document.sample.path))
    for x, y in ((64.2, 64.2), (64.8, 64.8), (65.1, 64.5), (63.9, 63.5)):
        assert app.pixel(x / SIDE, y / SIDE).red() == stored[int(y), int(x)]


def test_cards_grow_with_their_panel(app, outlined):
    cards = app.window.decompose.bottom_panel.classes
    before = cards.card_size.height()
    app.window.findChild(Panes).splitters["work"].setSizes([300, 330])
    app.settle()
    assert cards.card_size.height() > 2 * before and cards.in_sight() == [0, 1, 2]


def test_a_moving_slider_solves_only_what_is_drawn(app, outlined):
    workspace, seen = app.window.decompose, []

    def note():
        heatmap = workspace.jobs.heatmap.value
        seen.append((heatmap.decomposition is not None, heatmap.settings.outlined, heatmap.estimate))

    workspace.jobs.heatmap.changed.connect(note)
    groove = workspace.controls.gamma.groove
    groove.setSliderDown(True)
    groove.setValue(40)
    app.bot.waitUntil(lambda: len(seen) == 2)  # The second is that of the slider at rest.
    assert seen == [(True, False, True), (True, True, False)]


def test_a_share_is_limited_from_the_panel_and_follows_its_class(app, outlined):
    controls = app.window.decompose.controls
    app.click(controls.advanced)
    app.pick(controls.shares.choice, "slant")
    app.type_into(controls.shares.most, "5")
    assert app.window.decompose.heatmap.shares["slant"] == pytest.approx(0.05, abs=0.005)
    app.window.session.attempt("Rename", edits.rename_class, "slant", "stripes")
    assert app.document.heatmap.ranges == (ShareRange("stripes", 0, 0.05),)


def test_a_tick_hides_one_class_and_sliders_solve_again(app, boxes):
    classes = app.window.classes
    controls = app.window.decompose.controls
    job = app.window.decompose.jobs.heatmap
    for name, weights in job.value.weights.items():
        assert overlap(weights, boxes[name]) > 0.65
    app.slide(controls.coverage, 0.8)
    shares = job.value.shares
    assert sum(shares.values()) == pytest.approx(app.document.heatmap.coverage)
    assert app.document.heatmap.coverage > 0.7
    app.click(classes.viewport(), classes.visualItemRect(classes.rows["checks"]).topLeft() + QPoint(10, 8))
    assert (job.value.shares, app.document.view.only_class) == ({"slant": shares["slant"]}, None)
    before = job.value.decomposition.objective
    app.slide(controls.gamma, 1)
    assert job.value.decomposition.objective < before
    app.slide(controls.grid, 0)
    assert job.value.weights["slant"].shape == (4, 4)
    for _ in range(4):
        app.control(Qt.Key.Key_Z)
    assert (job.value.classes, job.value.weights["slant"].shape) == (("checks", "slant"), (16, 16))


def test_methods_histograms_cells_rounds_and_sorting(app, boxes):
    workspace, controls = app.window.decompose, app.window.decompose.controls
    app.click(workspace.bottom_panel.mode.buttons["methods"])
    assert len(workspace.bottom_panel.methods.cards) == 8
    assert [pane.title for pane in app.window.stage.scene.panes] == [
        "Cell voting",
        "MRF by TRW-S",
        "LP-relax",
    ]
    assert app.window.stage.scene.panes[0].note == "each cell alone"
    compared = workspace.jobs.compared.value
    given, covering = (compared[title] for title in ("Cell voting", "LP-relax, 50%"))
    changed = ((given.decomposition.weights > 0.5) != (covering.decomposition.weights > 0.5)).any(axis=0)
    heatmaps = {"voting": given, "the same": replace(given), "covering": covering}
    _, *others = methods_drawing(heatmaps, app.document.colours, app.document.view.heatmap_style).panes
    assert [pane.note for pane in others] == ["same as voting", f"changes {changed.sum()} cells"]
    app.card(workspace.bottom_panel.methods, 1)
    app.click(workspace.bottom_panel.mode.buttons["histograms"])
    assert (app.document.heatmap.method, "TRW-S" in app.caption) == ("mrf", True)
    assert len(workspace.bottom_panel.histograms.listDataItems()) == 3
    for switch in ("boxes", "worst_first"):
        app.tick(controls.switches[switch])
    ratings = [workspace.ratings[sample.id] for sample in app.window.thumbnails.samples]
    assert ratings == sorted(ratings)
    assert len(ratings) == 9
    app.pick(controls.cells, "The mask, rectangle:2x2")
    assert workspace.heatmap.decomposition.weights.shape == (2, 4)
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
        "objects.csv",
        "provenance.json",
        *(f"{n}-heatmap.npz" for n in range(9)),
    }
