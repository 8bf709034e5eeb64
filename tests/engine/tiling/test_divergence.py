import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from tileviz.engine.tiling.divergence import add_divergences


@pytest.mark.parametrize("spread", [0.01, 1, 8])
@pytest.mark.parametrize("bins", [1, 7, 1024])
def test_divergences_equal_scipys_for_close_and_for_far_distributions(bins, spread):
    values = np.random.default_rng(bins).lognormal(0, spread, (2, 50, bins))
    first, second = values / values.sum(axis=2, keepdims=True)
    totals = np.ones(50)
    add_divergences(first.astype(np.float32), second.astype(np.float32), totals)
    assert totals - 1 == pytest.approx(jensenshannon(first, second, axis=1) ** 2, rel=1e-5, abs=1e-7)
