"""What is drawn agrees with its key and its figures, and nothing is hidden or blank."""

import numpy as np
import pytest
import shapely
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage, QPainter

from tileviz.engine.io.demo import layouts
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.blocks import legend_block
from tileviz.render.diagrams.scoring import words_at_both_ends
from tileviz.render.diagrams.why import whole_percents
from tileviz.render.diagrams.words import LANE
from tileviz.render.heat import heat_colours
from tileviz.render.heatmap import heatmap_legend
from tileviz.render.picture import to_pixels
from tileviz.render.timeline import ShareStrip, paint_shares


def painted(width, height, paint):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(0xFFFFFF)
    with QPainter(image) as painter:
        paint(painter, QRectF(image.rect()))
    return to_pixels(image)


def test_both_distributions_get_bars_even_if_the_class_lacks_many_words():
    own = np.r_[np.full(100, 0.01), np.full(900, 1e-9)]
    rest = np.full(1000, 0.001)
    words = words_at_both_ends(own, rest)
    assert (own[words] > rest[words]).tolist() == [True] * 16 + [False] * 16
    assert sorted(words_at_both_ends(own[95:105], rest[95:105])) == list(range(10))


def test_the_regions_parts_add_up():
    assert whole_percents(np.array([0.315, 0.438, 0.247])) == [31, 44, 25]
    assert sum(whole_percents(np.full(7, 1 / 7))) == 100


def test_the_dashed_lane_is_where_the_sample_has_it():
    x, y = np.random.default_rng(0).random((2, 2000))
    assert np.array_equal(shapely.contains_xy(LANE, x, y), layouts._off_course(1.5 * x, y) < 0.25)


def test_the_key_to_a_whole_weight_has_the_colour_that_it_is_drawn_in():
    (_, whole), _ = heatmap_legend(HeatmapStyle(0.6, "weights"), (), {}).keys
    assert painted(16, 16, whole)[8, 8].tolist() == heat_colours(np.ones(1))[0, :3].tolist()


def test_a_legend_that_is_too_wide_for_a_figure_keeps_its_keys():
    keys_painted = []
    legend = heatmap_legend(HeatmapStyle(0.6, "heatmap"), (), {})
    legend = legend._replace(keys=[(name, lambda *_: keys_painted.append(1)) for name, _ in legend.keys])
    painted(300, 100, lambda painter, rect: legend_block(legend, 300).paint(painter))
    assert len(keys_painted) == 2


@pytest.mark.parametrize("height", [22, 32])
def test_the_timeline_s_note_covers_none_of_the_shares(height):
    strip = ShareStrip({"boat": "#ff0000"}, {0: np.array([0.5]), 99: np.array([0.5])})
    pixels = painted(400, height, lambda painter, rect: paint_shares(painter, rect, range(100), strip))
    is_share = (pixels[:, :-2] == (255, 0, 0)).all(axis=2)
    rows = is_share.any(axis=1)
    assert rows.sum() >= height / 2 and is_share[rows].all()
