from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog
from scipy.ndimage import label
from scipy.spatial.distance import jensenshannon

from tests.pictures import write_objects, write_video
from tileviz.engine.analysis import tour
from tileviz.engine.analysis.tilings.estimates import Estimate
from tileviz.engine.project.opening import sample_document
from tileviz.gui.presentation.narration import ANOTHER_PICTURE, why_sentence
from tileviz.render.diagrams.board import Diagram
from tileviz.render.panels import Panels

Key = Qt.Key
OF_WORDS = [
    "A picture becomes words",
    "Words become a histogram",
    "Two pictures, one histogram",
    "What the pyramid assumes",
    "Four masks to learn regions from",
]
OF_SCORING = ["One region, two distributions", "A tiling's fitness", "The winner beside the pyramid"]
OF_HEATMAPS = [
    "A classifier's scores are noisy",
    "A linear program shares out the cells",
    "Smoothness",
    "Coverage",
    "The heatmap of each class",
    "Outlines",
]
FIRST = "Which class is a picture of?"
LAST = "Two papers, and your pictures"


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
        *(FIRST, *OF_WORDS, "The mask's tilings", *OF_SCORING),
        *(*OF_HEATMAPS, "The same for any picture", "An audit", LAST),
    ]
    diagrams = [FIRST, *OF_WORDS, *OF_SCORING, *OF_HEATMAPS, LAST]
    assert all(isinstance(seen[title][1], Diagram) for title in diagrams)
    caption, panels = seen["The mask's tilings"]
    assert isinstance(panels, Panels) and "all 12 are ranked" in caption
    assert seen["The winner beside the pyramid"][0].endswith(why_sentence(result))
    assert "from each place alone" in seen["An audit"][0]
    assert (app.document, app.window.isFullScreen()) == (before, False)


def test_the_tour_claims_no_more_than_the_result_does(app, scenes):
    app.open(scenes)
    result = app.window.tilings.jobs.result
    assert "The undivided frame ranks first" in why_sentence(replace(result, chosen_lam=1.0))
    assert why_sentence(result.with_accuracies(None)).endswith("within its regions.")

    def with_best(best):
        leaders = dict.fromkeys(result.accuracies.leaders, best)
        accuracies = replace(result.accuracies, leaders=leaders, pyramid=Estimate(80, 69, 88))
        return why_sentence(result.with_accuracies(accuracies))

    assert with_best(Estimate(82, 71, 90)).endswith("by 2 points, which is within the noise.")
    assert "17 points more accurate" in with_best(Estimate(97, 89, 100))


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
    plan = app.window.decompose.jobs.plan
    splitting = tour.split_in_steps(plan, plan, sample, 0)
    steps = splitting.smoothed
    assert [step.settings.gamma for step in steps] == list(tour.GAMMAS[: len(steps)])
    for step in steps:
        assert step.histograms.sum(axis=0) == pytest.approx(picture.counts()[0], abs=0.01)
    for step, coverage in zip(splitting.covered, tour.COVERAGES, strict=True):
        assert step.decomposition.weights.sum(axis=0).mean() > coverage - 0.02


def test_the_divergence_and_the_fitness_on_the_slides_are_those_of_the_ranking(app, scenes):
    app.open(scenes)
    result = app.window.tilings.jobs.result
    best = result.leaders[0]
    scoring = tour.explain_scoring(result.leading, best.membership, result.lam, None)
    region = scoring.region
    assert scoring.divergence == pytest.approx(jensenshannon(region.own, region.rest) ** 2, rel=1e-4)
    assert scoring.divergence == pytest.approx(region.divergence, rel=1e-3)
    for scored in scoring.tilings:
        entry = result.ranking.find(scored.membership)
        assert scored.divergence - scored.price == pytest.approx(entry.fitness, abs=1e-5)


def test_on_the_sample_smoothness_clears_the_noise_and_leaves_the_boats_and_the_balloons():
    document = sample_document("layouts")
    plan = tour.paper_plan(document.heatmap_inputs)
    steps = tour.split_in_steps(plan, plan, document.sample, 0).smoothed
    for name in ("balloon", "boat"):
        noisy, smooth = (label(step.weights[name] > 0.5)[1] for step in (steps[0], steps[-1]))
        assert 2 <= smooth <= 3 < noisy


def test_the_tour_s_audit_shows_a_tagged_leaf_beside_a_healthy_one():
    shortcut = tour.find_shortcut(sample_document("shortcut").inputs)
    assert (shortcut.finding.label, shortcut.clean_label) == ("diseased", "healthy")
    assert shortcut.reading.highest > 0.85


def go_to(app, title):
    presenter = app.window.presenter
    presenter.step([slide.title for slide in presenter.slides].index(title) - presenter.place)
    app.settle()


def test_the_program_is_explained_on_a_picture_in_which_it_finds_something(app, tmp_path):
    write_objects(tmp_path, 5)
    Image.new("RGB", Image.open(tmp_path / "0.png").size, "grey").save(tmp_path / "0.png")
    app.open(tmp_path, workspace="decompose")
    assert app.document.sample.path.name == "0.png" and "No class was found" in app.caption
    app.key(Key.Key_F5)
    app.activate()
    go_to(app, "A classifier's scores are noisy")
    assert app.caption.endswith(ANOTHER_PICTURE)
    go_to(app, "The heatmap of each class")
    assert isinstance(app.window.stage.canvas.picture, Diagram) and app.caption.endswith("gave to it.")
    app.key(Key.Key_Escape)


def test_a_slider_can_be_dragged_and_the_last_slide_opens_a_folder(app, scenes):
    app.open(scenes)
    app.key(Key.Key_F5)
    app.activate()
    presenter, canvas = app.window.presenter, app.window.stage.canvas
    go_to(app, "Coverage")
    app.drag((0.3, 0.92), (0.05, 0.92))
    at_least = canvas.grab().toImage()
    app.drag((0.3, 0.92), (0.6, 0.92))
    assert canvas.grab().toImage() != at_least
    assert presenter.title.text() == "Coverage"
    app.drag((0.3, 0.3), (0.31, 0.3))
    assert presenter.title.text() == "The heatmap of each class"

    go_to(app, LAST)
    assert app.window.stage.remedy.text() == "Open your own pictures"
    app.click(app.window.stage.remedy)
    assert not presenter.active
    app.dialog(QFileDialog).reject()


def test_data_with_no_labels_gets_the_slides_that_need_none(app, scenes):
    app.open(scenes / "day", workspace=None)
    app.key(Key.Key_F5)
    app.activate()
    seen = watch(app)
    assert list(seen) == [*OF_WORDS, "What the pictures have in common", LAST]
    assert "cannot be ranked" in seen["What the pictures have in common"][0]
    assert app.window.library.isVisible()


def test_a_video_has_words_too_and_escape_ends_the_tour(app, tmp_path):
    app.open(write_video(tmp_path / "clip.mp4"))
    app.key(Key.Key_F5)
    app.activate()
    assert "words" in app.caption and "…" not in app.caption
    app.key(Key.Key_Escape)
    assert not app.window.presenter.active and app.window.library.isVisible()
