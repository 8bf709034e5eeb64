"""A tiling and its vocabulary, taken out of tileviz and into a user's own model."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import tileviz
from tests.pictures import save, texture
from tileviz import TilingPooler, WordExtractor
from tileviz.cli.main import main
from tileviz.engine.analysis.tilings import pooler
from tileviz.engine.io.tiling_files import read_tiling, write_tiling
from tileviz.engine.progress import QUIET
from tileviz.engine.tiling.drawing import drawn_name
from tileviz.engine.tiling.notation import Tiling

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial-tiling.md"
MAPS = np.random.default_rng(0).random((3, 4, 6, 5))


@pytest.fixture
def pictures(tmp_path):
    random = np.random.default_rng(0)
    paths = []
    for name, above, below in (("a", "rows", "columns"), ("b", "columns", "rows")):
        for number in range(4):
            pixels = texture(below, random)
            pixels[:64] = texture(above, random)[:64]
            paths.append(save(tmp_path / "data" / name / f"{number}.png", pixels))
    return paths


def rank(tmp_path, *options):
    return main(
        ["rank", str(tmp_path / "data"), "--words", "8", "--mask", "rectangle:2x2", *map(str, options)]
    )


@pytest.mark.parametrize("membership", [[0, 1, 0, 1], np.array([5, 2, 5, 2]), "0 1 0 1"])
def test_dense_features_are_averaged_in_each_region(membership):
    halves = TilingPooler("rectangle:2x2", tiling=membership)
    expected = np.hstack([MAPS[:, :2].mean(axis=(1, 2)), MAPS[:, 2:].mean(axis=(1, 2))])
    assert halves.fit_transform(MAPS) == pytest.approx(expected, abs=1e-5)
    assert halves.get_feature_names_out()[5] == "region1_value0"
    above_only = ([[0.1, 0.2], [1, 0.4]], [[1] * 5, [3] * 5])
    assert halves.transform([above_only]).tolist() == [[2] * 5 + [0] * 5]
    with pytest.raises(ValueError, match="4 values"):
        halves.transform(MAPS[..., :4])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tiling": [0, 1]}, "16 whole numbers"),
        ({"tiling": "missing.json"}, "Cannot read the tiling"),
        ({"tiling": [0] * 16, "edges": "fuzzy"}, "fuzzy"),
        ({"tiling": [0] * 16, "edges": 3}, "Softness"),
        ({}, "WordExtractor"),
    ],
)
def test_what_cannot_be_pooled_is_explained(options, cause):
    with pytest.raises(ValueError, match=cause):
        TilingPooler(**options).fit(MAPS, [0, 1, 0])


@pytest.mark.parametrize("ignored", [(), ("--ignore", "0,0,0.3,0.2")])
def test_an_export_pools_new_pictures_as_the_ranking_did(tmp_path, pictures, ignored, monkeypatch):
    results = []
    monkeypatch.setattr("tileviz.cli.rank._print", lambda result, entries: results.append(result))
    out = tmp_path / "out"
    assert rank(tmp_path, "--out", out, "--map-size", "5x9", *ignored) == 0
    [result] = results
    samples = result.comparison.ready
    words = WordExtractor(vocabulary=out / "vocabulary.tvwords").fit_transform(
        [each.path for each in samples]
    )
    given = TilingPooler(tiling=out / "tiling.json")
    assert np.array_equal(np.load(out / "weights-5x9.npy"), given.weights(5, 9))

    for kept in (0, 1000):  # With and without the tiles' histograms in memory.
        monkeypatch.setattr(pooler, "_MOST_KEPT_HISTOGRAMS", kept)
        pooled = pooler.Pooler(result.comparison.encoded, samples, result.softness)
        counts = pooled(result.ranking[0].tiling, QUIET).toarray()
        assert given.fit_transform(words) == pytest.approx(counts / counts.sum(axis=1)[:, None], abs=1e-5)
    assert given.softness_ == result.softness > 0

    assert rank(tmp_path, "--out", out, *ignored) == 0
    assert [path.name for path in out.glob("*.npy")] == ["weights-7x7.npy"]


def test_a_result_brings_its_edges_and_the_paper_has_hard_ones(tmp_path, pictures, capsys):
    soft = tileviz.rank_tilings(tmp_path / "data", mask="rectangle:2x2", words=8)
    for given in (soft, soft.best):
        fitted = clone(TilingPooler(tiling=given)).fit(MAPS)
        assert (fitted.membership_.tolist(), fitted.softness_) == ([0, 1, 0, 1], soft.best.softness)
    assert 0.5 < soft.best.weights(10, 1)[0, 4, 0] < 1

    hard = tileviz.rank_tilings(
        tmp_path / "data", mask="rectangle:2x2", words=8, edges="hard", fitness="authors"
    )
    assert rank(tmp_path, "--preset", "paper", "--json") == 0
    paper = json.loads(capsys.readouterr().out)
    assert (paper["softness"], paper["tilings"][0]["fitness"]) == (0, hard.best.fitness)


def test_a_drawn_tiling_keeps_the_order_of_its_regions(tmp_path):
    boxes = [("rectangle", ((0.1, 0.1), (0.3, 0.3))), ("rectangle", ((0.6, 0.6), (0.9, 0.9)))]
    tiling = Tiling(drawn_name(boxes), (0, 0, 1))
    write_tiling(tiling, tmp_path / "drawn.json", softness=0.1)
    assert read_tiling(tmp_path / "drawn.json") == (tiling, 0.1)


def test_a_vocabulary_of_ones_own_features_is_saved_and_checked(tmp_path):
    path = tmp_path / "own.tvwords"
    learned = WordExtractor("precomputed", n_words=4, coding="soft").fit(MAPS)
    learned.save(path)
    [before], [after] = learned.transform(MAPS[:1]), WordExtractor(vocabulary=path).fit_transform(MAPS[:1])
    assert (after.vocabulary, after.words.tolist()) == (before.vocabulary, before.words.tolist())
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    with pytest.raises(ValueError, match="damaged"):
        WordExtractor(vocabulary=path).fit(MAPS)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_the_manuals_lines_replace_average_pooling(library, tmp_path, monkeypatch):
    pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    given = TilingPooler("rectangle:2x2", edges=0.1, tiling=[0, 1, 2, 2])
    Path("best").mkdir()
    np.save("best/weights-7x7.npy", given.weights(7, 7))
    blocks = re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)
    [code] = [block for block in blocks if "einsum" in block and ("torch" in block) == (library == "torch")]
    names = {}
    exec(code, names)
    channels_last = np.asarray(names["features"]).transpose(0, 2, 3, 1)
    assert np.asarray(names["pooled"]) == pytest.approx(given.fit_transform(channels_last), abs=1e-5)
