from PyQt6.QtCore import QPoint, Qt

from tileviz.gui.workspaces.tilings.cards import figures

Key = Qt.Key


def test_opening_is_the_only_step(app, scenes):
    app.open(scenes, mask=None)
    gallery = app.window.tilings.shelf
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


def test_cards_keys_and_lambda(app, scenes):
    app.open(scenes)
    gallery, controls = app.window.tilings.shelf, app.window.tilings.controls
    app.card(gallery.cards, 2)
    assert app.document.view.tilings.selected == gallery.cards.entry(2).tiling
    assert app.caption.startswith(f"The lines show tiling #{gallery.cards.entry(2).rank}. The best")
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
    gallery, controls = app.window.tilings.shelf, app.window.tilings.controls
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
    gallery = app.window.tilings.shelf
    assert "not ranked" in app.caption
    assert app.window.stage.remedy.isVisible()
    app.card(gallery.cards, 3)
    assert (gallery.cards.slots.count, app.selected.fitness) == (12, None)


def test_cards_and_caption_show_the_same_figures_and_no_page_moves_the_tabs(app, scenes):
    app.open(scenes)
    workspace = app.window.tilings
    gallery = workspace.shelf
    accuracy, gain = figures(gallery.cards.entry(0), workspace.jobs.result)
    undivided, no_gain = figures(gallery.usual.entry(0), workspace.jobs.result)
    assert f"gains {gain.removeprefix('+')} over" in app.caption and no_gain == "0"
    assert f"accuracy is {accuracy}, against {undivided} undivided" in app.caption

    places = set()
    for page in ("best", "distinct", "all", "classes", "sizes", "why"):
        app.click(gallery.mode.buttons[page])
        places.add(gallery.mode.mapTo(app.window, gallery.mode.rect().center()).y())
    assert len(places) == 1


def test_a_patch_opens_its_pictures(app, scenes):
    app.open(scenes)
    gallery = app.window.tilings.shelf
    app.click(gallery.mode.buttons["why"])
    why = gallery.why
    word = why.words.words[0]
    second_patch = why.words.visualRect(why.words.index_of(0)).topRight() + QPoint(-20, 20)
    app.click(why.words.viewport(), second_patch)
    assert app.document.sample == word.sightings[1].sample
    assert why.pictures.isVisible() and why.pictures.samples == [sample for sample, _ in word.sightings]
    app.click(why.words.viewport(), second_patch)
    assert why.plot.isVisible()
