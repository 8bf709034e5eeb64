import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from tileviz.engine.analysis.tilings.softness import USUAL_WIDTH, WIDTHS, best_width
from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.errors import UserError
from tileviz.engine.tiling.edges import pooling_weights, weights_at
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.pooling import TilePool, tile_histograms

MASKS = ["rectangle:3x2", "diamond:3x3", "hexagon:2", "ellipse:4"]


def codes_at(positions, words, weights=None):
    xy = (np.clip(positions, 0, 0.9999) * POSITIONS).astype(np.uint16)
    return Codes(xy, np.asarray(words, np.uint16), np.empty((1, 1, 1, 0)), weights)


@pytest.mark.parametrize("name", MASKS)
def test_soft_weights_are_each_shape_blurred_by_a_gaussian(name):
    mask = parse_mask(name)
    shapes = (
        (mask.raster == np.arange(len(mask))[:, None, None]).reshape(-1, 120, 7, 120, 7).mean(axis=(2, 4))
    )
    blurred = gaussian_filter(shapes, (0, 12, 12), mode="reflect", truncate=2.5)
    assert np.abs(pooling_weights(mask, range(len(mask)), 0.1, 120, 120) - blurred).max() < 1e-4


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize("softness", [0, 0.025, 0.5])
@pytest.mark.parametrize("size", [(1, 1), (7, 7), (13, 200)])
def test_weights_share_out_every_cell_and_keep_each_area(name, softness, size):
    mask = parse_mask(name)
    weights = pooling_weights(mask, range(len(mask)), softness, *size)
    assert weights.shape == (len(mask), *size) and weights.min() >= 0
    assert np.abs(weights.sum(axis=0) - 1).max() < 1e-4
    assert weights.mean(axis=(1, 2)) == pytest.approx(mask.areas, abs=2e-3)


def test_a_hard_edge_shares_the_cell_that_it_cuts():
    top, _ = pooling_weights(parse_mask("rectangle:2x2"), (0, 1, 0, 1), 0, 3, 2)
    assert top == pytest.approx(np.array([[1, 1], [0.5, 0.5], [0, 0]]), abs=1e-5)


@pytest.mark.parametrize("size", [(0, 7), (7, 10**6), (7.5, 7)])
def test_an_impossible_map_is_refused(size):
    with pytest.raises(UserError, match="rows and columns"):
        pooling_weights(parse_mask("rectangle:2x2"), range(4), 0.1, *size)


@pytest.mark.parametrize("softness", [0, 0.1])
def test_pictures_and_classes_are_pooled_by_the_same_weights(softness):
    random = np.random.default_rng(0)
    mask = parse_mask("hexagon:2")
    codes = codes_at(random.random((300, 2)), random.integers(0, 5, 300), random.random(300, np.float32))
    shares = weights_at(mask, range(len(mask)), softness, codes.xy / POSITIONS)
    expected = shares @ (np.eye(5)[codes.words] * codes.mass[:, None])
    pool = TilePool(mask, 1, 5, softness=softness)
    pool.add(codes.xy, codes.words, codes.mass, [0])
    assert tile_histograms(codes, mask, 5, softness) == pytest.approx(expected, abs=1e-4)
    assert pool.counts()[0].total == pytest.approx(expected, abs=1e-4)


def test_the_width_follows_how_exactly_the_classes_are_placed():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 2
    truth = labels[:, None] == np.arange(2)

    def width(heights, count=200):
        spots = [np.column_stack([random.random(30), heights(label)]) for label in labels[:count]]
        pictures = [codes_at(spot, random.integers(0, 8, 30)) for spot in spots]
        return best_width(pictures, 8, truth[:count], np.arange(count) // 2 % 10)

    def either_side_of_a_cut(label):
        return np.full(30, 0.49 + 0.02 * label)

    def wandering(label):
        return random.normal(0.42 + 0.16 * label, 0.25, 30)

    assert width(either_side_of_a_cut) == min(WIDTHS)
    assert width(wandering) == max(WIDTHS)
    assert width(either_side_of_a_cut, count=6) == USUAL_WIDTH
