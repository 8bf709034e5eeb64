from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt

from tests.pictures import write_video
from tileviz.engine.analysis import tour
from tileviz.gui.presentation.exhibits import why_sentence
from tileviz.render.diagrams.board import Diagram
from tileviz.render.panels import Panels

Key = Qt.Key
OF_WORDS = [
    "A picture becomes words",
    "Words become a histogram",
    "Two pictures, one histogram",
    "The pyramid",
]


def watch(app):
    """Step through the tour by its keys, and return each slide's caption and picture by its title."""
    presenter, seen = app.window.presenter, {}
    while presenter.active:
        app.window.stage.canvas.grab()  # Painting must not fail either.
        seen[presenter.title.text()] = (app.caption, app.window.stage.canvas.picture)
        app.key(Key.Key_Space if len(seen) % 2 else Key.Key_Right)
    return seen


def test_the_tour_explains_each_step_and_leaves_all_as_it_was(app, scenes):
    app.open(scenes)
    before = app.document
    result = app.window.tilings.jobs.result
    app.key(Key.Key_F5)
    app.activate()
    assert app.window.isFullScreen() and not app.window.library.isVisible()
    app.key(Key.Key_S)  # Nothing is edited by accident.
    seen = watch(app)
    assert list(seen) == [
        *OF_WORDS,
        *("A mask", "The mask's tilings", "The best tiling, and why"),
        *("One histogram splits into its parts", "Outlines", "The same for any picture", "An audit"),
    ]
    diagrams = [*OF_WORDS, "The best tiling, and why", "One histogram splits into its parts", "Outlines"]
    assert all(isinstance(seen[title][1], Diagram) for title in diagrams)
    caption, panels = seen["The mask's tilings"]
    assert isinstance(panels, Panels) and "all 12 are ranked" in caption
    assert seen["The best tiling, and why"][0].endswith(why_sentence(result))
    assert "from each place alone" in seen["An audit"][0]
    assert (app.document, app.window.isFullScreen()) == (before, False)


def test_the_tour_claims_no_more_than_the_result_does(app, scenes):
    app.open(scenes)
    result = app.window.tilings.jobs.result
    assert "The undivided frame ranks first" in why_sentence(replace(result, chosen_lam=1.0))
    assert why_sentence(result.with_accuracies(None)).endswith("within its regions.")


def test_what_the_diagrams_say_of_words_is_true(app, scenes):
    app.open(scenes)
    sample = app.document.sample
    wording = tour.put_into_words(app.window.shared.words.store, sample, 0)
    picture, twin = wording.picture, wording.picture.swapped()
    assert np.array_equal(picture.counts()[0], np.bincount(picture.codes.words, minlength=picture.words))
    assert np.array_equal(twin.counts(2), picture.counts(2)[::-1])
    assert picture.likeness(twin, 1) == 1 > picture.likeness(twin, 2)
    assert set(wording.patches) <= set(wording.bars) and len(set(wording.bars)) == len(wording.bars)

    app.window.session.look(workspace="decompose")
    app.settle()
    steps = tour.split_by_smoothness(app.window.decompose.jobs.plan, sample, 0).steps
    assert [step.settings.gamma for step in steps] == list(tour.GAMMAS[: len(steps)])
    for step in steps:
        assert step.histograms.sum(axis=0) == pytest.approx(picture.counts()[0], abs=0.01)


def test_data_with_no_labels_gets_the_slides_that_need_none(app, scenes):
    app.open(scenes / "day", workspace=None)
    app.key(Key.Key_F5)
    app.activate()
    seen = watch(app)
    assert list(seen) == [*OF_WORDS, "A mask", "What the pictures have in common"]
    assert "cannot be ranked" in seen["What the pictures have in common"][0]
    assert app.window.library.isVisible()


def test_a_video_has_words_too_and_escape_ends_the_tour(app, tmp_path):
    app.open(write_video(tmp_path / "clip.mp4"))
    app.key(Key.Key_F5)
    app.activate()
    assert "words" in app.caption and "…" not in app.caption
    app.key(Key.Key_Escape)
    assert not app.window.presenter.active and app.window.library.isVisible()
