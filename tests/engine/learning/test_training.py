import weakref
from dataclasses import replace

import numpy as np
import pytest

from tests.networks import write_onnx
from tests.photos import write_bursts
from tests.pictures import save, write_objects
from tileviz.engine.analysis.heatmaps.find import plan_for
from tileviz.engine.analysis.heatmaps.pipeline import variants
from tileviz.engine.analysis.heatmaps.quality import measure_overlaps, measure_quality
from tileviz.engine.dataset.model import Paint
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.store import CodeStore
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning import example_cache
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.logistic import place_vectors
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.measuring.overlap import of_true_classes
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    root = tmp_path_factory.mktemp("objects")
    write_objects(root, 12)
    return open_dataset(root)


def learn(dataset, samples, recipe=None, **features):
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=64, **features)))
    return learn_classes(encoded, samples, "boxes", recipe or Recipe())


def mean_overlap(training, samples, settings=None):
    settings = replace(settings or HeatmapSettings(outline=False), candidates="own")
    by_id = measure_overlaps(plan_for(training, settings), samples)
    return np.mean([iou for by_class in by_id.values() for iou in of_true_classes(by_class).values()])


@pytest.mark.parametrize("coding", ["hard", "llc"])
@pytest.mark.parametrize("classifier", ["logistic", "log-odds", "svm"])
def test_each_classifier_finds_unseen_objects(objects, classifier, coding):
    training = learn(objects, objects.samples[:9], Recipe(classifier), coding=coding)
    measured = mean_overlap(training, objects.samples[9:])
    assert measured > 0.65
    quality = measure_quality(training, HeatmapSettings(outline=False, candidates="own"))
    assert quality.value == pytest.approx(measured, abs=0.15)
    assert quality.baseline == pytest.approx(48**2 / 128**2)


def test_each_method_finds_unseen_objects(objects):
    training = learn(objects, objects.samples[:9])
    for title, settings in variants(HeatmapSettings(coverage=0.25)).items():
        assert mean_overlap(training, objects.samples[10:], settings) > 0.5, title


def test_weak_learning_sees_only_the_boxes_that_it_is_given(objects):
    training = learn(objects, objects.samples[:9], Recipe(boxes=2))
    assert len(training.fits) == 11
    assert mean_overlap(training, objects.samples[9:]) > 0.5
    third = training.at_round(3).model
    assert (third.round, third.classifier) == (3, training.fits[3].classifier)
    given = {sample.id for sample in training.examples[:2]}
    spoilt = [
        s if s.id in given else replace(s, boxes=tuple(b._replace(xyxy=(0, 0, 9, 9)) for b in s.boxes))
        for s in objects.samples[:9]
    ]
    assert learn(objects, spoilt, Recipe(boxes=2)).model.classifier.raw.weights == pytest.approx(
        training.model.classifier.raw.weights
    )


def test_suggestions_name_what_is_there(objects):
    training = learn(objects, objects.samples[:9])
    assert set(training.model.suggest(training.store.codes(objects.samples[-1]))) == {"slant", "checks"}


def test_windows_do_not_reveal_their_place_in_the_frame():
    """On noise, the border's vectors must be as sparse as the middle's, or they would betray their place."""
    random = np.random.default_rng(0)
    vocabulary = Vocabulary(FeatureSettings(), np.eye(128, dtype=np.float32), ())
    codes = vocabulary.encode(random.integers(0, 255, (384, 384, 3), np.uint8))
    codes = replace(codes, words=random.integers(0, 1024, len(codes)).astype(np.uint16))
    sums = place_vectors(codes, 1024).sum(axis=2)
    border = np.ones((16, 16), bool)
    border[1:-1, 1:-1] = False
    assert sums[border].mean() == pytest.approx(sums[4:-4, 4:-4].mean(), rel=0.02)


def test_llc_rebuilds_descriptors_better_than_the_nearest_word():
    random = np.random.default_rng(0)
    vocabulary = Vocabulary(FeatureSettings(), random.random((40, 8), np.float32), ())
    descriptors = random.random((200, 8), np.float32)
    words, weights = vocabulary.llc(descriptors)
    assert weights.min() >= 0
    assert weights.sum(axis=1) == pytest.approx(1)
    rebuilt = np.einsum("nk,nkd->nd", weights, vocabulary.centres[words])
    assert (
        np.square(rebuilt - descriptors).sum()
        < 0.6 * np.square(vocabulary.centres[words[:, 0]] - descriptors).sum()
    )


def test_the_real_dinov2_finds_aeroplanes(real_data, real_model):
    voc = open_dataset(real_data / "voc")
    samples = [
        sample for sample in voc.samples if sample.all_classes == ("aeroplane",) and sample.split == "train"
    ][:14]
    training = learn(voc, samples[:9], kind="dinov2")
    painted_whole = np.mean([training.truth_of(sample).on_grid(1) for sample in samples[9:]])
    assert mean_overlap(training, samples[9:]) > 1.25 * painted_whole


def test_learning_after_an_edit_reads_only_the_change_and_equals_a_fresh_start(tmp_path, monkeypatch):
    write_objects(tmp_path / "data", 4)
    samples = open_dataset(tmp_path / "data").samples
    features = FeatureSettings("dinov2", words=8, model=write_onnx(tmp_path / "colours.onnx"))
    encoded = encode_samples(samples, obtain_vocabulary(samples, features))

    def weights(words, examples):
        return learn_classes(words, examples, "boxes", Recipe()).model.classifier.weights

    before = weights(encoded, samples)
    first, second, *rest = samples
    save(second.path, np.full((second.height, second.width, 3), 200, np.uint8))
    for name in ("slant", "a new first class"):
        edited = [replace(first, paint=(Paint(name, ((3, 3), (90, 3)), 4),)), second, *rest]
        after = weights(encoded, edited)
        assert not np.array_equal(after, before)
        assert np.array_equal(after, weights(replace(encoded), edited))

    monkeypatch.setattr(CodeStore, "codes", lambda *_, **__: pytest.fail("Features were read again."))
    monkeypatch.setattr(GroundTruth, "of_places", lambda *_, **__: pytest.fail("Labels were read again."))
    assert np.array_equal(weights(encoded, edited), after)


def test_what_learning_keeps_is_bounded_and_is_freed_with_the_words(objects, monkeypatch):
    samples = objects.samples[:4]
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=64)))
    codes = encoded.store.codes(samples[0])
    monkeypatch.setattr(example_cache, "_MOST_BYTES", 2.5 * (codes.patches.nbytes + 16 * len(codes)))
    kept = [weakref.ref(codes) for codes in example_cache.cache_for(encoded).codes(samples, QUIET)]
    assert [codes() is not None for codes in kept] == [True, True, False, False]
    del encoded
    assert all(codes() is None for codes in kept)


def test_near_copies_are_held_out_together(tmp_path):
    samples = open_dataset(write_bursts(tmp_path, scenes=8)).samples
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=32)))
    training = learn_classes(encoded, samples, "pictures", Recipe())
    scenes = [example.path.stem[:2] for example in training.examples]
    assert len(set(training.folds)) > 1
    assert len(set(zip(scenes, training.folds, strict=True))) == 8
