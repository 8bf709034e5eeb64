"""Round things that touch are told apart, and nothing else is."""

import cv2
import numpy as np
import pytest

from tileviz.engine.measuring.objects import find_objects, without_specks


def discs(centres, radius, shape=(120, 160)):
    image = np.zeros(shape, np.uint8)
    for x, y in centres:
        cv2.circle(image, (round(x), round(y)), radius, 1, -1)
    return image


@pytest.mark.parametrize("radius", [5, 14, 150])
def test_two_discs_that_overlap_are_two_halves(radius):
    image = discs([(1.5 * radius, 2 * radius), (3.1 * radius, 2 * radius)], radius, (4 * radius, 5 * radius))
    objects = find_objects(image)
    assert ((objects.numbers > 0) == image).all()
    assert [cutout.mask.sum() for cutout in objects] == pytest.approx([image.sum() / 2] * 2, rel=0.1)
    assert len(find_objects(image, "off")) == 1
    assert len(find_objects(image, least_size=0.7 * image.sum())) == 1


def test_a_sheet_of_discs_is_split_at_its_gaps():
    assert (
        len(find_objects(discs([(20 + 21 * x, 20 + 21 * y) for x in range(6) for y in range(4)], 11))) == 24
    )


def test_a_flaw_within_an_object_does_not_split_it():
    image = cv2.ellipse(np.zeros((120, 160), np.uint8), (80, 60), (50, 30), 20, 0, 360, 1, -1)
    assert len(find_objects(image - discs([(80, 60)], 7))) == 1


def test_a_crack_that_swells_and_branches_is_split_only_on_request():
    image = np.zeros((120, 300), np.uint8)
    for x in range(10, 290):
        cv2.circle(image, (x, round(60 + 25 * np.sin(x / 30))), round(4 + 2 * np.sin(x / 7)), 1, -1)
    cv2.line(image, (47, 85), (90, 115), 1, 3)
    assert len(find_objects(image)) == 1
    assert len(find_objects(image, "on")) > 3


@pytest.mark.parametrize("width", [3, 5, 7, 9, 12, 16, 24])
def test_lines_are_not_split_however_their_evidence_wavers(width):
    random = np.random.default_rng(width)
    image = np.zeros((600, 300), np.uint8)
    for top in range(20, 500, 100):
        cv2.line(image, (20, top), (280, top + int(random.integers(70))), 1, width)
    scores = cv2.resize(random.uniform(0.3, 2, (600 // width, 300 // width)), (300, 600))
    assert len(find_objects(image)) == len(find_objects(image, scores={1: scores})) == 5


def test_a_head_stays_on_its_body():
    duck = cv2.ellipse(discs([(40, 36)], 12), (85, 70), (55, 28), 15, 0, 360, 1, -1)
    assert len(find_objects(duck, "off")) == len(find_objects(duck)) == 1


def test_evidence_parts_what_has_no_neck():
    image = discs([(x, 20) for x in (20, 60, 100, 140)], 14) | discs([(70, 80), (90, 80)], 15)
    image[65:96, 70:90] = 1
    scores = np.where(abs(np.arange(160) - 80) < 3, 0.1, 2) * np.ones((120, 1))
    assert len(find_objects(image, "on")) == 5
    assert len(find_objects(image, "on", scores={1: scores})) == 6


def test_specks_go_unless_they_hold_paint():
    image = np.zeros((20, 20), np.uint8)
    image[1:4, 1:4] = image[10, 10] = 1
    image[1:3, 4:9] = 2
    painted = np.zeros(image.shape, bool)
    assert np.bincount(without_specks(image, 10, None).ravel()).tolist() == [390, 0, 10]
    painted[10, 10] = True
    assert np.bincount(without_specks(image, 10, painted).ravel()).tolist() == [389, 1, 10]
