import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy.spatial.distance import jensenshannon
from sklearn.datasets import load_svmlight_file

from tileviz.engine.analysis.tilings import explain
from tileviz.engine.analysis.tilings.pooled_files import write_pooled
from tileviz.engine.analysis.tilings.region_words import explain_region
from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io import tiling_files
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Tiling

BANDS = Tiling("rectangle:2x2", (0, 1, 0, 1))


@pytest.fixture(scope="module")
def ranked(scenes):
    samples, mask = open_dataset(scenes).samples, parse_mask(BANDS.mask)
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=16)))
    return rank_mask(Comparison(encoded, samples), mask, list_tilings(mask))


def test_classes_grids_and_stability(ranked):
    assert [(best.name, best.entry.tiling, best.samples) for best in explain.best_by_class(ranked, None)] == [
        ("day", BANDS, 8),
        ("night", BANDS, 8),
    ]
    gains, best = explain.usual_gains(ranked.comparison), ranked.tilings.best()
    assert gains[2, 2] == pytest.approx(best[4] - best[1], abs=1e-6)
    assert gains[1, 3] > 10 * gains[3, 1]
    stable = explain.stability(ranked)
    assert stable[2] == 1
    halves = tuple(
        replace(sample, labels=("ab"[place % 2],))
        for place, sample in enumerate(ranked.comparison.samples[:8])
    )
    noise = rank_mask(replace(ranked.comparison, samples=halves), ranked.mask, ranked.tilings.listing)
    assert explain.stability(noise)[2] < 0.8


def test_a_regions_telling_words_are_its_real_texture(ranked):
    region_words = explain_region(ranked, BANDS.membership, 0, "day")
    assert region_words.divergence == pytest.approx(
        jensenshannon(region_words.own, region_words.rest) ** 2, abs=1e-6
    )
    other = explain_region(ranked, BANDS.membership, BANDS.membership.index(1), "day")
    assert region_words.shares[0] == pytest.approx(
        region_words.divergence / (region_words.divergence + other.divergence)
    )
    patch = region_words.telling[0].patches[0][:, :, 0].astype(float)
    assert patch.mean(axis=1).std() > 3 * patch.mean(axis=0).std()  # "day" has rows at the top.


def test_a_tiling_as_polygons_a_label_image_and_a_mask(tmp_path):
    tiling = Tiling("ellipse:1", (0, 1, 1, 1, 1))
    for name in ("t.json", "t.png"):
        tiling_files.write_tiling(tiling, tmp_path / name)
    regions = [
        shapely.geometry.shape(region) for region in json.loads((tmp_path / "t.json").read_text())["regions"]
    ]
    assert shapely.area(regions) == pytest.approx([0.2, 0.8], abs=1e-4)
    assert np.asarray(Image.open(tmp_path / "t.png")).mean() == pytest.approx(0.8, abs=1e-3)
    mask = tiling_files.read_mask(str(tmp_path / "t.json"))
    assert sorted(mask.areas) == pytest.approx([0.2, 0.8], abs=1e-4)
    for name in (mask.name, "hexagon:2"):
        tiling_files.write_mask(name, tmp_path / "m.json")
        assert tiling_files.read_mask(str(tmp_path / "m.json")).name == name


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "line 1"),
        ("[]", "not a tileviz mask"),
        ('{"format": "tileviz-mask", "version": 9}', "newer"),
        (
            '{"format": "tileviz-mask", "version": 1, "shapes": [{"kind": "star", "points": [[0, 1]]}]}',
            "Unknown shape",
        ),
    ],
)
def test_bad_mask_files(tmp_path, content, cause):
    (tmp_path / "m.json").write_text(content)
    with pytest.raises(UserError, match=cause):
        tiling_files.read_mask(str(tmp_path / "m.json"))


def test_the_ranking_and_pooled_features(ranked, tmp_path):
    tiling_files.write_ranking(ranked.ranking(), tmp_path / "r.csv")
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["membership"]) == (12, "0 1 0 1")
    store, samples = ranked.comparison.encoded.store, ranked.comparison.samples
    for name in ("f.npz", "f.libsvm"):
        write_pooled(store, samples, "pictures", BANDS, tmp_path / name)
    arrays, (features, labels) = (
        np.load(tmp_path / "f.npz"),
        load_svmlight_file(tmp_path / "f.libsvm", n_features=32, zero_based=False),
    )
    assert (features.toarray() == arrays["features"]).all()
    assert (labels == arrays["labels"].argmax(axis=1) + 1).all()
    codes = store.codes(samples[0])
    assert (
        arrays["features"][0, :16] == np.bincount(codes.words[codes.positions[:, 1] < 0.5], minlength=16)
    ).all()


def test_libsvm_leaves_out_a_split_that_came_without_its_labels(ranked, tmp_path):
    first, *others = ranked.comparison.samples
    samples = [replace(first, labels=(), split="test"), *others]
    note = write_pooled(ranked.comparison.encoded.store, samples, "pictures", BANDS, tmp_path / "f.libsvm")
    _, labels = load_svmlight_file(tmp_path / "f.libsvm")
    assert (len(labels), labels.min()) == (len(others), 1)
    assert "1 picture whose labels are unknown" in note
