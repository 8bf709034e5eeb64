"""The steps from a picture to its outlines, and the picture to paint next, on shapes of known place."""

from dataclasses import replace

import numpy as np
import pytest

from tests.networks import write_onnx
from tests.pictures import save
from tileviz.engine.analysis.heatmaps.active_learning import next_to_paint
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Box, Paint, Sample
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

SIDE = 120
RED, GREEN = np.array([220, 40, 40]), np.array([40, 160, 60])
YS, XS = np.mgrid[:SIDE, :SIDE]


def picture(path, inside, colour=RED):
    noise = np.random.default_rng(0).normal(0, 4, (SIDE, SIDE, 3))
    save(path, (np.where(inside[..., None], colour, GREEN) + noise).astype(np.uint8))
    return Sample(path.name, path, SIDE, SIDE)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    root = tmp_path_factory.mktemp("squares")
    samples = []
    for start in range(0, 60, 10):
        inside = (np.minimum(XS, YS) >= start) & (np.maximum(XS, YS) < start + 50)
        box = Box("red", (start, start, start + 50, start + 50))
        samples.append(replace(picture(root / f"{start}.png", inside), boxes=(box,)))
    features = FeatureSettings("dinov2", words=8, model=write_onnx(root / "colours.onnx"))
    encoded = encode_samples(samples, obtain_vocabulary(samples, features))
    return learn_classes(encoded, samples, "boxes", Recipe()).model


def test_an_outline_follows_the_pictures_own_edges(model, tmp_path):
    """The star's points are so thin that smoothing cuts them off, unless their edges are cheap."""
    star = np.hypot(XS - 60, YS - 60) < 36 + 14 * np.cos(7 * np.arctan2(YS - 60, XS - 60))
    heatmap = HeatmapPlan(model, HeatmapSettings(gamma=0.15)).heatmap(picture(tmp_path / "star.png", star))
    found = heatmap.segmentation.label_image() == 1
    assert (found & star).sum() / (found | star).sum() > 0.96


def test_the_picture_to_paint_next_is_the_least_sure_of_those_that_may_be_painted(model, tmp_path):
    def faded(name, redness):
        return picture(tmp_path / f"{name}.png", XS >= 0, redness * RED + (1 - redness) * GREEN)

    green, between, red = faded("a", 0), faded("b", 0.45), faded("c", 1)
    assert next_to_paint(model, [green, between, red]) == between
    painted = replace(between, paint=(Paint("red", ((5, 5), (9, 9)), 2),))
    assert next_to_paint(model, [green, painted]) == green
    assert next_to_paint(model, [green, replace(between, split="test")]) == green
