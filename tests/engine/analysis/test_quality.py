"""A measurement does not depend on a picture's labels, and quality is that of the mode in use."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import jaccard_score

from tests.networks import write_onnx
from tests.pictures import save
from tileviz.engine.analysis.heatmaps.active_learning import as_accepted
from tileviz.engine.analysis.heatmaps.find import plan_for
from tileviz.engine.analysis.heatmaps.quality import measure_quality, quality_note
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.measuring.overlap import Overlap, mean_iou
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe


@pytest.fixture(scope="module")
def learn(tmp_path_factory):
    """Each picture has a red kite and a blue buoy on green. A "ghost" is boxed where there is nothing."""
    root = tmp_path_factory.mktemp("colours")
    random = np.random.default_rng(0)
    rows = ["file,label,xmin,ymin,xmax,ymax"]
    for number in range(9):
        pixels = random.normal((40, 160, 60), 6, (96, 96, 3))
        top = 6 * number
        pixels[top : top + 36, 6:42] = (220, 40, 40)
        pixels[12:48, 54:90] = (40, 60, 220)
        save(root / f"data/{number}.png", pixels.astype(np.uint8))
        rows += [f"{number}.png,kite,6,{top},42,{top + 36}", f"{number}.png,buoy,54,12,90,48"]
        rows += [f"{number}.png,ghost,60,70,80,90"]
    (root / "data/boxes.csv").write_text("\n".join(rows))
    samples = open_dataset(root / "data").samples
    features = FeatureSettings("dinov2", words=8, model=write_onnx(root / "colours.onnx"))
    encoded = encode_samples(samples, obtain_vocabulary(samples, features))

    def learned(ghost=True, **recipe):
        chosen = samples if ghost else [replace(sample, boxes=sample.boxes[:2]) for sample in samples]
        return learn_classes(encoded, chosen, "boxes", Recipe(**recipe))

    return learned


def decomposed(training, sample, **settings):
    [result] = plan_for(training, HeatmapSettings(**settings)).run([sample], [])
    return result


@pytest.mark.parametrize("classifier", ["logistic", "independent", "log-odds"])
def test_a_pictures_labels_count_only_if_asked_for(learn, classifier):
    training = learn(classifier=classifier)
    sample = training.examples[0]
    one_box = replace(sample, boxes=sample.boxes[:1])
    plain = decomposed(training, replace(sample, boxes=()))
    assert plain.shares["buoy"] == pytest.approx(36**2 / 96**2, abs=0.07)
    assert decomposed(training, sample).shares == decomposed(training, one_box).shares == plain.shares
    assert "own labels" not in decomposed(training, sample).caption

    told = decomposed(training, one_box, candidates="own")
    assert list(told.shares) == ["kite"]
    assert "Its own labels said what to look for." in told.caption


def test_quality_is_by_class_and_warns_of_one_that_is_never_found(learn):
    training = learn()
    quality = measure_quality(training, HeatmapSettings(outline=False))
    assert quality.classes["kite"][:2] == (9, 9)
    assert quality.classes["kite"].iou > 0.7
    assert "Never found in unseen pictures: ghost." in quality_note(training, quality, drawn=False)


def test_quality_follows_the_settings(learn):
    training = learn()
    too_smooth = measure_quality(training, HeatmapSettings(outline=False, gamma=20))
    assert too_smooth.never_found == ["buoy", "ghost", "kite"]
    told = measure_quality(training, HeatmapSettings(candidates="own"))
    assert "told their own classes" in quality_note(training, told, drawn=False)


def test_false_finds_lower_the_headline(learn):
    """A kite is found in every picture, but the labels have it in only some."""
    training = learn()
    lacking = [
        replace(sample, boxes=sample.boxes[1:]) if number % 3 == 0 else sample
        for number, sample in enumerate(training.examples)
    ]
    settings = HeatmapSettings(classes=("kite",))
    honest = measure_quality(training, settings)
    false = measure_quality(replace(training, examples=tuple(lacking)), settings)
    assert false.classes["kite"].found_in_others == 3
    assert false.value == pytest.approx(honest.value * 6 / 9, abs=0.05)
    assert "against boxes" in quality_note(training, honest, drawn=False)


def test_the_iou_of_many_pictures_is_that_of_all_their_pixels():
    random = np.random.default_rng(0)
    true, predicted = random.integers(0, 4, (2, 6, 50))
    true[:2][true[:2] == 1] = 0  # Two pictures lack the first class.
    pictures = [
        {label: Overlap.of(found == label, truth == label, np.ones(50)) for label in (1, 2, 3)}
        for truth, found in zip(true, predicted, strict=True)
    ]
    expected = jaccard_score(true.ravel(), predicted.ravel(), labels=[1, 2, 3], average="macro")
    assert mean_iou(pictures) == pytest.approx(expected)


def test_accepted_outlines_are_no_test(learn):
    training = learn()
    locked = (replace(each, accepted=as_accepted(decomposed(training, each))) for each in training.examples)
    accepted = replace(training, examples=tuple(locked))
    assert measure_quality(accepted, HeatmapSettings()) is None
    assert quality_note(accepted, None, drawn=False).startswith("Quality unknown, since accepted")
    assert decomposed(accepted, accepted.examples[0]).overlaps == {}


@pytest.mark.parametrize("boxes", [None, 2])
def test_competing_classes_serve_lp_spm_too(learn, boxes):
    training = learn(boxes=boxes)
    assert decomposed(training, training.examples[-1], method="spm").overlaps["buoy"] > 0.5


def test_the_papers_weak_learning_keeps_its_ten_rounds(learn):
    assert len(learn(classifier="svm", boxes=2, raw=True).fits) == 11


def test_a_coverage_that_forces_false_finds_lowers_the_headline(learn):
    training = learn(ghost=False)
    plain, forced = (
        measure_quality(training, HeatmapSettings(outline=False, coverage=coverage)) for coverage in (0, 0.77)
    )
    assert forced.value < plain.value - 0.1


@pytest.mark.parametrize("outline", [False, True])
def test_hiding_a_class_changes_no_other(learn, outline):
    training = learn()
    sample = training.examples[0]
    every = decomposed(training, sample, outline=outline, coverage=0.6)
    alone = decomposed(training, sample, outline=outline, coverage=0.6, classes=("kite",))
    assert alone.shares == {"kite": every.shares["kite"]}
