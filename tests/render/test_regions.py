"""The colours and letters of a tiling's regions."""

from itertools import combinations

import cv2
import numpy as np
import pytest
import shapely

from tileviz.engine.tiling.families import parse_mask
from tileviz.render.regions import REGION_COLOURS, region_letter, styled_regions


def test_any_two_colours_are_far_apart():
    rgb = np.array([[list(bytes.fromhex(code[1:])) for code in REGION_COLOURS]], np.float32) / 255
    [lab] = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    assert min(np.linalg.norm(first - second) for first, second in combinations(lab, 2)) > 35


def test_letters_run_on_as_in_a_spreadsheet():
    assert [region_letter(number) for number in (0, 25, 26, 27, 255)] == ["A", "Z", "AA", "AB", "IV"]


@pytest.mark.parametrize("name", ["rectangle:6x6", "hexagon:3", "ellipse:4"])
def test_touching_regions_differ_and_each_letter_is_within_its_region(name):
    mask = parse_mask(name)
    random = np.random.default_rng(0)
    for labels in (2, 3, 9):
        regions = styled_regions(mask, mask.pieces(random.integers(labels, size=len(mask)).tolist()))
        for first, second in combinations(regions, 2):
            if first.colour == second.colour:
                assert first.shape.buffer(1e-6).intersection(second.shape).area < 1e-9
        for region in regions:
            assert region.shape.contains(shapely.Point(region.centre).buffer(0.99 * region.room))
