"""The window, the command line and Python give the same answer to the same question."""

import json

import numpy as np
import pytest
from PyQt6.QtCore import Qt

import tileviz
from tests.hub import Hub
from tests.networks import write_dinov2
from tests.pictures import write_objects
from tileviz.cli.main import main
from tileviz.engine.features.backbones import models
from tileviz.engine.project.file import save_project
from tileviz.engine.settings import DEFAULT_MODEL, FeatureSettings
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.frame.preferences import preferences_file
from tileviz.gui.machinery.networks import ANSWER

WORDS = 32


@pytest.fixture
def command(capsys):
    def command(*arguments, words=WORDS):
        size = ["--words", str(words)] if words else []
        assert main([*map(str, arguments), *size, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


def open_with_few_words(app, path):
    app.open(path, words=WORDS)


@pytest.mark.parametrize(
    ("lam", "opening"), [(None, "The best tiling (2"), (5.0, "The undivided frame ranks")]
)
def test_the_verdict_is_of_the_mask_that_wins(app, command, scenes, lam, opening):
    """The first mask cannot part the top from the bottom, which is all that the classes differ in."""
    masks = ["rectangle:2x1", "rectangle:2x2"]
    open_with_few_words(app, scenes)
    app.window.session.adjust("Masks", "tiling", mask=masks[0], others=(masks[1],), lam=lam)
    app.settle()
    price = [] if lam is None else ["--lambda", lam]
    printed = command("rank", scenes, "--mask", masks[0], "--mask", masks[1], *price)
    returned = tileviz.rank_tilings(scenes, mask=masks, words=WORDS, lam=lam)

    assert app.caption == printed["caption"] == returned.caption
    assert printed["accuracy"] == returned.accuracy and returned.accuracy["best"] == 100
    assert app.caption.startswith(opening) and "more than chance" in app.caption
    in_window = [
        (entry.mask.name, entry.membership, entry.fitness) for entry in app.window.tilings.jobs.ranking
    ]
    assert in_window[:10] == [(t["mask"], tuple(t["membership"]), t["fitness"]) for t in printed["tilings"]]
    assert in_window[:10] == [(t.mask, t.membership, t.fitness) for t in returned.top(10)]


@pytest.fixture
def app_with_dinov2(launch, tmp_path, monkeypatch):
    """The window on a machine that has the default model, for which a tiny network stands in."""
    preferences_file().remove(ANSWER)
    hub = Hub(write_dinov2(tmp_path / "published"))
    hub.take_over(monkeypatch, tmp_path / "hub")
    models.obtain(DEFAULT_MODEL)
    hub.close()
    return launch()


def assert_same_heatmap(app, command, dataset, **options):
    """Check that the command and the call give what the window shows, and return that."""
    shown = app.window.decompose.heatmap
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    [printed] = command("decompose", dataset, shown.sample.path, *flags, words=None)["images"]
    [returned] = tileviz.find_classes(dataset, shown.sample.path, **options)

    assert app.caption == printed["caption"] == returned.caption
    assert shown.shares == printed["shares"] == returned.shares
    for name, weights in shown.weights.items():
        assert weights == pytest.approx(np.array(printed["weights"][name]))
        assert weights == pytest.approx(returned.weights[name])
    return shown


def test_heatmaps_agree_with_no_option_given(app_with_dinov2, command, tmp_path):
    app = app_with_dinov2
    data = tmp_path / "data"
    write_objects(data, 4)
    app.open(data, mask=None, workspace="decompose", words=None)
    assert app.document.heatmap_inputs.features == FeatureSettings("dinov2", 256)
    assert app.document.features == FeatureSettings()
    assert app.document.heatmap.outlined
    assert max(assert_same_heatmap(app, command, data).shares.values()) > 0.05
    assert_same_heatmap(app, command, data, features="dinov2")

    app.window.decompose.controls.features.kind.chosen.emit("sift")
    app.settle()
    assert app.document.heatmap_inputs.features == FeatureSettings()
    assert min(assert_same_heatmap(app, command, data, features="sift").shares.values()) > 0.05


def test_hiding_a_class_changes_no_other(app, command, tmp_path):
    write_objects(tmp_path, 6)
    open_with_few_words(app, tmp_path)
    app.control(Qt.Key.Key_2)
    both = assert_same_heatmap(app, command, tmp_path, features="sift", words=WORDS)
    app.window.session.adjust("Classes", "heatmap", classes=("slant",))
    app.settle()
    one = assert_same_heatmap(app, command, tmp_path, features="sift", words=WORDS, classes="slant")
    assert one.shares == {"slant": both.shares["slant"]}
    assert np.array_equal(one.weights["slant"], both.weights["slant"])


def test_a_project_keeps_its_features_and_its_own_classes_everywhere(app, command, scenes, tmp_path):
    open_with_few_words(app, scenes)
    app.window.session.adjust("Candidates", "heatmap", candidates="own", gamma=0.2)
    app.control(Qt.Key.Key_2)
    save_project(app.document, tmp_path / "work.tileviz")
    shown = assert_same_heatmap(app, command, tmp_path / "work.tileviz")
    assert tuple(shown.shares) == shown.sample.labels


def test_studies_of_heatmaps_agree(app_with_dinov2, command, tmp_path):
    app = app_with_dinov2
    data = tmp_path / "data"
    write_objects(data, 12)
    annotations = json.loads((data / "boxes.json").read_text())
    del annotations["annotations"][::3]  # So that the pictures differ in their classes.
    (data / "boxes.json").write_text(json.dumps(annotations))
    open_with_few_words(app, data)
    app.window.session.adjust("Study", "evaluation", study="objects", splits=1)
    app.control(Qt.Key.Key_4)
    app.control(Qt.Key.Key_R)
    shown = app.window.evaluate.study.value
    printed = command("evaluate", data, "--study", "objects", "--splits", 1)
    returned = tileviz.evaluate(data, study="objects", splits=1, words=WORDS)

    assert shown.description == printed["protocol"] == returned.protocol
    assert "dinov2" in shown.description
    in_window = {name: result.value("map")[0] for name, result in shown.results.items()}
    assert in_window == {result["name"]: result["map"] for result in printed["results"]}
    assert in_window == {name: result["map"] for name, result in returned.results.items()}


def test_evaluations_agree(app, command, scenes):
    open_with_few_words(app, scenes)
    app.window.session.adjust("Splits", "evaluation", splits=1)
    app.control(Qt.Key.Key_4)
    app.control(Qt.Key.Key_R)
    shown = app.window.evaluate.study.value
    printed = command("evaluate", scenes, "--splits", 1, "--mask", "rectangle:2x2")
    returned = tileviz.evaluate(scenes, splits=1, mask="rectangle:2x2", words=WORDS)

    assert shown.description == printed["protocol"] == returned.protocol
    in_window = {name: result.value("map")[0] for name, result in shown.results.items()}
    assert in_window == {result["name"]: result["map"] for result in printed["results"]}
    assert in_window == {name: result["map"] for name, result in returned.results.items()}
    [[best]] = returned.results["best-tiling"]["tilings"]
    assert [Tiling(**best)] == list(shown.results["best-tiling"].first.tilings)
    assert "Whole frame" in repr(returned)
    assert "Whole frame (1 region)" in [label.get_text().strip() for label in returned.plot(axes()).texts]


def axes():
    from matplotlib.figure import Figure

    return Figure().subplots()
