import numpy as np
import pytest

from tileviz.engine.axes import leading_axes


@pytest.mark.parametrize("scale", [1, 1e-12, 1e12])
@pytest.mark.parametrize("places", [20, 600])
def test_the_leading_axes_hold_nearly_as_much_as_the_exact_ones(places, scale):
    random = np.random.default_rng(0)
    rows = (random.normal(size=(places, 300)) * random.permutation(0.97 ** np.arange(300))).astype("f4")
    axes = leading_axes(rows * scale, 20)
    exact = np.linalg.svd(rows, compute_uv=False)[:20]
    assert np.abs(axes.T @ axes - np.eye(20)).max() < 1e-5
    assert np.square(rows @ axes).sum() > 0.98 * np.square(exact).sum()
