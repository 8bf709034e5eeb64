import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tileviz
from tests.oracles import grid_pairs, textbook_optimum
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.exact import solve_exact
from tileviz.engine.decomposition.program import Program
from tileviz.engine.errors import Cancelled
from tileviz.engine.progress import Progress

shapes = st.tuples(st.integers(1, 4), st.integers(1, 5), st.integers(1, 5))
gammas, coverages = st.sampled_from([0, 0.05, 0.2, 3]), st.sampled_from([0, 0.3, 0.77, 1])


def check_feasible(weights, coverage):
    assert weights.min() >= 0
    assert weights.sum(axis=0).max() <= 1 + 1e-9
    assert weights.sum(axis=0).mean() >= coverage - 1e-9


@given(st.integers(0, 999), shapes, gammas, coverages)
def test_exact_optimum_equals_linprog(seed, shape, gamma, coverage):
    scores = np.random.default_rng(seed).normal(-0.4, 1, shape)
    cells = shape[1] * shape[2]
    expected = textbook_optimum(
        scores.reshape(-1, cells), grid_pairs(*shape[1:]), [1 / cells] * cells, gamma, coverage
    )
    result = tileviz.decompose(scores, gamma=gamma, coverage=coverage)
    assert result.objective == pytest.approx(expected, abs=1e-6)
    assert result.weights.shape == shape
    check_feasible(result.weights, coverage)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_scale_of_scores_does_not_matter(scale):
    scores = np.random.default_rng(0).normal(size=(2, 6, 6))
    assert tileviz.decompose(scores * scale, 0.1 * scale).objective / scale == pytest.approx(
        tileviz.decompose(scores, 0.1).objective
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"scores": np.ones((3, 3))},
        {"scores": np.ones((0, 3, 3))},
        {"scores": np.full((1, 2, 2), np.nan)},
        {"gamma": -1},
        {"coverage": 50},
        {"solver": "other"},
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(ValueError):
        tileviz.decompose(**{"scores": np.ones((1, 2, 2))} | arguments)


def test_an_interrupted_solve_gives_no_answer():
    progress = Progress()
    timer = threading.Timer(0.3, progress.cancel)
    timer.start()
    with pytest.raises(Cancelled):
        solve_exact(
            Program(np.random.default_rng(0).normal(size=(20, 64 * 64)), grid(64, 64), 0.4, 0.9), progress
        )
    timer.join()


def test_the_python_interface_loads_no_qt():
    code = (
        "import sys, tileviz; tileviz.decompose([[[1.0]]]); "
        "sys.exit(any('Qt' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
