import re

import av
import numpy as np
from PyQt6.QtCore import QPoint, Qt

from tests.pictures import write_video
from tileviz.engine.progress import QUIET
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.workspaces.base import Extent
from tileviz.gui.workspaces.tilings.why import words_legend
from tileviz.render.picture import to_pixels
from tileviz.render.regions import REGION_COLOURS
from tileviz.render.shapes import rgb

Key = Qt.Key


def test_opening_is_the_only_step(app, scenes):
    app.open(scenes, mask=None)
    gallery = app.window.tilings.bottom_panel
    assert app.selected.membership == (0, 0, 1, 1) * 4
    assert app.caption.startswith("The best tiling") and "more than chance" in app.caption
    assert sorted(gallery.cards.entry(n).regions for n in range(gallery.cards.slots.count)) == list(
        range(1, 17)
    )
    assert gallery.usual.entry(0).regions == 1
    assert app.pixel(0.5, 0.2).hue() != app.pixel(0.5, 0.8).hue()

    app.click(gallery.mode.buttons["all"])
    assert gallery.cards.slots.count == 1_691_690
    app.type_into(gallery.jump, "1691690")
    assert app.selected.rank == 1_691_690
    assert gallery.cards.current in gallery.cards.in_view()
    app.key(Key.Key_Left)
    assert app.selected.rank == 1_691_689
    app.tick(gallery.equal)
    assert gallery.cards.slots.count == 225
    app.pick(gallery.regions, "2 regions")
    assert gallery.cards.slots.count == 70


def test_soft_edges_are_shown_and_exported_until_hard_ones_are_chosen(app, scenes, tmp_path):
    def exported_weights():
        exports = app.window.tilings.exports(app.document, Extent([], range(1)))
        [export] = [each for each in exports if each.stem == "weights-7x7"]
        export.write(tmp_path / "weights.npy", QUIET)
        return np.load(tmp_path / "weights.npy")

    def change_near_the_border():
        return abs(app.pixel(0.1, 0.48).red() - app.pixel(0.1, 0.1).red())

    app.open(scenes)
    app.window.session.look(opacity=1.0)
    app.settle()
    edges = app.window.tilings.controls.edges
    assert edges.currentText() == f"Soft, σ = {app.window.tilings.jobs.softness:g}"
    assert change_near_the_border() > 10
    app.pick(edges, "Hard, as in the paper")
    assert app.window.tilings.jobs.softness == 0
    assert change_near_the_border() == 0
    assert np.allclose(exported_weights()[0, :, 0], [1, 1, 1, 0.5, 0, 0, 0], atol=1e-5)


def test_cards_keys_and_lambda(app, scenes):
    app.open(scenes)
    gallery, controls = app.window.tilings.bottom_panel, app.window.tilings.controls
    app.card(gallery.cards, 2)
    assert app.document.view.tilings.selected == gallery.cards.entry(2).tiling
    assert app.caption.startswith(f"This is tiling #{gallery.cards.entry(2).rank}. The best")
    app.key(Key.Key_Right)
    assert gallery.cards.current == 3
    app.key(Key.Key_Down)
    assert app.document.sample.id == "day/1.png"
    assert gallery.cards.entry(0).regions == 2
    app.slide(controls.lam, 1)
    assert [gallery.cards.entry(n).regions for n in range(4)] == [1, 2, 3, 4]
    app.control(Key.Key_Z)
    assert app.document.tiling.lam is None


def test_masks(app, scenes):
    app.open(scenes)
    gallery, controls = app.window.tilings.bottom_panel, app.window.tilings.controls
    app.pick(controls.masks.family, "Hexagon")
    assert "59,768" in controls.count.text()
    app.type_into(controls.masks.sizes[0], "1.5")
    assert (app.selected.mask.name, len(app.window.tilings.jobs.ranking)) == ("hexagon:1.5", 466)
    app.type_into(controls.masks.sizes[0], "3")
    assert "too many to list" in app.caption
    assert "found by search" in app.caption
    assert "found" in gallery.total.text()
    assert app.pixel(0.4, 0.4).saturation() > 0  # A tiling is drawn over the grey picture.


def test_without_labels_tilings_can_still_be_browsed(app, scenes):
    app.open(scenes / "day")
    gallery = app.window.tilings.bottom_panel
    assert "not ranked" in app.caption
    assert app.window.stage.remedy.isVisible()
    app.card(gallery.cards, 3)
    assert (gallery.cards.slots.count, app.selected.fitness) == (12, None)


def test_cards_and_caption_show_the_same_figures_and_no_page_moves_the_tabs(app, scenes):
    app.open(scenes)
    gallery = app.window.tilings.bottom_panel
    accuracy, undivided = gallery.cards.text(0).detail, gallery.usual.text(0).detail
    assert accuracy and f"is {accuracy}," in app.caption and f"against {undivided} undivided" in app.caption

    places = set()
    for page in ("best", "distinct", "all", "classes", "sizes", "why"):
        app.click(gallery.mode.buttons[page])
        assert not re.search(r"\d\.\d", app.caption), "A caption holds no bare divergence."
        places.add(gallery.mode.mapTo(app.window, gallery.mode.rect().center()).y())
    assert len(places) == 1


def test_regions_have_their_cards_colours_and_opacity_runs_from_none_to_solid(app, scenes):
    app.open(scenes)
    workspace = app.window.tilings
    cards = workspace.bottom_panel.cards
    app.slide(workspace.controls.opacity, 1)
    assert [app.pixel(0.2, y).name() for y in (0.2, 0.8)] == list(REGION_COLOURS[:2])
    card = cards.viewport().grab(cards.visualRect(cards.index_of(0))).toImage()
    assert [card.pixelColor(QPoint(20, y)).name() for y in (20, 70)] == list(REGION_COLOURS[:2])
    app.slide(workspace.controls.opacity, 0)
    assert app.pixel(0.2, 0.2).saturation() == 0
    on_canvas = to_pixels(app.window.stage.canvas.grab().toImage())
    assert (on_canvas == rgb(REGION_COLOURS[1])).all(axis=2).sum() > 100  # The letter's disc stays.


def test_an_exported_video_has_the_regions_colours(app, tmp_path):
    app.open(write_video(tmp_path / "clip.mp4"), mask="rectangle:2x1")
    app.window.session.look(opacity=1.0, motion_map=False)
    app.window.session.look_in("tilings", selected=Tiling("rectangle:2x1", (0, 1)))
    app.settle()
    movie, *_ = app.window.tilings.exports(app.document, Extent([], range(2)))
    movie.write(tmp_path / "out.mp4", QUIET)
    with av.open(tmp_path / "out.mp4") as video:
        frame = next(video.decode(video=0)).to_ndarray(format="rgb24")
    assert np.allclose(frame[20, [20, -20]], [rgb(code) for code in REGION_COLOURS[:2]], atol=16)


def test_regions_are_filled_under_the_map_of_motion_too(app, tmp_path):
    app.open(write_video(tmp_path / "clip.mp4"), mask="rectangle:2x1")
    app.window.session.look(opacity=1.0, motion_map=True)
    app.window.session.look_in("tilings", selected=Tiling("rectangle:2x1", (0, 1)))
    app.settle()
    with_map = app.window.stage.canvas.grab().toImage()
    assert [app.pixel(x, 0.02).name() for x in (0.02, 0.98)] == list(REGION_COLOURS[:2])
    app.window.session.look(motion_map=False)
    app.settle()
    assert app.window.stage.canvas.grab().toImage() != with_map


def test_why_says_how_many_words_each_bar_sums(app, scenes):
    app.open(scenes, words=128)
    app.window.session.look_in("tilings", gallery="why")
    app.settle()
    region_words = app.window.tilings.jobs.region_words.value
    assert words_legend(region_words, "red").title.endswith(", 2 to a bar:")
    for curve in app.window.tilings.bottom_panel.why.plot.listDataItems():
        assert (len(curve.yData), round(curve.yData.sum())) == (64, 100)


def test_bars_fall_in_the_order_of_the_cards(app, scenes):
    app.open(scenes)
    gallery = app.window.tilings.bottom_panel
    app.click(gallery.mode.buttons["all"])
    bars = [gallery.cards.text(number).bar for number in range(12)]
    fitness = np.array([entry.fitness for entry in app.window.tilings.jobs.ranking])
    assert bars == sorted(bars, reverse=True)
    assert np.allclose(bars, (fitness - fitness.min()) / np.ptp(fitness))
    app.window.session.adjust("Mask", "tiling", mask="rectangle:1x1")
    app.settle()
    assert app.window.tilings.controls.count.text() == "1 tile, 1 tiling"


def test_why_shows_a_picture_of_the_class_that_it_explains(app, scenes):
    app.open(scenes)
    gallery = app.window.tilings.bottom_panel
    why = gallery.why
    app.click(gallery.mode.buttons["why"])
    assert app.window.stage.canvas.picture is why.diagram
    assert (why.diagram.region_words.name, why.example.id) == ("day", "day/0.png")

    classes = app.window.library.classes
    app.click(classes.viewport(), classes.visualItemRect(classes.rows["night"]).center())
    assert (why.diagram.region_words.name, why.example) == ("night", app.document.sample)
    assert why.diagram.picture is app.window.shared.picture.value

    app.window.session.look(only_class=None)
    app.window.session.adjust("Class", "tiling", target="day")
    app.settle()
    assert app.document.sample.all_classes == ("night",)
    assert why.diagram.region_words.name == "day" and why.example.all_classes == ("day",)
    assert why.diagram.picture is not app.window.shared.picture.value
    assert f"Dots mark them in {why.example.path.name}" in app.caption

    app.key(Key.Key_E)
    assert app.window.stage.canvas.picture is app.window.shared.picture.value


def test_a_patch_opens_its_pictures(app, scenes):
    app.open(scenes)
    gallery = app.window.tilings.bottom_panel
    app.click(gallery.mode.buttons["why"])
    why = gallery.why
    region_words = why.diagram.region_words
    word = region_words.telling[0]
    canvas = app.window.stage.canvas.viewport()
    app.click(canvas, app.on_picture(0.645, 0.15))  # The first row's second patch.
    assert app.document.sample == why.example == word.sightings[1].sample
    assert why.pictures.samples == [sample for sample, _ in word.sightings]
    assert len(app.window.stage.scene.aids) == 1
    app.click(canvas, app.on_picture(0.645, 0.15))
    assert why.word is None and why.pictures.samples == region_words.examples
