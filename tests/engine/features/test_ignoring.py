"""An ignored pixel has no effect: two datasets that differ only there give identical results."""

from dataclasses import replace

import av
import numpy as np
import pytest
import tifffile
from PIL import Image
from PIL.ExifTags import Base

from tests.networks import write_dinov2, write_onnx
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.video import Follower, follow
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.video.activity import measure_activity
from tileviz.engine.analysis.words import find_words, vocabulary_for
from tileviz.engine.features.feature_map import read_features
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.views import read_views
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.pictures.turns import EXIF_TURNS
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings, HeatmapSettings
from tileviz.engine.studies.protocol import Split
from tileviz.engine.studies.running import prepare_trial

#: It starts and ends between the pixels of a shrunk picture.
AREA = (0.11, 0.07, 0.53, 0.41)


def scene(size, seed, variant, shift=0):
    """Return blobs and stripes, with noise in the `AREA` that alone depends on the `variant`."""
    width, height = size
    random = np.random.default_rng(seed)
    blobs = Image.fromarray(random.integers(60, 200, (6, 8, 3), np.uint8)).resize(size)
    pixels = np.array(blobs)
    pixels[height // 2 :, :, seed % 2] = 255 * (np.arange(width) // 7 % 2)
    pixels = np.roll(pixels, shift, axis=1)
    x0, y0, x1, y1 = np.multiply(AREA, (*size, *size)).round().astype(int)
    noise = np.random.default_rng([variant, seed, shift]).integers(0, 128, (y1 - y0, x1 - x0, 3))
    pixels[y0:y1, x0:x1] = noise + 127 * variant
    return pixels


def write_still(path, size, seed, variant):
    Image.fromarray(scene(size, seed, variant)).save(path.with_suffix(".png"), compress_level=1)


def write_video(path, size, seed, variant):
    with av.open(path.with_suffix(".mkv"), "w") as container:
        stream = container.add_stream("ffv1", 10, width=size[0], height=size[1], pix_fmt="bgr0")  # Lossless.
        for frame in range(8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(scene(size, seed, variant, 2 * frame))))
        container.mux(stream.encode())


def twins(folder, write, size, **features):
    """Return the inputs of two datasets that differ only in the `AREA`, which they ignore."""
    found = []
    for variant in (0, 1):
        for seed in range(4):
            path = folder / str(variant) / "ab"[seed % 2] / str(seed)
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path, size, seed, variant)
        dataset = open_dataset(folder / str(variant))
        found.append(Inputs(dataset, FeatureSettings(words=12, **features), ignored=(AREA,)))
    return found


def words_of(inputs):
    samples = inputs.dataset.samples
    return find_words(inputs, samples, vocabulary_for(inputs, samples))


def everything_in(words, samples):
    store = words.store
    codes = [store.codes(sample) for sample in samples] + [store.frame_codes(samples[0], 0)]
    assert all(map(len, codes))
    return [store.vocabulary.centres.tobytes(), *(each.to_bytes() for each in codes)]


def everything_of(heatmap):
    return heatmap.evidence.scores.tobytes(), heatmap.segmentation.labels.tobytes()


def plan_for(inputs):
    training = learn_classes(words_of(inputs), inputs.dataset.samples, "pictures", inputs.heatmap.recipe)
    return HeatmapPlan(training.model, HeatmapSettings())


@pytest.mark.parametrize(
    ("write", "size", "kind", "network"),
    [
        (write_still, (96, 72), "sift4", None),
        (write_still, (400, 330), "sift", None),
        (write_still, (96, 72), "dinov2", write_dinov2),
        (write_still, (96, 72), "dinov2", write_onnx),
        (write_video, (96, 72), "sift", None),
        (write_video, (280, 200), "motion", None),
        (write_video, (96, 72), "motion+sift", None),
    ],
)
def test_words_and_patches_owe_nothing_to_ignored_pixels(tmp_path, write, size, kind, network):
    model = {"model": network(tmp_path / "network.onnx")} if network else {}
    pair = twins(tmp_path, write, size, kind=kind, **model)

    def results(**changes):
        return [everything_in(words_of(replace(each, **changes)), each.dataset.samples) for each in pair]

    # The caches are filled first with what must not be taken from them.
    first, second = results(ignored=())
    assert first != second
    first, second = results()
    assert first == second


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("suffix", "bands"), [("png", 1), ("tif", 1), ("tif", 5)])
def test_a_deep_picture_is_stretched_without_its_ignored_pixels(tmp_path, suffix, bands, orientation):
    turn = EXIF_TURNS[orientation]
    places = turn.apply(np.arange(60 * 80, dtype=np.int32).reshape(60, 80))
    height, width = places.shape
    inside = places[: height // 4, width // 2 :]
    views = []
    for brightness in (0, 60_000):
        stored = np.random.default_rng(0).integers(500, 900, (60, 80, bands), np.uint16)
        stored.reshape(-1, bands)[inside] = brightness
        path = tmp_path / f"{brightness}.{suffix}"
        if suffix == "tif":
            tags = [(Base.Orientation, "H", 1, orientation)]
            tifffile.imwrite(path, stored.squeeze(), photometric="minisblack", planarconfig=1, extratags=tags)
        else:
            exif = Image.Exif()
            exif[Base.Orientation] = orientation
            Image.fromarray(stored.squeeze()).save(path, exif=exif)
        [sample] = open_dataset(path).samples
        views += read_views(sample, [0], KINDS["sift"], ignored=((0.5, 0, 1, 0.25),))
    assert views[0].std() > 20
    assert np.array_equal(*views)


def test_a_study_owes_nothing_to_ignored_pixels(tmp_path):
    results = []
    for inputs in twins(tmp_path, write_still, (96, 72)):
        samples = inputs.dataset.samples
        trial = prepare_trial(inputs, Split(samples[::2], samples[1::2]), ("a", "b"))
        results.append(everything_in(trial.encoded, samples))
    assert results[0] == results[1]


def test_outlines_follow_no_edge_in_an_ignored_area(tmp_path):
    results = []
    for inputs in twins(tmp_path, write_still, (300, 200)):
        plan, sample = plan_for(inputs), inputs.dataset.samples[0]
        guide = read_features(plan.model.store, sample, 0).guide
        assert guide.std() > 0
        results.append((guide.tobytes(), *everything_of(plan.heatmap(sample))))
    assert results[0] == results[1]


def test_a_video_is_followed_and_its_activity_measured_without_the_ignored_pixels(tmp_path):
    results = []
    for inputs in twins(tmp_path, write_video, (96, 72)):
        video = inputs.dataset.samples[0]
        plan = plan_for(inputs)
        [heatmap] = follow(plan, video, [4], "")
        with Reader(video.path) as reader:
            follower = Follower(plan, video, reader.timing)
            guide = follower.see(4, follower.read(reader, 4)).guide
        activity = measure_activity(video, ignored=inputs.ignored)
        results.append((guide.tobytes(), *everything_of(heatmap), activity.bits.tobytes()))
    assert results[0] == results[1]


def test_a_projects_vocabulary_is_kept_only_while_the_same_areas_are_ignored(tmp_path):
    inputs, _ = twins(tmp_path, write_still, (96, 72))
    samples = inputs.dataset.samples
    vocabulary = vocabulary_for(inputs, samples)
    document = open_document(tmp_path / "0")
    document = replace(document, features=inputs.features, ignored=(AREA,), vocabulary=vocabulary)
    save_project(document, tmp_path / "saved.tileviz")
    saved = load_project(tmp_path / "saved.tileviz").inputs
    assert vocabulary_for(saved, samples) is saved.vocabulary
    assert not np.array_equal(vocabulary_for(replace(saved, ignored=()), samples).centres, vocabulary.centres)
