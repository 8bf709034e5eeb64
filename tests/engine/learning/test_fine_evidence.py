"""Fine evidence: filter responses, the network on them, its program, and the choice of scale."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from tests.pictures import save
from tests.recordings import encode
from tests.wells import write_well, write_wells
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.video import follow
from tileviz.engine.dataset import tiles
from tileviz.engine.dataset.model import Paint
from tileviz.engine.decomposition.pixel_program import solve_pixels
from tileviz.engine.decomposition.program import DEFAULT_GAMMA
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.filters import filters_of, read_responses
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.perceptron import fit_perceptron
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

ANY_SHARES = np.array([[0, 1.0]] * 2)


def cracked(seed, side=192):
    """Return a mottled wall with dark lines that are one pixel wide, and where they are."""
    random = np.random.default_rng(seed)
    lines = np.zeros((side, side), np.uint8)
    for _ in range(side // 64):
        cv2.polylines(lines, [random.integers(0, side, (3, 2), np.int32)], False, 1)
    wall = 150 + 120 * cv2.GaussianBlur(random.normal(0, 1, lines.shape), (0, 0), 6)
    return (wall + random.normal(0, 6, lines.shape) - 60.0 * lines).clip(0, 255).astype(np.uint8), lines


def iou(found, truth):
    return ((found > 0) & (truth > 0)).sum() / ((found > 0) | (truth > 0)).sum()


def learn(samples, scale="auto", ignored=()):
    vocabulary = replace(obtain_vocabulary(samples, FeatureSettings(words=32)), ignored=ignored)
    return learn_classes(encode_samples(samples, vocabulary), samples, "boxes", Recipe(scale=scale))


def outlined(training, path, **settings):
    [sample] = open_dataset(path).samples
    plan = HeatmapPlan(training.model, HeatmapSettings(**settings))
    return plan.heatmap(sample, with_weights=False).segmentation.label_image()


def labelled(folder, pairs):
    for number, (pixels, truth) in enumerate(pairs):
        save(folder / f"images/{number}.png", pixels)
        save(folder / f"masks/{number}.png", 255 * truth)
    return open_dataset(folder).samples


@pytest.fixture(scope="module")
def walls(tmp_path_factory):
    return labelled(tmp_path_factory.mktemp("walls"), map(cracked, range(4)))


@pytest.fixture(scope="module")
def on_walls(walls):
    return learn(walls)


def test_lines_of_one_pixel_are_found_by_default_and_not_by_coarse_evidence(walls, on_walls, tmp_path):
    pixels, lines = cracked(9)
    path = save(tmp_path / "new.png", pixels)
    assert on_walls.model.scale == "fine" and "held out" in str(on_walls.choice)
    assert iou(outlined(on_walls, path), lines) > 0.8
    assert iou(outlined(learn(walls, "coarse"), path), lines) < 0.2


def test_coarse_evidence_is_taken_where_only_a_wide_view_tells(tmp_path, monkeypatch):
    """The trial decides, and not a liking for filters: once they are blind, it takes the words."""
    monkeypatch.setattr("tileviz.engine.features.filters._padded", lambda plane: np.zeros((192, 192), "f"))

    def half_striped(seed):
        truth = np.zeros((192, 192), np.uint8)
        truth[:, 96 * (seed % 2) :][:, :96] = 1
        rows, columns = np.indices(truth.shape)
        return (128 + 90 * np.sin(np.where(truth, rows, columns) + seed)).astype(np.uint8), truth

    choice = learn(labelled(tmp_path, map(half_striped, range(4)))).choice
    assert not choice.fine and "held out" in choice.reason


@pytest.mark.parametrize(("radius", "scale"), [(0.5, "fine"), (12, "coarse")])
def test_with_one_painted_picture_the_strokes_width_decides(tmp_path, radius, scale):
    [sample] = open_dataset(save(tmp_path / "wall.png", cracked(0)[0])).samples
    strokes = Paint("crack", ((20, 20), (150, 60)), radius), Paint(None, ((20, 150), (150, 170)), 12)
    assert learn([replace(sample, paint=strokes)]).model.scale == scale


def test_dabs_in_the_middles_of_nuclei_find_them_to_their_edges(tmp_path):
    """Coarse evidence tells such dabs apart as well, and most of each nucleus is unpainted."""
    truths, samples = [], []
    for seed in range(2):
        truth = np.zeros((256, 256), np.uint8)
        centres = np.mgrid[24:256:52, 24:256:52].reshape(2, -1).T + 4 * seed
        for centre in centres.tolist():
            cv2.circle(truth, centre, 12, 1, -1)
        pixels = np.random.default_rng(seed).normal(30, 5, truth.shape) + cv2.blur(120.0 * truth, (3, 3))
        [sample] = open_dataset(save(tmp_path / f"{seed}.png", pixels.astype(np.uint8))).samples
        dabs = [Paint("nucleus", ((x - 2, y), (x + 2, y)), 2) for x, y in centres[::7].tolist()]
        between = Paint(None, ((10, 50 + 4 * seed), (240, 50 + 4 * seed)), 3)
        truths.append(truth)
        samples.append(replace(sample, paint=(*dabs, between), group=str(seed)))
    training = learn(samples)
    assert training.model.scale == "fine"
    assert iou(outlined(training, tmp_path / "0.png"), truths[0]) > 0.8


def test_classes_that_differ_only_in_brightness_are_told_apart(tmp_path):
    for seed in range(4):
        random = np.random.default_rng(seed)
        truth = np.zeros((160, 160), np.uint8)
        for number, centre in enumerate(random.integers(15, 145, (6, 2)).tolist()):
            cv2.circle(truth, centre, 14, 1 + number % 3, -1)
        pixels = np.array([40, 200, 120, 80])[truth] + random.normal(0, 3, truth.shape)
        save(tmp_path / f"images/{seed}.png", pixels.astype(np.uint8))
        save(tmp_path / f"masks/{seed}.png", truth)
    (tmp_path / "class_names.txt").write_text("background\na\nb\nc")
    found = outlined(learn(open_dataset(tmp_path).samples[:3], "fine"), tmp_path / "images/3.png")
    assert all(iou(found == label, truth == label) > 0.95 for label in (1, 2, 3))


def test_tiles_leave_no_seams(on_walls, tmp_path, monkeypatch):
    pixels, lines = cracked(5, side=400)
    path = save(tmp_path / "wide.png", pixels)
    whole = outlined(on_walls, path)
    monkeypatch.setattr(tiles, "TILE_SIDE", 128)
    assert len(tiles.tiles_of(400, 400)) == 16
    assert iou(outlined(on_walls, path), whole) > 0.995
    assert iou(whole, lines) > 0.8


def test_a_large_picture_is_read_at_the_magnification_that_was_learned(on_walls, tmp_path):
    parts = [cracked(seed) for seed in range(10, 17)]
    pixels, lines = (np.hstack(images) for images in zip(*parts, strict=True))
    assert iou(outlined(on_walls, save(tmp_path / "mosaic.png", pixels)), lines) > 0.8


def test_the_step_between_stitched_fields_is_no_rim_of_an_object(tmp_path):
    def field(seed, ground):
        random = np.random.default_rng(seed)
        truth = np.zeros((192, 192), np.uint8)
        for centre in random.integers(25, 167, (3, 2)).tolist():
            cv2.circle(truth, centre, 18, 1, -1)
        pixels = random.normal(ground, 1, truth.shape) + cv2.blur(20.0 * truth, (2, 2))
        return pixels.clip(0, 255).astype(np.uint8), truth

    training = learn(labelled(tmp_path / "fields", (field(seed, 4 + 6 * seed) for seed in range(4))), "fine")
    pixels, truth = map(np.hstack, zip(field(5, 4), field(6, 20), field(7, 6), strict=True))
    assert iou(outlined(training, save(tmp_path / "mosaic.png", pixels)), truth) > 0.9


def test_an_ignored_pixel_has_no_effect(walls, tmp_path):
    training = learn(walls, "fine", ignored=((0.25, 0.25, 0.5, 0.5),))
    pixels, _ = cracked(9)
    plain = outlined(training, save(tmp_path / "plain.png", pixels))
    pixels[48:96, 48:96] = np.random.default_rng(0).integers(0, 255, (48, 48))
    assert np.array_equal(outlined(training, save(tmp_path / "marked.png", pixels)), plain)
    assert plain.any() and not plain[48:96, 48:96].any()


def test_every_channel_of_a_deep_picture_is_read_and_an_empty_well_stays_empty(tmp_path):
    training = learn(open_dataset(write_wells(tmp_path / "wells", channels=5)).samples, "fine")
    nuclei = write_well(tmp_path / "full.tif", seed=7, channels=5)
    write_well(tmp_path / "empty.tif", seed=8, nuclei=0, channels=5)
    assert iou(outlined(training, tmp_path / "full.tif"), nuclei) > 0.95
    assert not outlined(training, tmp_path / "empty.tif").any()


def test_a_strips_products_are_those_of_each_pixels_vector(tmp_path):
    [sample] = open_dataset(save(tmp_path / "noise.png", size=(45, 37))).samples
    responses = read_responses(sample, 0, ())
    own = responses.of(responses.tiles[0])
    weights = np.random.default_rng(0).standard_normal((len(filters_of(0)), 3), np.float32)
    expected = own.at(*np.indices((37, 45)).reshape(2, -1)) @ weights
    products = np.vstack([strip for _, strip in own.projected(weights)])
    assert products.reshape(-1, 3) == pytest.approx(expected, abs=1e-3)


def test_the_network_learns_what_no_line_divides_as_well_as_scikit_learns():
    vectors = np.random.default_rng(0).standard_normal((3000, 2), np.float32)
    labels = (vectors[:, 0] * vectors[:, 1] > 0).astype(int)
    ours = fit_perceptron(vectors[:2000], np.eye(2, dtype="f")[labels[:2000]], 400, 1e-4, QUIET)
    theirs = MLPClassifier((48,), solver="lbfgs", random_state=0).fit(vectors[:2000], labels[:2000])
    accuracy = np.mean(ours.logits(vectors[2000:]).argmax(axis=1) == labels[2000:])
    assert accuracy > theirs.score(vectors[2000:], labels[2000:]) - 0.03 > 0.9


def test_the_usual_smoothness_keeps_a_line_and_drops_a_doubtful_speck():
    scores = np.full((1, 64, 64), -1.0, np.float16)
    scores[0, 20, :] = 0.5
    scores[0, np.arange(30, 60), np.arange(10, 40)] = 0.7
    lines = scores[0] > 0
    scores[0, 50, 55] = 0.05

    def solved(gamma):
        return solve_pixels(scores, gamma, ANY_SHARES, np.array([0, 1], np.uint8), QUIET) > 0

    assert np.array_equal(solved(0), scores[0] > 0)
    assert np.array_equal(solved(DEFAULT_GAMMA), lines)
    assert not solved(2).any()


def test_coverage_is_met_on_pixels():
    scores = np.tile(np.linspace(-2, 0.2, 100, dtype=np.float16), (1, 100, 1))
    ranges = np.array([[0, 0.6], [0, 1]])
    labels = solve_pixels(scores, DEFAULT_GAMMA, ranges, np.array([0, 1], np.uint8), QUIET)
    assert labels.mean() == pytest.approx(0.4, abs=0.02)
    assert labels[:, 65:].all()


def test_the_responses_are_the_same_wherever_their_arrays_lie_in_memory(tmp_path):
    [sample] = open_dataset(save(tmp_path / "wall.png", cracked(0, side=100)[0])).samples
    ballast, answers = [], set()
    for attempt in range(12):
        ballast.append(np.empty(1001 + 37 * attempt, np.float32))
        responses = read_responses(sample, 0, ())
        answers.add(b"".join(part.tobytes() for part in responses.of(responses.tiles[0])))
    assert len(answers) == 1


@pytest.mark.parametrize(("radius", "is_tried"), [(5, True), (24, False)])
def test_small_boxes_may_get_fine_evidence_and_large_ones_do_not(tmp_path, radius, is_tried):
    rows = ["file,label,xmin,ymin,xmax,ymax"]
    for seed in range(4):
        random = np.random.default_rng(seed)
        pixels = random.normal(40, 4, (192, 192))
        for x, y in (
            np.mgrid[32:192:64, 32:192:64].reshape(2, -1).T + random.integers(-6, 6, (9, 2))
        ).tolist():
            cv2.circle(pixels, (x, y), radius, 160, -1)
            rows.append(f"{seed}.png,cell,{x - radius},{y - radius},{x + radius + 1},{y + radius + 1}")
        save(tmp_path / f"{seed}.png", pixels.astype(np.uint8))
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    training = learn(open_dataset(tmp_path).samples)
    assert (training.choice is not None, training.model.is_fine) == (is_tried, is_tried)

    [mosaic] = open_dataset(
        save(tmp_path / "new/mosaic.png", np.tile(pixels, (3, 3)).astype(np.uint8))
    ).samples
    if is_tried:
        assert HeatmapPlan(training.model, HeatmapSettings()).heatmap(mosaic).counts == {"cell": 81}
    assert any("shrinks mosaic.png" in note for note in training.model.range_notes([mosaic])) != is_tried


def previewed(samples, preview=True):
    """Return the partial results of learning, and then the last."""
    partials = []
    progress = Progress()
    progress.partial = partials.append
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=32)))
    last = learn_classes(encoded, samples, "boxes", Recipe(), progress, preview)
    return partials, last


def test_a_preview_of_many_examples_finds_the_lines_and_leaves_the_last_model_as_it_is(walls, tmp_path):
    many = labelled(tmp_path / "many", (cracked(seed, 128) for seed in range(13)))
    pixels, lines = cracked(99)
    path = save(tmp_path / "new.png", pixels)
    [preview], last = previewed(many)
    assert preview.model.provisional and len(preview.examples) == 4
    assert iou(outlined(preview, path), lines) > 0.7

    unasked, plain = previewed(many, preview=False)
    assert not (unasked or last.model.provisional)
    assert (outlined(last, path) == outlined(plain, path)).all()
    assert previewed(walls)[0] == []


def test_a_video_is_followed_at_its_own_size_just_as_each_frame_is_outlined_alone(walls, tmp_path):
    frames = [np.dstack([cracked(seed, 448)[0]] * 3) for seed in range(3)]
    [video] = open_dataset(encode(tmp_path / "walls.mp4", frames, crf="5")).samples
    plan = HeatmapPlan(learn(walls, "fine", ignored=((0, 0, 0.3, 0.3),)).model, HeatmapSettings())
    followed = {each.frame: each.segmentation.label_image() for each in follow(plan, video, [0, 2], "")}
    for frame in (0, 2):
        assert followed[frame].any()
        assert (followed[frame] == plan.heatmap(video, frame).segmentation.label_image()).all()
