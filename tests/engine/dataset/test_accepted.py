"""Accepted results: their run lengths, and what the brush and the eraser do to them."""

import numpy as np
import pytest
from scipy import ndimage

from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.coverage import draw_stroke
from tileviz.engine.dataset.model import Paint
from tileviz.engine.dataset.retouching import retouched

CLASSES = ("cell", "crack")


def blobs(random, shape=(60, 80)):
    numbers, count = ndimage.label(ndimage.gaussian_filter(random.normal(size=shape), 2) > 0.05)
    return numbers, random.choice(CLASSES, count).tolist()


def test_many_objects_come_back_exactly_from_few_bytes():
    numbers, names = blobs(np.random.default_rng(0), (400, 500))
    accepted = Accepted.of(numbers, names)
    assert len(names) > 255 and np.array_equal(accepted.numbers(), numbers)
    assert np.array_equal(accepted.band(range(17, 40)), numbers[17:40])
    assert len(accepted.runs) < numbers.size / 5


def test_a_removed_class_becomes_background():
    accepted = Accepted.of(np.array([[1, 2, 3, 0]]), ["cell", "crack", "cell"])
    assert accepted.renamed("crack", None).numbers().tolist() == [[1, 0, 2, 0]]
    assert accepted.renamed("cell", "crack").names == ("crack",) * 3


@pytest.mark.parametrize("seed", range(20))
def test_a_stroke_changes_the_pixels_under_it_and_no_others(seed):
    random = np.random.default_rng(seed)
    accepted = Accepted.of(*blobs(random))
    expected = accepted.labels(CLASSES)
    for label in random.integers(0, 3, 5).tolist():
        points = tuple(map(tuple, random.uniform(0, (80, 60), (2, 2))))
        stroke = Paint((None, *CLASSES)[label], points, random.choice([0.5, 1.5, 4.5]))
        accepted = retouched(accepted, stroke, 80)
        draw_stroke(expected, stroke, 1, label)
        assert np.array_equal(accepted.labels(CLASSES), expected)
        numbers = accepted.numbers()
        for number in range(1, len(accepted.names) + 1):
            assert ndimage.label(numbers == number, np.ones((3, 3)))[1] == 1


def test_a_cut_makes_two_objects_and_a_stroke_of_their_class_joins_them():
    numbers = np.zeros((20, 40), int)
    numbers[5:15, 2:20], numbers[5:15, 20:38] = 1, 2
    accepted = Accepted.of(numbers, ["cell", "cell"])
    cut = retouched(accepted, Paint(None, ((10, 0), (10, 19)), 1.5), 40)
    assert len(cut.names) == 3
    assert len(retouched(cut, Paint("cell", ((15, 10), (25, 10)), 1.5), 40).names) == 2
    assert retouched(accepted, Paint(None, ((0, 0), (39, 0)), 1.5), 40) == accepted
