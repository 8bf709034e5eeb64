"""The neighbours' vote on a pixel's class."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import ndimage

from tests.engine.learning.test_fine_evidence import iou, learn, outlined
from tests.pictures import save
from tileviz.engine.dataset import tiles
from tileviz.engine.decomposition.evidence import probabilities
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.model_file import SavedModel, load_model, save_model
from tileviz.engine.learning.neighbours import hold_vote
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import HeatmapSettings


def taught(folder, draw):
    """Learn from three drawn pictures. Return the training, and a fourth picture's path and truth."""
    for seed in range(4):
        pixels, truth = draw(np.random.default_rng(seed))
        path = save(folder / f"images/{seed}.png", pixels.clip(0, 255).astype(np.uint8))
        save(folder / f"masks/{seed}.png", truth)
    (folder / "class_names.txt").write_text("background\na\nb")
    return learn(open_dataset(folder).samples[:3], "fine"), path, truth


def plants(random):
    """Draw two kinds of plant. Half of the leaves have a dark or a pale pip, which tells the kind."""
    pixels, truth = np.full((384, 384), 30.0), np.zeros((384, 384), np.uint8)
    kinds = random.permutation(np.arange(9) % 2).reshape(3, 3)
    for y, x in np.mgrid[8:384:16, 8:384:16].reshape(2, -1).T.tolist():
        if 16 < y % 128 < 112 and 16 < x % 128 < 112:
            kind, shade = int(kinds[y // 128, x // 128]), random.uniform(100, 200)
            cv2.circle(truth, (x, y), 4, 1 + kind, -1)
            cv2.circle(pixels, (x, y), 4, shade, -1)
            if random.random() < 0.5:
                cv2.circle(pixels, (x, y), 1, shade + (-40, 40)[kind], -1)
    return pixels + random.normal(0, 3, pixels.shape), truth


def granules(random):
    """Draw large cells, with faint granules that are a class of their own."""
    truth = np.zeros((192, 192), np.uint8)
    cv2.circle(truth, (96, 96), 85, 1, -1)
    for centre in random.integers(45, 147, (8, 2)).tolist():
        cv2.circle(truth, centre, 3, 2, -1)
    return np.array([30, 120, 150])[truth] + random.normal(0, 8, truth.shape), truth


def test_the_leaves_of_a_plant_agree_on_its_kind(tmp_path):
    training, path, truth = taught(tmp_path, plants)
    alone = training.fits[-1]._replace(classifier=replace(training.model.classifier, reach=0))
    found, unswayed = outlined(training, path), outlined(replace(training, fits=(alone,)), path)
    right, right_alone = (np.mean(labels[truth > 0] == truth[truth > 0]) for labels in (found, unswayed))
    assert right > 0.97 and right_alone < 0.93
    assert iou(found, truth) > 0.95

    save_model(tmp_path / "plants.tvmodel", SavedModel.of(training, HeatmapSettings(), {}))
    assert load_model(tmp_path / "plants.tvmodel").model.classifier.reach == training.model.classifier.reach


def test_specks_of_one_class_inside_another_are_not_outvoted(tmp_path):
    training, path, truth = taught(tmp_path, granules)
    assert training.model.classifier.reach == 0
    assert iou(outlined(training, path) == 2, truth == 2) > 0.7


@pytest.mark.parametrize("reach", [8, 32])
def test_the_vote_on_tiles_is_that_of_a_plain_blur_and_spares_the_background(reach, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_SIDE", 64)
    noise = np.random.default_rng(reach).normal(0, 4, (3, 150, 203))
    scores = ndimage.gaussian_filter(noise, (0, 4, 4)).astype(np.float16)
    before = probabilities(scores)
    support = ndimage.gaussian_filter(before[1:] * (1 - before[0]), (0, reach, reach), mode="constant")
    expected = before[1:] * support**4
    expected *= (1 - before[0]) / expected.sum(axis=0)

    hold_vote(scores, reach, tiles.tiles_of(150, 203), QUIET)
    after = probabilities(scores)
    assert after[0] == pytest.approx(before[0], abs=0.005)
    assert np.abs(after[1:] - expected).mean() < 0.2 * np.abs(before[1:] - expected).mean()
