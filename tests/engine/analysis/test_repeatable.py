"""A result depends on the data and the settings, and on nothing else."""

import os
import shutil
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.networks import write_dinov2
from tests.pictures import save
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.fitting import vocabulary_samples
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings, TilingSettings

SMALL = TilingSettings(mask="rectangle:2x2")


def answer(inputs):
    result = find_tilings(inputs)
    return list(result.ranking), result.gain


def inputs_of(folder, **features):
    return Inputs(open_dataset(folder), FeatureSettings(words=8, **features), SMALL)


def test_a_folder_that_grew_ranks_like_its_copy_from_an_empty_cache(scenes, tmp_path, monkeypatch):
    folder = shutil.copytree(scenes, tmp_path / "data")
    before = answer(inputs_of(folder))
    for number in range(8):
        save(folder / "day" / f"new{number}.png")
    grown = answer(inputs_of(folder))
    monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / "empty"))
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    assert answer(inputs_of(copy)) == grown != before


def named(names):
    return [Sample(name, Path(name), 1, 1, labels=(name[0],)) for name in names]


def test_one_more_file_seldom_changes_the_vocabularys_pictures():
    names = [f"{folder}/{number}.jpg" for folder in "abc" for number in range(500)]
    chosen = vocabulary_samples(named(names), FeatureSettings())
    changes = [
        vocabulary_samples(named([f"a/new{n}.jpg", *names]), FeatureSettings()) != chosen for n in range(60)
    ]
    assert np.mean(changes) < 0.2


def test_a_copy_whose_accents_were_decomposed_chooses_the_same_pictures():
    def chosen(form):
        names = [unicodedata.normalize(form, f"a/été {number}.jpg") for number in range(300)]
        return [sample.id.split()[1] for sample in vocabulary_samples(named(names), FeatureSettings())]

    assert chosen("NFD") == chosen("NFC")


def write_network(folder, seed):
    """A tiny DINOv2 with random weights. Its files always have the same size and time."""
    write_dinov2(folder, seed)
    for path in folder.iterdir():
        os.utime(path, (1e9, 1e9))
    return str(folder)


def test_weights_replaced_in_a_folder_give_new_results(scenes, tmp_path):
    inputs = inputs_of(scenes, kind="dinov2", model=write_network(tmp_path / "model", 0))
    first = find_tilings(inputs)
    store = first.comparison.encoded.store
    document = replace(
        open_document(scenes), features=inputs.features, tiling=SMALL, vocabulary=store.vocabulary
    )
    save_project(document, tmp_path / "work.tileviz")

    write_network(tmp_path / "model", 1)
    expected = answer(inputs_of(scenes, kind="dinov2", model=write_network(tmp_path / "other", 1)))
    assert answer(inputs) == expected != (list(first.ranking), first.gain)
    assert answer(load_project(tmp_path / "work.tileviz").inputs) == expected
    [unseen] = open_dataset(save(tmp_path / "unseen.png")).samples
    with pytest.raises(UserError, match=r"weights in .* have changed"):
        store.codes(unseen)


def test_a_mask_past_the_limit_is_refused_before_any_extraction(tmp_path, empty_cache):
    for number in range(40):
        save(tmp_path / "data" / f"class{number}" / "0.png", size=(4, 4))
    features = FeatureSettings(words=16_000)
    with pytest.raises(UserError, match="too much memory"):
        find_tilings(
            Inputs(open_dataset(tmp_path / "data"), features, TilingSettings(mask="rectangle:16x16"))
        )
    assert not list(empty_cache.glob("vocabularies")) and not list(empty_cache.glob("codes"))
