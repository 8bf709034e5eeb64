"""Objects that touch are drawn apart, a selected one stands out, and a scale bar is as long as it says."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QImage, QPainter

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.segmentation import Segmentation
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.settings import HeatmapSettings
from tileviz.render.heatmap_axes import draw_heatmap
from tileviz.render.objects import selection_overlay
from tileviz.render.outlines import OutlineLayer, PixelOutlineLayer
from tileviz.render.scale_bar import paint_scale_bar

COLOURS = {"cell": "#ff0000"}


def two_squares(pixel_size=None):
    numbers = np.zeros((100, 100), np.uint8)
    numbers[30:60, 20:50], numbers[30:60, 50:80] = 1, 2
    segmentation = Segmentation(("cell",), numbers.clip(0, 1), (100, 100), given=numbers)
    sample = Sample("p.png", Path("p.png"), 100, 100, pixel_size=pixel_size)
    return SegmentedPicture(sample, 0, HeatmapSettings(), segmentation)


def reds(overlay):
    image = QImage(400, 400, QImage.Format.Format_RGBA8888)
    image.fill(QColor("black"))
    with QPainter(image) as painter:
        overlay(painter, QRectF(0, 0, 400, 400))
    return np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8).reshape(400, 400, 4)[
        ..., 0
    ]


@pytest.mark.parametrize("kind", [OutlineLayer, PixelOutlineLayer])
def test_a_line_parts_objects_that_touch(kind):
    layer = kind(two_squares(), COLOURS, ["cell"])
    across = reds(lambda painter, rect: layer.paint(1, painter, rect))[180]
    assert across[198:202].max() == 255
    assert across[100:190].max() < 100


def test_only_the_selected_object_is_marked():
    across = reds(selection_overlay(two_squares(), 2))[180]
    assert np.flatnonzero(across)[[0, -1]] == pytest.approx((200, 320), abs=3)


def test_a_scale_bar_is_as_long_as_it_says():
    image = reds(lambda painter, rect: paint_scale_bar(100, painter, rect))
    assert (image == 255).sum(axis=1).max() == 400 * 20 / 100


@pytest.mark.parametrize(("pixel_size", "bars"), [(None, []), (0.5, ["10 µm"])])
def test_a_plot_has_a_scale_bar_if_the_pixel_size_is_known(pixel_size, bars):
    ax = Figure().subplots()
    draw_heatmap(
        two_squares(pixel_size), COLOURS, HeatmapStyle(0.6, "outlines"), np.zeros((100, 100, 3), np.uint8), ax
    )
    assert [artist.txt_label.get_text() for artist in ax.artists] == bars
