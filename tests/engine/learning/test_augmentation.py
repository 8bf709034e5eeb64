"""What the pixel classifier learns beyond its examples: other sizes of what was painted."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.engine.learning.test_fine_evidence import iou, learn, outlined
from tests.pictures import save
from tileviz.engine.dataset.model import Paint
from tileviz.engine.features.filters import filters_of, read_responses
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.augmentation import magnified


def vectors_at(path, rows, columns):
    responses = read_responses(open_dataset(path).samples[0], 0, ())
    return responses.of(responses.tiles[0]).at(rows, columns)


@pytest.mark.parametrize("octave", [1, -1])
def test_a_magnified_vector_is_close_to_that_of_the_resized_picture(tmp_path, octave):
    random = np.random.default_rng(0)
    clouds = sum(s * cv2.GaussianBlur(random.normal(0, 1, (256, 256)), (0, 0), s) for s in (2, 4, 8, 16))
    small = (128 + 50 * clouds).clip(0, 255).astype(np.uint8)
    large = cv2.resize(small, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    places = random.integers(48, 208, (2, 2000))
    both = (
        vectors_at(save(tmp_path / "small.png", small), *places),
        vectors_at(save(tmp_path / "large.png", large), *2 * places),
    )
    given, true = both[::octave]
    has_a_source = [each.plane == 0 and 0 < each.scale < 3 for each in filters_of(0)]

    def error(vectors):
        return np.median((np.abs(vectors - true).mean(axis=0) / (true.std(axis=0) + 1e-9))[has_a_source])

    assert error(magnified(given, 0, octave)) < 0.4 * error(given)
    assert np.array_equal(magnified(given, 0, 0), given)


def discs(path, radii, pitch):
    """Save rows of soft, bright discs with these radii in turn. Return the centres and the radius image."""
    centres = np.mgrid[pitch // 2 : 320 : pitch, pitch // 2 : 320 : pitch].reshape(2, -1).T.tolist()
    truth = np.zeros((320, 320), np.uint8)
    for number, centre in enumerate(centres):
        cv2.circle(truth, centre, radii[number % len(radii)], radii[number % len(radii)], -1)
    glow = cv2.GaussianBlur(120.0 * (truth > 0), (0, 0), min(radii) / 5)
    save(path, (np.random.default_rng(0).normal(30, 4, truth.shape) + glow).astype(np.uint8))
    return centres, truth


def ring(centre, radius):
    turns = np.linspace(0, 2 * np.pi, 24)
    return Paint(None, tuple(map(tuple, centre + radius * np.c_[np.cos(turns), np.sin(turns)])), 1.5)


def test_things_twice_the_size_of_the_painted_ones_are_found_whole(tmp_path):
    centres, _ = discs(tmp_path / "small.png", [8], 40)
    [sample] = open_dataset(tmp_path / "small.png").samples
    paint = [Paint("cell", (tuple(centre),), 7) for centre in centres[::9]]
    paint += [ring(centre, 10) for centre in centres[::9]]
    training = learn([replace(sample, paint=tuple(paint))], "fine")
    _, truth = discs(tmp_path / "large.png", [18], 80)
    assert iou(outlined(training, tmp_path / "large.png"), truth) > 0.75


def test_classes_that_differ_only_in_size_are_told_apart(tmp_path):
    centres, truth = discs(tmp_path / "both.png", [6, 12], 64)
    [sample] = open_dataset(tmp_path / "both.png").samples
    paint = []
    for centre, radius in zip(centres[:6], [6, 12] * 3, strict=True):
        paint += [Paint(f"radius {radius:02}", (tuple(centre),), radius - 1), ring(centre, radius + 2)]
    found = outlined(learn([replace(sample, paint=tuple(paint))], "fine"), tmp_path / "both.png")
    assert iou(found == 1, truth == 6) > 0.75 and iou(found == 2, truth == 12) > 0.75
