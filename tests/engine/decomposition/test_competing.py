"""Competing classes, on made-up tokens whose true classes are known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from tileviz.engine.decomposition.competing import train_competing
from tileviz.engine.decomposition.lessons import Lesson
from tileviz.engine.decomposition.training import ROUNDS

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.learning.softmax import Softmax, probabilities
from tileviz.engine.progress import QUIET

SIDE = 16
#: Rows 0 and 1 are how the classes look, and the others are kinds of background.
LOOKS = np.eye(8, 12)
GRASS, SKY, SHADOW = 2, 3, 4


def tokens(kinds, random):
    return (LOOKS[kinds] + random.normal(0, 0.08, (*kinds.shape, 12))).astype(np.float16)


def scene(label, random):
    """Return the kind of each token, and the box around a triangular object that fills 67% of it."""
    kinds = np.full((SIDE, SIDE), GRASS)
    kinds[: random.integers(2, 6)] = SKY
    kinds[-1, :10] = SHADOW
    top, left = random.integers(0, 8, 2)
    box = np.zeros((SIDE, SIDE), np.float32)
    box[top : top + 8, left : left + 8] = 1
    # Most shadow lies in boxes, so a learner of boxes takes it for the object.
    kinds[top : top + 8, left : left + 8] = np.where(np.tri(8, k=1), label, SHADOW)
    return kinds, box


def lesson(how, label, random):
    kinds, box = scene(label, random)
    if how == "labels":
        return Lesson.of_labels(tokens(kinds, random), [label])
    true = (kinds == label).reshape(1, -1).astype(np.float32)
    exact, boxed = (true, 0 * true) if how == "outlines" else (0 * true, box.reshape(1, -1))
    return Lesson(tokens(kinds, random), [label], exact, boxed, np.ones(SIDE**2, np.float32))


def learned(lessons):
    return list(train_competing(lessons, np.arange(len(lessons)) % 3, 2))


def winners(classifier, kinds, random, side=SIDE, sought=(0, 1)):
    """Return each cell's class, or -1."""
    codes = Codes(np.empty((0, 2)), np.empty(0), tokens(kinds, random)[None])
    scores = classifier.scores(codes, grid(side, side), False, sought)[list(sought)]
    return np.where(scores.max(axis=0) > 0, np.take(sought, scores.argmax(axis=0)), -1).reshape(side, side)


def overlap(classifier):
    random = np.random.default_rng(9)
    ious = []
    for label in (0, 1, 0, 1):
        kinds, _ = scene(label, random)
        found = winners(classifier, kinds, random) == label
        ious.append((found & (kinds == label)).sum() / (found | (kinds == label)).sum())
    return np.mean(ious)


def test_the_softmax_is_scikit_learns():
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 300)
    vectors = (np.eye(3, 5)[labels] + random.normal(1, 0.7, (300, 5))).astype(np.float32)
    softmax = Softmax(vectors, 5, penalty=0.01)
    matrix, biases = softmax.for_vectors(softmax.fit(np.eye(3)[labels].T, 100, None, QUIET))
    reference = LogisticRegression(C=1 / (0.01 * 300), tol=1e-8).fit(vectors, labels)
    ours = probabilities(matrix @ vectors.T + biases[:, None]).T
    assert ours == pytest.approx(reference.predict_proba(vectors), abs=0.005)


@pytest.mark.parametrize("how", ["outlines", "boxes", "labels"])
def test_each_kind_of_label_teaches_the_objects_shape(how):
    random = np.random.default_rng(0)
    rounds = learned([lesson(how, number % 2, random) for number in range(24)])
    assert overlap(rounds[-1]) > 0.95
    assert len(rounds) <= ROUNDS  # They stopped by themselves.
    if how == "boxes":
        assert overlap(rounds[0]) < 0.8


def test_a_class_folder_shows_its_object_although_its_surroundings_are_its_own():
    random = np.random.default_rng(0)

    def picture(label):
        kinds, _ = scene(label, random)
        tinted = tokens(kinds, random) + np.float16(0.4) * (np.arange(12) == 8 + label)
        return kinds == label, tinted

    *_, classifier = learned([Lesson.of_labels(picture(number % 2)[1], [number % 2]) for number in range(24)])
    true, tinted = picture(0)
    codes = Codes(np.empty((0, 2)), np.empty(0), tinted[None])
    found = classifier.scores(codes, grid(SIDE, SIDE), False)[0] > 0
    assert found[true.ravel()].all()
    assert found.mean() < 0.5


def test_unknown_tokens_teach_nothing():
    """Three tokens of each picture are known, as after a stroke. The rest would teach the opposite."""
    random = np.random.default_rng(0)
    lessons = []
    for label in (0, 1):
        full = lesson("outlines", label, random)
        known = np.zeros(SIDE**2, np.float32)
        known[np.flatnonzero(full.exact[0])[:3]] = 1
        lessons.append(replace(full, exact=full.exact * known, known=known))
    [classifier] = learned(lessons)
    kinds = np.indices((SIDE, SIDE))[0] // 8
    assert np.array_equal(winners(classifier, kinds, random), kinds)
    # With no background to hold it back, a class that is sought alone still keeps off the other.
    assert np.array_equal(winners(classifier, kinds, random, sought=(1,)), np.where(kinds, 1, -1))


def test_an_object_smaller_than_a_cell_is_found():
    random = np.random.default_rng(0)

    def speck(number):
        kinds = np.full((32, 32), GRASS)
        kinds[:10] = 1
        kinds[21, number + 3] = 0
        exact = np.array([kinds.ravel() == 0, kinds.ravel() == 1], np.float32)
        return kinds, Lesson(tokens(kinds, random), [0, 1], 0 * exact, exact, np.ones(1024, np.float32))

    *_, classifier = learned([speck(number)[1] for number in range(20)])
    assert np.argwhere(winners(classifier, speck(4)[0], random) == 0).tolist() == [[10, 3]]


@pytest.mark.parametrize("labels", [[[0], [1]], [[0, 1]] * 3, [[0], [0], [1], []]])
def test_very_few_pictures_give_finite_scores(labels):
    random = np.random.default_rng(0)
    lessons = [Lesson.of_labels(tokens(scene(sum(own) % 2, random)[0], random), own) for own in labels]
    assert np.isfinite(learned(lessons)[-1].raw.weights).all()
