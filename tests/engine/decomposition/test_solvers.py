import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

import tileviz
from tests.oracles import grid_pairs, textbook_optimum
from tileviz.engine.decomposition.cells import grid, regions
from tileviz.engine.decomposition.exact import contenders, solve_exact
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import Program, WarmStart
from tileviz.engine.errors import Cancelled
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask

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


def solved_by_textbook(seed, shape, gamma, coverage, cells=None):
    """A random program, and its optimum by the textbook model."""
    random = np.random.default_rng(seed)
    pairs = (
        grid_pairs(*shape[1:])
        if cells is None
        else [(*edge, w) for edge, w in zip(cells.edges, cells.weights, strict=True)]
    )
    cells = cells or grid(*shape[1:])
    scores = random.normal(-0.4, 1, (shape[0], len(cells))) * cells.sizes
    optimum = textbook_optimum(scores, pairs, cells.areas, gamma, coverage)
    return Program(scores, cells, gamma, coverage), optimum


@given(st.integers(0, 999), shapes, gammas, coverages, st.sampled_from([None, "ellipse:3", "hexagon:1.5"]))
def test_both_solvers_reach_the_optimum_on_grids_and_masks(seed, shape, gamma, coverage, mask):
    cells = regions(parse_mask(mask), tuple(range(len(parse_mask(mask))))) if mask else None
    program, optimum = solved_by_textbook(seed, shape, gamma, coverage, cells)
    for solver, tolerance in (("exact", 1e-6), ("live", 0.005)):
        weights = solve(program, solver)
        assert program.objective(weights) == pytest.approx(
            optimum, rel=tolerance, abs=1e-4 * np.abs(program.scores).max()
        )
        check_feasible(weights, 0)
        assert weights.sum(axis=0) @ program.cells.areas >= coverage - 1e-9


@pytest.mark.parametrize("coverage", [0, 0.5, 1])
@pytest.mark.parametrize("classes", [1, 5, 20])
def test_live_is_feasible_and_within_half_a_percent_on_its_own(classes, coverage, monkeypatch):
    scores = gaussian_filter(np.random.default_rng(classes).normal(size=(classes, 16, 16)), (0, 1, 1))
    scores = scores / scores.std() - 0.5
    exact = tileviz.decompose(scores, 0.15, coverage)
    monkeypatch.setattr("tileviz.engine.decomposition.exact.solve_exact", None)
    live = tileviz.decompose(scores, 0.15, coverage, solver="live")
    check_feasible(live.weights, coverage)
    assert live.objective == pytest.approx(exact.objective, rel=0.005)


def test_a_tilings_cells_are_joined_by_shared_length():
    cells = regions(parse_mask("rectangle:2x2"), (0, 0, 1, 2))
    assert dict(zip(map(tuple, cells.edges.tolist()), (cells.weights / 48).round(5), strict=True)) == {
        (0, 1): 0.5,
        (0, 2): 0.5,
        (1, 2): 0.5,
    }
    assert cells.areas == pytest.approx([polygon.area for polygon in cells.polygons], abs=1e-5)
    assert cells.at(np.array([[0.2, 0.9], [0.7, 0.2], [0.7, 0.7]])).tolist() == [0, 1, 2]


def test_a_warm_start_is_as_near_the_optimum_in_fewer_steps():
    class Counting(Progress):
        checks = 0

        def check(self):
            self.checks += 1

    scene = gaussian_filter(np.random.default_rng(0).normal(size=(5, 16, 16, 30)), (0, 2, 2, 12))
    warm, cold, start = Counting(), Counting(), WarmStart()
    for scores in np.moveaxis(scene / scene.std(), 3, 0):
        # At a lower γ even a cold start is done by its first check.
        program = Program(scores.reshape(5, -1), grid(16, 16), 0.4, 0)
        solve(program, "live", cold)
        reached = program.objective(solve(program, "live", warm, start))
        assert reached == pytest.approx(program.objective(solve_exact(program)), rel=0.005)
    assert warm.checks < 0.7 * cold.checks


@given(st.integers(0, 999), gammas, coverages)
def test_ruling_out_weights_keeps_the_optimum_even_with_ties(seed, gamma, coverage):
    scores = np.random.default_rng(seed).normal(-1, 2, (3, 20)).round()
    program = Program(scores, grid(4, 5), gamma, coverage)
    expected = textbook_optimum(scores, grid_pairs(4, 5), [1 / 20] * 20, gamma, coverage)
    assert program.objective(solve_exact(program)) == pytest.approx(expected, abs=1e-6)
    assert gamma > 0.05 or contenders(program).mean() < 0.7
