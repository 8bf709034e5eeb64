"""A Background stroke grows up to the edges beside it, and no further."""

import numpy as np
import pytest
from scipy import ndimage

from tileviz.engine.learning.region_growing import REACH, grown

ROWS, COLUMNS = np.indices((120, 200))
DISC = np.hypot(ROWS - 60, COLUMNS - 70) < 20
SEEDS = (abs(COLUMNS - 30) < 2) & (abs(ROWS - 60) < 40)
DAB = np.hypot(ROWS - 60, COLUMNS - 70) < 4


def picture(contrast, channels):
    """The ground brightens downwards, and the disc stands out in the last channel alone."""
    values = np.random.default_rng(0).normal(0.2 + ROWS[..., None] / 400, 0.01, (120, 200, channels))
    values[..., -1] += contrast * DISC
    return values.astype(np.float32)


@pytest.mark.parametrize("channels", [1, 3, 5])
def test_it_fills_uneven_ground_within_reach_and_stops_at_a_thing(channels):
    region = grown(picture(0.2, channels), SEEDS, DAB)
    distances = ndimage.distance_transform_edt(~SEEDS)
    clear = (distances < REACH - 2) & (abs(ROWS - 60) < 40) & ~ndimage.binary_dilation(DISC, iterations=3)
    assert region[clear].mean() > 0.99
    assert not region[DISC | (distances > REACH + 2)].any()


def test_it_stays_where_nothing_shows_that_colour_tells_the_things_apart():
    assert np.array_equal(grown(picture(0, 3), SEEDS, DAB), SEEDS)
    assert np.array_equal(grown(picture(0.2, 3), SEEDS, np.zeros_like(DAB)), SEEDS)
