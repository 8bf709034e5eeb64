"""Each step of learning classes one by one, on data where it is needed."""

import numpy as np
import pytest
from PIL import Image

from tests.hard_cases import boxed_truth, hazy_pictures, varied_pictures, write_patchworks
from tileviz.engine.decomposition.cells import standard_grid
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.learning.calibration import fit_cuts
from tileviz.engine.learning.ground_truth import GridTruth
from tileviz.engine.learning.learner import FOLDS
from tileviz.engine.learning.one_vs_rest import make_learner, train, train_weakly
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import FeatureSettings


def mean_overlap(classifier, pictures, present=True):
    """Return the mean IoU of each picture's object with the cells where its class scores above zero."""
    overlaps = []
    for codes, label, truth in pictures:
        scores = classifier.scores(codes, standard_grid(), [label] if present else None)
        chosen = scores[label] > 0
        inside = truth.on_grid(len(scores))[label] > 0.5
        overlaps.append((chosen & inside).sum() / (chosen | inside).sum())
    return np.mean(overlaps)


def one_class_classifier(kind, pictures, words=0):
    codes, _, truths = zip(*pictures, strict=True)
    folds = np.arange(len(pictures)) % FOLDS
    return train(make_learner(kind, codes, words, QUIET), truths, folds, classes=1).classifier


def test_cue_words_find_an_object_that_only_its_colour_sets_apart(tmp_path):
    samples = write_patchworks(tmp_path, 15)
    vocabulary = obtain_vocabulary(samples[:9], FeatureSettings(words=24))
    pictures = []
    for sample in samples:
        [box] = sample.boxes
        codes = vocabulary.encode(np.array(Image.open(sample.path)))
        pictures.append((codes, 0, boxed_truth(0, np.divide(box.xyxy, sample.width))))
    known, unseen = pictures[:9], pictures[9:]

    by_sift_words = one_class_classifier("log-odds", known, len(vocabulary))
    with_cue_words = one_class_classifier("logistic", known, len(vocabulary))
    assert mean_overlap(by_sift_words, unseen) < 0.3
    assert mean_overlap(with_cue_words, unseen) > 0.7


def test_knowing_that_a_class_is_present_finds_it_through_any_haze():
    pictures = hazy_pictures(45)
    known, unseen = pictures[:24], pictures[24:]
    classifier = one_class_classifier("logistic", known)
    assert mean_overlap(classifier, unseen, present=False) < 0.6
    assert mean_overlap(classifier, unseen, present=True) > 0.9


@pytest.mark.parametrize(
    ("boxes_a_class", "first_at_most", "last_at_least"), [(1, 0.6, 0.75), (0, 0.3, 0.55)]
)
def test_rounds_of_weak_learning_improve_on_what_was_given(boxes_a_class, first_at_most, last_at_least):
    pictures = varied_pictures(60)
    known, unseen = pictures[:40], pictures[40:]
    learner = make_learner("logistic", [picture.codes for picture in known], 0, QUIET)
    labels = [[picture.label] for picture in known]
    given = {number: known[number].truth for number in range(2 * boxes_a_class)}

    first, *_, last = (fit.classifier for fit in train_weakly(learner, labels, given, classes=2))
    assert mean_overlap(first, unseen) < first_at_most
    assert mean_overlap(last, unseen) > last_at_least


def test_the_fit_without_a_fold_owes_nothing_to_that_folds_truth():
    pictures = varied_pictures(18)
    learner = make_learner("logistic", [picture.codes for picture in pictures], 0, QUIET)
    folds = np.arange(len(pictures)) % FOLDS
    true = [picture.truth for picture in pictures]
    moved = boxed_truth(0, (0, 0, 0.3, 0.3))
    spoilt = [truth if fold else moved for truth, fold in zip(true, folds, strict=True)]

    def scores(truths, fold):
        classifier = train(learner, truths, folds, classes=2).without_fold(fold, QUIET)
        return classifier.raw.scores(pictures[0].codes, standard_grid())

    assert scores(spoilt, 0) == pytest.approx(scores(true, 0), abs=1e-3)
    assert scores(spoilt, 1) != pytest.approx(scores(true, 1), abs=1e-3)


def test_unknown_cells_do_not_move_the_cut():
    """The class scores 1 and 3, and the background 0. Many unknown cells score 2, and must not count."""
    raw = np.repeat([0.0, 1, 2, 3], [20, 10, 60, 10]).reshape(1, 1, -1)
    truth = GridTruth(shares=np.isin(raw, (1, 3)).astype(float), known=(raw != 2).astype(float))
    [cut] = fit_cuts(raw, truth, shared=False).cuts
    assert 0 < cut < 1
