import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tests.pictures import overlap, save, texture, write_objects
from tileviz import Decomposer, TilingPooler, WordExtractor
from tileviz.cli.main import main
from tileviz.engine.tiling.price import noise_price


def left_or_right(count=24):
    """Return points with one of two descriptors. The classes differ only in which side has which."""
    random = np.random.default_rng(0)
    y = np.array(["a", "b"] * (count // 2))
    X = []
    for label in y:
        positions = random.random((random.integers(60, 90), 2))
        on_left = positions[:, 0] < 0.5
        is_second = on_left if label == "a" else ~on_left
        descriptors = np.column_stack([~is_second, is_second]) + random.normal(0, 0.05, positions.shape)
        X.append((positions, descriptors))
    return X, y


def test_grid_search_finds_the_mask_that_can_express_the_layout():
    X, y = left_or_right()
    pipeline = make_pipeline(WordExtractor("precomputed", 2), TilingPooler(), LinearSVC())
    search = GridSearchCV(pipeline, {"tilingpooler__mask": ["rectangle:1x3", "rectangle:2x2"]}, cv=3).fit(
        X, y
    )
    assert search.cv_results_["mean_test_score"][0] < 0.8 and search.best_score_ == 1
    assert search.best_estimator_[1].membership_.tolist() == [0, 0, 1, 1]
    assert (pickle.loads(pickle.dumps(search.best_estimator_)).predict(X) == y).all()


def test_pooled_histograms_equal_a_direct_count():
    X, y = left_or_right()
    words = WordExtractor("precomputed", 2).fit(X)
    pooled = TilingPooler("rectangle:2x1", edges="hard").fit_transform(words.transform(X), y)
    for row, (xy, descriptors) in zip(pooled, X, strict=True):
        nearest = np.linalg.norm(descriptors[:, None] - words.centres_, axis=2).argmin(axis=1)
        assert row == pytest.approx(np.bincount(2 * (xy[:, 0] >= 0.5) + nearest, minlength=4) / len(xy))


def test_the_decomposer_finds_objects_in_files(tmp_path):
    boxes = write_objects(tmp_path)
    paths, y = [tmp_path / name for name in boxes], np.ones((len(boxes), 2), int)
    own = [
        [(label, np.divide(found[name], 128)) for label, name in enumerate(found)] for found in boxes.values()
    ]
    pipeline = make_pipeline(WordExtractor(n_words=32), Decomposer()).fit(
        paths[1:], y[1:], decomposer__boxes=own[1:]
    )
    [found] = pipeline[1].decompose(pipeline[0].transform(paths[:1]))
    assert all(overlap(*pair) > 0.6 for pair in zip(found.weights, boxes["0.png"].values(), strict=True))
    parts = pipeline.transform(paths[:1]).reshape(3, -1).sum(axis=1)
    assert parts == pytest.approx(
        [*found.weights.mean(axis=(1, 2)), 1 - found.weights.sum(axis=0).mean()], abs=0.02
    )


@pytest.mark.parametrize(
    "estimator", [WordExtractor(n_words=0), TilingPooler(mask="blob"), Decomposer(gamma=-1)]
)
def test_parameters_are_stored_as_given_and_checked_by_fit(estimator):
    X, y = left_or_right(4)
    assert clone(estimator).get_params() == estimator.get_params()
    with pytest.raises(NotFittedError):
        estimator.transform(X)
    with pytest.raises(ValueError, match=r"words|mask|gamma"):
        estimator.fit(WordExtractor("precomputed", 2).fit_transform(X), y)


@pytest.mark.parametrize(
    ("features", "sample", "cause"),
    [
        ("sift", np.zeros((8, 8, 3)), "uint8"),
        ("sift", "missing.png", "Cannot read missing.png"),
        ("precomputed", (np.full((5, 2), 30), np.ones((5, 3))), "from 0 to 1"),
        ("precomputed", np.full((4, 4, 3), np.nan), "finite"),
    ],
)
def test_bad_samples_are_named(features, sample, cause):
    with pytest.raises(ValueError, match=cause):
        WordExtractor(features, 2).fit([sample])


def test_descriptors_of_another_length_are_refused():
    three_values = np.random.default_rng(0).random((4, 4, 3))
    one_value = three_values[..., :1]
    extractor = WordExtractor("precomputed", 2).fit([three_values])
    with pytest.raises(ValueError, match="same number of values, not 1 and 3"):
        extractor.transform([one_value])
    with pytest.raises(ValueError, match="same number of values, not 1 and 3"):
        extractor.fit([three_values, one_value])


@pytest.fixture(params=[TilingPooler("rectangle:2x1"), Decomposer(grid=2, classifier="log-odds")], ids=repr)
def consumer(request):
    """Each estimator that takes words."""
    return clone(request.param)


@pytest.mark.parametrize("n_words", [2, 3], ids=["same size", "other size"])
def test_words_from_another_vocabulary_are_refused(consumer, n_words):
    X, y = left_or_right(8)
    words = WordExtractor("precomputed", 2).fit_transform(X)
    foreign = WordExtractor("precomputed", n_words).fit(X[:4]).transform(X)
    mixed = words[:5] + foreign[5:]

    with pytest.raises(ValueError, match="Sample 5 has words from another vocabulary"):
        consumer.fit(mixed, y)
    consumer.fit(words, y)
    with pytest.raises(ValueError, match="Sample 5 has words from another vocabulary"):
        consumer.transform(mixed)
    with pytest.raises(ValueError, match=rf"another vocabulary, \w+ \({n_words} words\), but this estimator"):
        getattr(consumer, "decompose", consumer.transform)(foreign)


def test_the_same_centres_are_the_same_vocabulary(consumer):
    X, y = left_or_right(8)
    extractor = WordExtractor("precomputed", 2).fit(X)
    words = extractor.transform(X)
    expected = consumer.fit_transform(words, y)

    from_refitted = clone(extractor).fit_transform(X)
    from_pickled = pickle.loads(pickle.dumps(extractor)).transform(X)
    for same in (from_refitted, from_pickled, pickle.loads(pickle.dumps(words)), np.array(words)):
        assert consumer.transform(same) == pytest.approx(expected)


def test_a_word_that_training_never_met_keeps_its_column(consumer):
    extractor = WordExtractor("precomputed", 3).fit([np.arange(3.0).reshape(1, 3, 1)])
    first, second, last = extractor.transform([np.full((4, 4, 1), centre) for centre in extractor.centres_])
    [row] = consumer.fit([first, second], [0, 1]).transform([last])
    assert row.reshape(-1, 3).sum(axis=0) == pytest.approx([0, 0, 1])


def test_the_price_of_noise_is_measured_on_every_class():
    """With labels that alternate, every second sample would be one class, whose noise may be nothing."""
    y = np.arange(300) % 2
    maps = np.zeros((300, 4, 4, 1))
    maps[y == 1] = np.random.default_rng(0).integers(0, 8, (150, 4, 4, 1))
    words = WordExtractor("precomputed", 8).fit_transform(maps)
    price = TilingPooler("rectangle:1x1").fit(words, y).lambda_
    price_backwards = TilingPooler("rectangle:1x1").fit(words[::-1], y[::-1]).lambda_
    assert price > 1e-4
    assert price_backwards == pytest.approx(price, rel=0.1)


@pytest.mark.parametrize("fitness", ["weighted", "joint"])
def test_the_pooler_chooses_what_tileviz_rank_chooses(tmp_path, capsys, fitness):
    """The classes swap two textures between the top left quarter and the rest of the frame."""
    random = np.random.default_rng(0)
    paths = []
    for name, (corner, rest) in {"day": ("rows", "columns"), "night": ("columns", "rows")}.items():
        for number in range(4):
            pixels = texture(rest, random)
            pixels[:64, :64] = texture(corner, random)[:64, :64]
            paths.append(save(tmp_path / name / f"{number}.png", pixels))

    options = f"--words 8 --mask rectangle:2x2 --fitness {fitness} --json"
    assert main(["rank", str(tmp_path), *options.split()]) == 0
    ranked = json.loads(capsys.readouterr().out)
    winner = ranked["tilings"][0]

    words = WordExtractor(n_words=8).fit_transform(paths)
    pooler = TilingPooler("rectangle:2x2", fitness).fit(words, [path.parent.name for path in paths])
    assert pooler.membership_.tolist() == winner["membership"] == [0, 1, 1, 1]
    # Each learns a vocabulary of its own, so the numbers are only close.
    assert pooler.lambda_ == pytest.approx(ranked["lambda"], rel=0.2)
    assert pooler.fitness_ == pytest.approx(winner["fitness"], rel=0.2)


def test_without_a_layout_both_front_ends_charge_for_noise(tmp_path, capsys):
    """Every picture is noise, so a share of the gain alone would be far too low a price."""
    y = ["a", "b"] * 20
    paths = [save(tmp_path / label / f"{number}.png", size=(64, 64)) for number, label in enumerate(y)]
    assert main(["rank", str(tmp_path), "--words", "8", "--mask", "rectangle:2x2", "--json"]) == 0
    ranked = json.loads(capsys.readouterr().out)

    words = WordExtractor(n_words=8).fit_transform(paths)
    pooler = TilingPooler("rectangle:2x2").fit(words, y)
    price = noise_price([sample.codes for sample in words], 8, pooler.softness_)
    assert pooler.lambda_ == pytest.approx(price, rel=0.05)
    assert ranked["lambda"] == pytest.approx(price, rel=0.3)
    assert price > 3 * ranked["gain"]["gain"] / 20
