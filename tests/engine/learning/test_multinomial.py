"""Competing classes, on made-up tokens whose true classes are known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition import evidence
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.learner import ROUNDS
from tileviz.engine.learning.multinomial import train_multinomial
from tileviz.engine.learning.softmax import Softmax
from tileviz.engine.learning.token_sampling import draw_examples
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


def example(how, label, random):
    """Return a picture's tokens and its truth."""
    kinds, box = scene(label, random)
    if how == "labels":
        return labelled(tokens(kinds, random), [label])
    true = (kinds == label)[None].astype(np.float32)
    exact, boxed = (true, 0 * true) if how == "outlines" else (0 * true, box[None])
    return tokens(kinds, random), GroundTruth([label], exact, boxed, np.ones_like(box))


def labelled(lattice, labels):
    return lattice, GroundTruth.of_labels(labels, (SIDE, SIDE))


def fits(examples):
    lattices, truths = zip(*examples, strict=True)
    return list(train_multinomial(lattices, truths, np.arange(len(examples)) % 3, 2, LOOKS, are_tokens=False))


def learned(examples):
    return [fit.classifier for fit in fits(examples)]


def winners(classifier, kinds, random, side=SIDE):
    """Return each cell's class, or -1."""
    codes = Codes(np.empty((0, 2)), np.empty(0), tokens(kinds, random)[None])
    scores = classifier.scores(codes, grid(side, side))
    return np.where(scores.max(axis=0) > 0, scores.argmax(axis=0), -1).reshape(side, side)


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
    ours = evidence.softmax(matrix @ vectors.T + biases[:, None]).T
    assert ours == pytest.approx(reference.predict_proba(vectors), abs=0.005)


@pytest.mark.parametrize("how", ["outlines", "boxes", "labels"])
def test_each_kind_of_label_teaches_the_objects_shape(how):
    random = np.random.default_rng(0)
    rounds = learned([example(how, number % 2, random) for number in range(24)])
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

    *_, classifier = learned([labelled(picture(number % 2)[1], [number % 2]) for number in range(24)])
    true, tinted = picture(0)
    codes = Codes(np.empty((0, 2)), np.empty(0), tinted[None])
    found = classifier.scores(codes, grid(SIDE, SIDE))[0] > 0
    assert found[true.ravel()].all()
    assert found.mean() < 0.5


def test_unknown_tokens_teach_nothing():
    """Three tokens of each picture are known, as after a stroke. The rest would teach the opposite."""
    random = np.random.default_rng(0)
    examples = []
    for label in (0, 1):
        lattice, full = example("outlines", label, random)
        known = np.zeros((SIDE, SIDE), np.float32)
        known.flat[np.flatnonzero(full.exact[0])[:3]] = 1
        examples.append((lattice, replace(full, exact=full.exact * known, known=known)))
    [classifier] = learned(examples)
    kinds = np.indices((SIDE, SIDE))[0] // 8
    assert np.array_equal(winners(classifier, kinds, random), kinds)
    # With no background to hold it back, a class that is shown alone still keeps off the other.
    codes = Codes(np.empty((0, 2)), np.empty(0), tokens(kinds, random)[None])
    chances = evidence.probabilities(classifier.scores(codes, grid(SIDE, SIDE)))
    assert np.array_equal(chances[2] > 0.5, kinds.ravel() == 1)


def test_an_object_smaller_than_a_cell_is_found():
    random = np.random.default_rng(0)

    def speck(number):
        kinds = np.full((32, 32), GRASS)
        kinds[:10] = 1
        kinds[21, number + 3] = 0
        exact = np.array([kinds == 0, kinds == 1], np.float32)
        return kinds, (tokens(kinds, random), GroundTruth([0, 1], 0 * exact, exact, np.ones_like(exact[0])))

    *_, classifier = learned([speck(number)[1] for number in range(20)])
    assert np.argwhere(winners(classifier, speck(4)[0], random) == 0).tolist() == [[10, 3]]


@pytest.mark.parametrize("labels", [[[0], [1]], [[0, 1]] * 3, [[0], [0], [1], []]])
def test_very_few_pictures_give_finite_scores(labels):
    random = np.random.default_rng(0)
    examples = [labelled(tokens(scene(sum(own) % 2, random)[0], random), own) for own in labels]
    assert np.isfinite(learned(examples)[-1].weights).all()


@pytest.mark.parametrize("how", ["outlines", "boxes"])
def test_the_fit_without_a_fold_knows_the_other_folds_and_not_that_one(how):
    """In the first fold the two classes' names are swapped, and the other two folds outvote it."""
    random = np.random.default_rng(0)
    examples = []
    for number in range(24):
        lattice, truth = example(how, number % 2, random)
        examples.append((lattice, truth if number % 3 else replace(truth, labels=[1 - number % 2])))
    fit = fits(examples)[-1]
    kinds = np.indices((SIDE, SIDE))[0] // 8
    codes = Codes(np.empty((0, 2)), np.empty(0), tokens(kinds, random)[None])

    def lead_of_the_true_class(fold):
        logits = fit.without_fold(fold, QUIET).logits(codes)
        return np.where(kinds, logits[1] - logits[0], logits[0] - logits[1]).mean()

    assert lead_of_the_true_class(0) > 4
    assert abs(lead_of_the_true_class(1)) < 1.5  # The two folds that are left disagree.


def test_the_drawn_tokens_favour_a_rare_class_and_still_stand_for_its_true_size():
    random = np.random.default_rng(0)
    tokens, truths = zip(*(example("outlines", 0, random) for _ in range(60)), strict=True)
    drawn = draw_examples(tokens, truths, 1, 3000, False, QUIET)
    true_size = sum(truth.exact.sum() for truth in truths)
    assert drawn.certain[0].mean() > 1.5 * true_size / (60 * SIDE**2)
    assert drawn.certain @ drawn.weights == pytest.approx([true_size, 60 * SIDE**2 - true_size], rel=0.08)
