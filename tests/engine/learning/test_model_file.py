"""A saved model gives the numbers that it gave when it was learned, with nothing else at hand."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from tests.networks import write_onnx
from tests.pictures import write_objects
from tests.wells import write_well, write_wells
from tileviz.engine.analysis.heatmaps.find import learn
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.model_file import SavedModel, load_model, model_digest, save_model
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

SIFT = FeatureSettings(words=32)


def learned(folder, settings, features=SIFT, ignored=()):
    training, _ = learn(Inputs(open_dataset(folder), features, heatmap=settings, ignored=ignored))
    return SavedModel.of(training, settings, dict.fromkeys(training.classes, "#e69f00"))


def applied(saved, picture):
    [sample] = open_dataset(picture).samples
    return HeatmapPlan(saved.model, saved.settings).heatmap(sample)


def assert_same(one, other):
    np.testing.assert_array_equal(one.evidence.probabilities, other.evidence.probabilities)
    np.testing.assert_array_equal(one.decomposition.weights, other.decomposition.weights)
    np.testing.assert_array_equal(one.segmentation.label_image(), other.segmentation.label_image())
    assert one.caption == other.caption


@pytest.fixture(scope="module")
def fine(tmp_path_factory):
    """A model of wells, its folder, and the bytes of its file."""
    folder = write_wells(tmp_path_factory.mktemp("wells") / "secret-wells", channels=2)
    saved = learned(folder, HeatmapSettings(recipe=Recipe(scale="fine")), ignored=((0, 0, 0.2, 0.2),))
    save_model(folder.parent / "wells.tvmodel", saved)
    return saved, folder, (folder.parent / "wells.tvmodel").read_bytes()


@pytest.mark.parametrize(
    ("settings", "network"),
    [
        (HeatmapSettings(gamma=0.3), False),
        (HeatmapSettings(recipe=Recipe("log-odds", boxes=2)), False),
        (HeatmapSettings(recipe=Recipe("svm", raw=True), method="spm", grid=4), False),
        (HeatmapSettings(), True),
    ],
    ids=["places", "weak words", "pyramid", "tokens"],
)
def test_each_coarse_classifier_outlives_its_pictures_and_the_cache(tmp_path, empty_cache, settings, network):
    write_objects(tmp_path / "taught", count=4)
    picture = shutil.copy(tmp_path / "taught/1.png", tmp_path / "copy.png")
    features = SIFT
    (tmp_path / "models").mkdir()
    if network:
        write_onnx(tmp_path / "models/net.onnx")
        features = FeatureSettings("dinov2", words=8, model=str(tmp_path / "models/net.onnx"))
    saved = learned(tmp_path / "taught", settings, features)
    before = applied(saved, picture)
    save_model(tmp_path / "models/a.tvmodel", saved)
    assert tmp_path.name.encode() not in (tmp_path / "models/a.tvmodel").read_bytes()

    shutil.rmtree(tmp_path / "taught")
    shutil.rmtree(empty_cache)
    loaded = load_model((tmp_path / "models").rename(tmp_path / "moved") / "a.tvmodel")
    after = applied(loaded, picture)
    assert_same(before, after)
    np.testing.assert_array_equal(before.histograms, after.histograms)
    assert after.trained_on
    assert (loaded.settings, loaded.colours) == (settings, saved.colours)
    assert model_digest(loaded.model) == model_digest(saved.model)


def test_a_fine_model_keeps_its_ranges_and_needs_no_words(fine, tmp_path, empty_cache):
    saved, folder, content = fine
    loaded = load_model(folder.parent / "wells.tvmodel")
    write_well(tmp_path / "dim.tif", seed=9, gain=0.7, channels=2)
    after = applied(loaded, tmp_path / "dim.tif")
    assert after.histograms.shape == (2, 0) and not empty_cache.exists()
    assert_same(applied(saved, tmp_path / "dim.tif"), after)
    assert loaded.model.network is None and loaded.model.store.ignored == ((0, 0, 0.2, 0.2),)
    assert not after.trained_on
    assert model_digest(loaded.model) == model_digest(saved.model)
    assert len(safetensors.numpy.load(content)) == 4 and b"secret" not in content and b".tif" not in content


def test_another_pixel_size_is_warned_of(fine):
    saved, folder, _ = fine
    model = replace(saved.model, pixel_size=0.5)
    sample = open_dataset(folder).samples[0]
    assert not model.range_notes([sample, replace(sample, pixel_size=0.55)])
    [note] = model.range_notes([replace(sample, pixel_size=1.3)])
    assert "1.3 µm" in note and "0.5 µm" in note


def test_any_cut_or_changed_byte_is_refused(fine, tmp_path):
    content = fine[2]
    path = tmp_path / "a.tvmodel"
    header = int.from_bytes(content[:8], "little")
    places = [*range(0, header - 8, 7), *range(header + 8, len(content), 499)]
    for place in places:
        flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for damaged in (content[:place], flipped):
            path.write_bytes(damaged)
            with pytest.raises(UserError, match=r"Cannot open the model .*(damaged|newer)"):
                load_model(path)


def test_other_files_are_named_for_what_they_are(tmp_path):
    path = tmp_path / "a.tvmodel"
    with pytest.raises(UserError, match="No such file"):
        load_model(path)
    path.write_bytes(safetensors.numpy.save({"weights": np.zeros(3)}))
    with pytest.raises(UserError, match="not a tileviz model"):
        load_model(path)
    path.write_bytes(safetensors.numpy.save({}, {"tileviz model": json.dumps({"format": 2})}))
    with pytest.raises(UserError, match="format 2, from a newer version"):
        load_model(path)


def test_a_model_replaces_only_a_model(fine, tmp_path):
    saved, _, content = fine
    path = tmp_path / "a.tvmodel"
    path.write_text("my notes")
    with pytest.raises(UserError, match="not a model"):
        save_model(path, saved)
    assert path.read_text() == "my notes"
    path.write_bytes(content[:500])
    with pytest.raises(UserError, match="one of the inputs"):
        save_model(path, saved, [path])
    save_model(path, saved)
    assert path.read_bytes() == content
