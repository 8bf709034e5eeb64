"""DINOv2 in the window: the one question, the download, no connection, and features for each workspace."""

import shutil
from dataclasses import replace

import pytest
from PyQt6.QtCore import Qt

from tests.hub import Hub
from tests.networks import write_dinov2, write_onnx
from tests.pictures import write_objects, write_scenes
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.learning import training
from tileviz.engine.project.opening import open_document
from tileviz.gui.frame.preferences import preferences_file
from tileviz.gui.machinery.networks import ANSWER


@pytest.fixture
def hub(launch, tmp_path, monkeypatch):
    """A new user, who has neither the model nor been asked about it."""
    preferences_file().remove(ANSWER)
    hub = Hub(write_dinov2(tmp_path / "published"))
    hub.take_over(monkeypatch, tmp_path / "hub")
    yield hub
    hub.close()


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photographs")
    write_objects(folder, 4)
    return folder


def in_decompose(launch, path):
    app = launch()
    session = app.window.session
    session.opened.connect(lambda: session.path or session.look(workspace="tilings"))
    session.opened.connect(lambda: session.path or session.adjust("Words", "features", words=16))
    app.open(path, mask=None if path.is_file() else "rectangle:2x1")
    assert not app.dialogs()
    app.control(Qt.Key.Key_2)
    return app


def shown_features(app):
    return app.window.decompose.heatmap.model.store.vocabulary.settings


def test_one_question_brings_dinov2_to_heatmaps_and_leaves_tilings_with_sift(hub, launch, photographs):
    app = in_decompose(launch, photographs)
    assert shown_features(app).kind == "sift"
    assert not hub.requests
    assert "88 MB" in app.answer("Download")
    assert shown_features(app).kind == "dinov2"
    assert app.document.features.kind == "sift"
    assert not app.window.session.unsaved
    assert not app.window.session.history.past

    hub.requests.clear()
    again = in_decompose(launch, photographs)
    assert shown_features(again).kind == "dinov2"
    assert not again.dialogs()
    assert not hub.requests


def test_a_refusal_is_remembered_until_dinov2_is_chosen(hub, launch, photographs):
    in_decompose(launch, photographs).answer("Keep SIFT")
    app = in_decompose(launch, photographs)
    assert not app.dialogs()
    assert not hub.requests

    features = app.window.decompose.controls.features
    features.kind.chosen.emit("dinov2")
    app.settle()
    assert features.kind.currentText().startswith("SIFT")
    app.answer("Download")
    assert shown_features(app).kind == "dinov2"


def test_cancel_stops_only_the_download(hub, launch, photographs):
    app = in_decompose(launch, photographs)
    hub.flowing.clear()
    box = app.dialog()
    box.defaultButton().click()
    status = app.window.status
    app.bot.waitUntil(lambda: status.activity.text().startswith("Downloading DINOv2"))
    assert "takes over" in app.window.decompose.controls.features.note.text()
    app.click(status.button)
    hub.flowing.set()
    assert not app.window.runner.stopped
    assert shown_features(app).kind == "sift"
    assert "88 MB" in in_decompose(launch, photographs).answer("Cancel")


def test_with_no_connection_sift_goes_on_and_a_folder_serves(hub, launch, photographs):
    hub.online = False
    app = in_decompose(launch, photographs)
    app.answer("Download")
    assert "model.safetensors from https://huggingface.co/facebook/dinov2-small" in app.answer("OK")
    assert shown_features(app).kind == "sift"

    app = in_decompose(launch, photographs)
    features = app.window.decompose.controls.features
    assert not app.dialogs()
    assert "could not be downloaded" in features.note.text()

    def choose_folder(folder):
        features.model.activated.emit(features.model.findText("DINOv2 in a folder…"))
        app.choose_file(folder)

    choose_folder(photographs)
    assert "no config.json" in app.answer("OK")
    assert shown_features(app).kind == "sift"
    choose_folder(hub.folder)
    assert shown_features(app).model == str(hub.folder)
    assert features.note.isHidden()
    assert shown_features(in_decompose(launch, photographs)).model == str(hub.folder)


def test_the_built_in_sample_needs_no_network(hub, launch):
    app = launch()
    app.window.session.opened.connect(lambda: app.window.session.look(workspace="decompose"))
    app.window.files.open_demo()
    app.bot.waitUntil(lambda: app.window.shared.picture.value is not None, timeout=120_000)
    app.bot.wait(300)
    assert not app.dialogs()
    assert not hub.requests


def test_a_project_keeps_both_kinds_of_features(hub, launch, photographs, tmp_path):
    app = in_decompose(launch, photographs)
    app.answer("Cancel")
    app.control(Qt.Key.Key_S)
    app.choose_file(tmp_path / "both.tileviz")
    shutil.copy(tmp_path / "both.tileviz", tmp_path / "sift.tileviz")
    features = app.window.decompose.controls.features
    features.model.activated.emit(features.model.findText("Your own ONNX network…"))
    app.choose_file(write_onnx(tmp_path / "mine.onnx"))
    features.detail.chosen.emit(2)
    app.settle()
    shown = app.window.decompose.heatmap
    app.control(Qt.Key.Key_S)
    assert not app.window.session.unsaved

    saved = open_document(tmp_path / "both.tileviz")
    assert saved.vocabulary.settings == saved.features == app.document.features
    assert saved.features.kind == "sift"
    assert saved.heatmap_vocabulary.digest == shown.model.store.vocabulary.digest
    assert saved.study_inputs("objects").features == shown_features(app)
    assert (shown_features(app).kind, shown_features(app).detail) == ("dinov2", 2)

    old = in_decompose(launch, tmp_path / "sift.tileviz")
    assert not old.dialogs()
    old.window.tilings.controls.features.kind.chosen.emit("sift4")
    old.settle()
    assert (old.document.features.kind, shown_features(old).kind) == ("sift4", "sift")


def test_heatmaps_extract_only_what_they_learn_from_and_show(hub, launch, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "MAX_EXAMPLES", 12)
    monkeypatch.setitem(KINDS, "dinov2", replace(KINDS["dinov2"], vocabulary_samples=6))
    preferences_file().setValue(ANSWER, str(hub.folder))
    app = in_decompose(launch, write_scenes(tmp_path / "scenes", count=10))
    store = TokenStore.open(shown_features(app))
    described = {sample for sample in app.document.dataset.samples if store.has(sample)}
    assert described == {*app.window.decompose.jobs.training.examples, app.document.sample}
    assert len(described) in (12, 13)
