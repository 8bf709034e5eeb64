import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.oracles import algorithm_1
from tileviz.engine.errors import UserError
from tileviz.engine.tiling.counting import count_tilings
from tileviz.engine.tiling.drawing import BOXED, Shape, drawn_name, region_shapes
from tileviz.engine.tiling.families import mask_shapes, parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Disconnected, parse_tiling

# Round numbers make shapes touch, overlap and run along each other and the frame.
numbers = st.one_of(st.sampled_from([0, 0.25, 0.5, 0.500001, 0.503, 1]), st.floats(-0.2, 1.2))
points = st.lists(st.tuples(numbers, numbers), min_size=2, max_size=2)
shapes = st.builds(Shape.of, st.sampled_from([*BOXED, "cut", "spoke"]), points).filter(
    lambda s: len(set(s.points)) == 2
)


@settings(max_examples=250)
@given(st.lists(shapes, max_size=7))
def test_any_drawing_covers_the_frame_once_and_lists_as_brute_force_does(drawing):
    mask = parse_mask(drawn_name(drawing))
    assert all(isinstance(tile, shapely.Polygon) and tile.is_valid for tile in mask.tiles)
    assert mask.areas.sum() == pytest.approx(1, abs=1e-9)
    assert shapely.union_all(mask.tiles).area == pytest.approx(1, abs=1e-9)
    assert mask.areas.min() >= 0.0015
    assert set(mask.pieces([0] * len(mask))) == {0}
    if len(mask) <= 7:
        assert list(map(tuple, list_tilings(mask).memberships())) == list(algorithm_1(mask.neighbours))


@pytest.mark.parametrize(
    "name",
    ["rectangle:3x4", "diamond:3x3", "diamond:4x2", "hexagon:1.5", "hexagon:2", "ellipse:4", "ellipse:14"],
)
def test_a_family_as_a_drawing_has_the_same_tiles(name):
    family, drawn = parse_mask(name), parse_mask(drawn_name(mask_shapes(name)))
    assert sorted(drawn.areas) == pytest.approx(sorted(family.areas), abs=1e-4)
    assert count_tilings(drawn) == count_tilings(family)


@pytest.mark.parametrize("name", ["rectangle:3x3", "hexagon:1.5", "ellipse:3", "diamond:2x2"])
def test_any_tiling_can_become_the_mask(name):
    mask = parse_mask(name)
    everything = list_tilings(mask).memberships()
    for kappa in everything[:: len(everything) // 15].tolist():
        drawn = parse_mask(drawn_name(region_shapes(mask, kappa)))
        assert sorted(drawn.areas) == pytest.approx(sorted(np.bincount(kappa, mask.areas)), abs=1e-4)


def test_a_sliver_is_absorbed():
    assert len(parse_mask(drawn_name([Shape.of("cut", [(x, 0), (x, 1)]) for x in (0.5, 0.503)]))) == 2


@pytest.mark.parametrize("text", ["0 0 1", "<0,0,1>", "0_0_1", " κ = (5, 5, 2)\n", "001"])
def test_kappa_as_people_write_it(text):
    assert parse_tiling("rectangle:3x1", text).membership == (0, 0, 1)


def test_a_bad_kappa_is_refused():
    with pytest.raises(UserError, match="3 whole numbers"):
        parse_tiling("rectangle:3x1", "0 1")
    with pytest.raises(Disconnected) as refusal:
        parse_tiling("rectangle:3x1", "0 1 0")
    assert refusal.value.tiles == [0, 2]
