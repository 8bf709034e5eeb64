from typing import NamedTuple

import numpy as np
import pytest
import shapely

from tests.oracles import algorithm_1
from tileviz.engine.errors import UserError
from tileviz.engine.tiling.counting import count_tilings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import TooMany, list_tilings


class Published(NamedTuple):
    tiles: int
    regions: int
    tilings: int
    equal_tilings: int


#: Table 1 of the paper, but 17,236 where it misprints 17326.
COUNTS = {
    "rectangle:2x2": Published(4, 13, 12, 4),
    "rectangle:3x3": Published(9, 218, 1_434, 12),
    "rectangle:4x4": Published(16, 11_506, 1_691_690, 225),
    "diamond:1x1": Published(4, 13, 12, 4),
    "diamond:2x2": Published(5, 20, 16, 2),
    "diamond:3x3": Published(12, 1_024, 17_236, 23),
    "diamond:5x4": Published(18, 24_915, 4_205_424, 70),
    "hexagon:1": Published(5, 21, 20, 2),
    "hexagon:1.5": Published(8, 130, 466, 7),
    "hexagon:2": Published(13, 2_103, 59_768, 2),
    "ellipse:4": Published(8, 83, 344, 5),
    "ellipse:8": Published(12, 169, 5_504, 10),
}


@pytest.mark.parametrize("name", COUNTS)
def test_published_counts_by_listing_and_by_counting(name):
    mask = parse_mask(name)
    listing = list_tilings(mask)
    published = COUNTS[name]
    assert len(mask) == published.tiles
    assert len(listing.regions) == published.regions
    assert len(listing) == count_tilings(mask).value == published.tilings
    assert sum(map(len, listing.equal.values())) == published.equal_tilings
    assert count_tilings(mask, equal=True).value == published.equal_tilings
    assert len(list_tilings(mask, equal=True)) == published.equal_tilings


SMALL_MASKS = [name for name, published in COUNTS.items() if published.tiles <= 9]


@pytest.mark.parametrize("name", [*SMALL_MASKS, "rectangle:1x1", "rectangle:2x4", "diamond:3x2"])
def test_listing_is_algorithm_1_tiling_for_tiling(name):
    mask = parse_mask(name)
    expected = list(algorithm_1(mask.neighbours))
    assert list(map(tuple, list_tilings(mask).memberships())) == expected
    equal = [kappa for kappa in expected if len(set(np.bincount(kappa))) == 1]
    assert list(map(tuple, list_tilings(mask, equal=True).memberships())) == equal


@pytest.mark.parametrize("name", [*COUNTS, "hexagon:4.5", "diamond:8x3", "ellipse:14", "rectangle:7x9"])
def test_tiles_cover_the_frame_once_and_the_raster_agrees(name):
    mask = parse_mask(name)
    assert mask.areas.sum() == pytest.approx(1)
    assert shapely.union_all(mask.tiles).area == pytest.approx(1)
    assert np.bincount(mask.raster.ravel()) / mask.raster.size == pytest.approx(mask.areas, abs=1e-3)


def test_tile_numbers():
    def at(name, *points):
        return [parse_mask(name).tile_at(x, y) for x, y in points]

    assert at("rectangle:3x2", (0.1, 0.1), (0.1, 0.9), (0.5, 0.1), (0.9, 0.9)) == [0, 1, 2, 5]
    assert at("diamond:1x1", (0.5, 0.1), (0.1, 0.5), (0.9, 0.5), (0.5, 0.9)) == [0, 1, 2, 3]
    assert at("ellipse:1", (0.5, 0.5), (0.01, 0.5), (0.5, 0.99), (0.99, 0.5), (0.5, 0.01)) == [0, 1, 2, 3, 4]
    assert parse_mask("ellipse:4").areas[:4] == pytest.approx(1 / 8)


def test_tiles_that_touch_at_a_point_are_not_adjacent():
    assert parse_mask("rectangle:2x2").neighbours[0] == {1, 2}


def test_a_count_out_of_budget_is_a_true_lower_bound():
    for budget in (20, 60, 100):
        count = count_tilings(parse_mask("rectangle:4x4"), budget=budget)
        assert not count.exact
        assert 30_000 < count.value < 1_691_690
        assert str(count).startswith("more than")


@pytest.mark.parametrize("name", ["rectangle:5x5", "rectangle:8x8", "hexagon:10"])
def test_too_many_to_list(name):
    with pytest.raises(TooMany, match="too many to list"):
        list_tilings(parse_mask(name))


def test_equal_tilings_of_a_mask_too_large_to_list():
    into_pentominoes = 4006  # OEIS A172477.
    trivial = 2
    assert len(list_tilings(parse_mask("rectangle:5x5"), equal=True)) == into_pentominoes + trivial


def test_touching_regions_never_share_a_colour():
    mask = parse_mask("hexagon:2")
    for kappa in list_tilings(mask).memberships()[::97].tolist():
        colours = mask.colouring(kappa, 6)
        assert all(kappa[i] == kappa[j] or colours[kappa[i]] != colours[kappa[j]] for i, j in mask.borders)


def test_usual_grids_within_a_mask():
    assert parse_mask("rectangle:2x4").as_grid(1, 2) == (0, 0, 1, 1, 0, 0, 1, 1)
    assert parse_mask("rectangle:4x4").as_grid(3, 3) is None


def test_names_as_people_type_them():
    assert parse_mask(" Rectangle: 3 X 2").name == "rectangle:3x2"
    assert parse_mask("hexagon:1,5").name == "hexagon:1.5"


@pytest.mark.parametrize(
    "name",
    [
        "",
        "square:2",
        "rectangle:4",
        "rectangle:0x2",
        "hexagon:1.2",
        "ellipse:15",
        "ellipse:nan",
        "rectangle:60x60",
    ],
)
def test_bad_names(name):
    with pytest.raises(UserError):
        parse_mask(name)
