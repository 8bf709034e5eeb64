"""The measures of drawn shapes are those that geometry gives, and typed lengths are read as meant."""

import math

import cv2
import numpy as np
import pytest
from skimage.measure import regionprops

from tileviz.engine.errors import UserError
from tileviz.engine.measuring.morphometry import geometry
from tileviz.engine.measuring.objects import find_objects
from tileviz.engine.measuring.units import bar_length, length_text, parse_length

Y, X = np.mgrid[:240, :240] + 0.5 - 120
RADIUS = np.hypot(X, Y)


def measured(mask):
    [cutout] = find_objects(mask.astype(np.uint8))
    return geometry(cutout)


def bar(length, width, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return (abs(X * cos + Y * sin) < length / 2) & (abs(Y * cos - X * sin) < width / 2)


def test_a_rectangle_is_measured_exactly():
    mask = np.zeros((50, 70), bool)
    mask[5:25, 10:50] = True
    assert measured(mask) == pytest.approx((800, 30, 15, 120, 40, 20, False))


@pytest.mark.parametrize("radius", [8, 20, 100])
def test_a_disc(radius):
    disc = measured(radius > RADIUS)
    assert (disc.area, disc.x, disc.y) == pytest.approx((np.pi * radius**2, 120, 120), rel=0.04)
    assert disc.perimeter == pytest.approx(2 * np.pi * radius, abs=3)
    assert (disc.length, disc.width) == pytest.approx((2 * radius, 2 * radius), abs=1)
    assert not disc.thin


@pytest.mark.parametrize("degrees", [0, 10, 22.5, 45, 60, 90])
@pytest.mark.parametrize(("length", "width"), [(90, 40), (200, 4), (200, 12)])
def test_a_bar_has_the_same_size_at_any_angle(length, width, degrees):
    turned = measured(bar(length, width, degrees))
    assert turned.thin == (length == 200)
    assert turned.length == pytest.approx(length, rel=0.025)
    assert turned.width == pytest.approx(width, abs=1)
    assert turned.perimeter == pytest.approx(2 * (length + width), rel=0.03)


@pytest.mark.parametrize("end", [(110, 10), (110, 110), (110, 51)])
def test_a_line_of_one_pixel_counts_its_diagonal_steps(end):
    line = cv2.line(np.zeros((120, 120), np.uint8), (10, 10), end, 1)
    assert measured(line).length == pytest.approx(math.dist((10, 10), end) + 1, abs=0.5)


@pytest.mark.parametrize(
    ("mask", "length"),
    [
        ((abs(RADIUS - 80) < 2.5) & (Y > 0), 80 * np.pi),
        (abs(RADIUS - 80) < 2.5, 160 * np.pi),
        (bar(200, 5, 15) | bar(120, 5, 105), 320),
    ],
    ids=["arc", "ring", "cross"],
)
def test_a_thin_things_length_follows_its_skeleton(mask, length):
    thin = measured(mask)
    assert thin.thin
    assert thin.length == pytest.approx(length, rel=0.02)
    assert thin.width == pytest.approx(5, rel=0.05)


def test_a_ragged_edge_adds_little_to_a_length():
    ragged = bar(200, 6, 20) | (bar(200, 9, 20) & (np.random.default_rng(0).random(X.shape) < 0.3))
    cutouts = find_objects(ragged.astype(np.uint8))
    assert max(geometry(cutout).length for cutout in cutouts) == pytest.approx(200, rel=0.1)


def test_a_hole_adds_to_the_perimeter():
    assert measured(abs(RADIUS - 60) < 20).perimeter == pytest.approx(2 * np.pi * (40 + 80), rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_areas_and_centres_are_scikit_images(seed):
    objects = find_objects(
        np.random.default_rng(seed).choice(3, (30, 40), p=[0.5, 0.3, 0.2]).astype(np.uint8)
    )
    for cutout, theirs in zip(objects, regionprops(objects.numbers), strict=True):
        ours = geometry(cutout)
        assert (ours.area, ours.y - 0.5, ours.x - 0.5) == pytest.approx((theirs.area, *theirs.centroid))
        assert ours.length >= ours.width > 0
        assert ours.perimeter >= 4


@pytest.mark.parametrize(
    "text",
    ["0.5um", "0.5 µm", "0.5 μm", "500 nm", "0,5um", " .5 UM ", "5e-4mm", "0,500 microns", "0.5 um/px"],
)
def test_a_length_as_people_type_it(text):
    assert parse_length(text) == 0.5


@pytest.mark.parametrize(
    "text", ["", "0.5", "um", "-1um", "0um", "nan um", "1e999um", "2 px", "300 dpi", "1,000 nm", "1.2.3mm"]
)
def test_nonsense_is_no_length(text):
    with pytest.raises(UserError):
        parse_length(text)


@pytest.mark.parametrize(("width", "text"), [(128, "20 µm"), (1, "0.2 µm"), (0.3, "50 nm"), (4e5, "10 cm")])
def test_a_scale_bar_has_a_round_length(width, text):
    assert length_text(bar_length(width)) == text
    assert parse_length(text) == pytest.approx(bar_length(width))
