import math

import numpy as np
import pytest

from tests.pictures import texture, write_objects
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.video import Follower
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    root = tmp_path_factory.mktemp("objects")
    write_objects(root)
    samples = open_dataset(root).samples
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=64)))
    return learn_classes(encoded, samples, "boxes", Recipe())


@pytest.mark.parametrize("rate", [10, 50])
def test_steadiness_forgets_by_the_clock_and_not_across_a_seek_back(training, rate):
    """A patch is on show for the first frame only. Half a second later, 1/e of it must be left."""
    empty = np.dstack([texture("rows", np.random.default_rng(0))] * 3)
    full = empty.copy()
    full[40:88, 40:88] = texture("slant", np.random.default_rng(0))[:48, :48, None]
    plan = HeatmapPlan(training.model, HeatmapSettings(classes=("slant",), steadiness=0.5))
    follower = Follower(plan, training.examples[0], Timing(np.arange(100), 1 / rate, np.arange(1)))
    before, after = follower.see(0, full), follower.see(0, empty)
    assert follower.solve(before).shares["slant"] > 0.08
    for frame in range(1, rate // 2 + 1):
        heatmap = follower.solve(after._replace(frame=frame))
    for kind in ("scores", "cell_scores"):
        first, last = getattr(before.evidence, kind), getattr(after.evidence, kind)
        assert getattr(heatmap.evidence, kind) == pytest.approx(last + (first - last) / math.e, abs=1e-4)
    assert (follower.solve(after).evidence.scores == after.evidence.scores).all()
