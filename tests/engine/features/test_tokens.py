"""Tokens are computed once, whatever the words, and released ways of asking for DINOv2 keep theirs."""

import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.networks import write_dinov2
from tests.pictures import write_scenes
from tileviz import WordExtractor
from tileviz.engine.features.backbones import running
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import Progress
from tileviz.engine.settings import FeatureSettings


@pytest.fixture
def settings(tmp_path, empty_cache):
    return FeatureSettings("dinov2", words=8, model=write_dinov2(tmp_path / "model"))


@pytest.fixture
def runs(monkeypatch):
    """Gets an item each time that the network sees a picture."""
    seen = []
    tokens = running.tokens
    monkeypatch.setattr(running, "tokens", lambda *arguments: seen.append(1) or tokens(*arguments))
    return seen


def test_other_words_and_a_copy_of_the_model_reuse_the_tokens(scenes, settings, runs, tmp_path):
    samples = open_dataset(scenes).samples
    copy = str(shutil.copytree(settings.model, tmp_path / "copy"))
    for each in (settings, replace(settings, words=4, coding="soft"), replace(settings, model=copy)):
        encoded = encode_samples(samples, obtain_vocabulary(samples, each))
        assert len(encoded.ready) == len(runs) == len(samples)


def test_each_setting_that_changes_tokens_has_its_own(scenes, settings, runs, tmp_path):
    sample = open_dataset(scenes).samples[0]
    changes = [{}, {"detail": 2}, {"precision": "float32"}]
    changes.append({"model": write_dinov2(tmp_path / "other", seed=1)})
    for change in changes:
        TokenStore.open(replace(settings, **{"precision": "int8", **change})).tokens(sample)
    assert len(runs) == len(changes)


@pytest.mark.parametrize("lost", ["tokens", "codes"])
def test_codes_do_not_depend_on_what_the_cache_holds(scenes, settings, empty_cache, lost):
    samples = open_dataset(scenes).samples
    store = encode_samples(samples, obtain_vocabulary(samples, settings)).store
    cached = store.codes(samples[0])
    shutil.rmtree(empty_cache / lost)
    fresh = store.codes(samples[0])
    assert np.array_equal(fresh.words, cached.words)
    assert np.array_equal(fresh.patches, cached.patches)


def test_the_extractors_grid_follows_the_pictures_shape(settings):
    wide = np.random.default_rng(0).integers(0, 255, (2, 30, 120, 3), np.uint8)
    words, _ = WordExtractor("dinov2", 4, model=settings.model).fit_transform(wide)
    assert len(np.unique(words.positions[:, 0])) == 16


def test_a_first_result_comes_from_a_few_pictures_a_class(tmp_path, settings, monkeypatch):
    samples = open_dataset(write_scenes(tmp_path / "scenes", count=20)).samples
    monkeypatch.setitem(KINDS, "dinov2", replace(KINDS["dinov2"], vocabulary_samples=4))
    previews = []
    progress = Progress()
    progress.partial = previews.append
    encode_samples(samples, obtain_vocabulary(samples, settings), progress=progress)
    first = Counter(sample.labels for sample in samples if sample.id in previews[0].ready)
    assert list(first.values()) == [2, 2]
