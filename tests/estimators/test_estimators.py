import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tests.pictures import overlap, write_objects
from tileviz import Decomposer, TilingPooler, WordExtractor


def left_or_right(count=24):
    """Points with one of two descriptors. The classes differ only in which side has which."""
    random, y = np.random.default_rng(0), np.array(["a", "b"] * (count // 2))
    positions = [random.random((int(random.integers(60, 90)), 2)) for _ in y]
    return [
        (xy, np.eye(2)[((xy[:, 0] < 0.5) == (label == "a")) * 1] + random.normal(0, 0.05, xy.shape))
        for xy, label in zip(positions, y, strict=True)
    ], y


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
    pooled = TilingPooler("rectangle:2x1").fit_transform(words.transform(X), y)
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
