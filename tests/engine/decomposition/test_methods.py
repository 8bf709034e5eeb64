from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.oracles import grid_pairs
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.methods import rounded, solve, split_histogram, vote
from tileviz.engine.decomposition.program import Program


def best_labelling(scores, pairs, gamma):
    """By brute force, with the label 0 for no class."""
    labels = np.array(list(product(range(len(scores) + 1), repeat=scores.shape[1])))
    value = np.vstack([np.zeros(scores.shape[1]), scores])[labels, np.arange(scores.shape[1])].sum(axis=1)
    for i, j, _ in pairs:
        value -= gamma * (labels[:, i] != labels[:, j]) * (1 + ((labels[:, i] > 0) & (labels[:, j] > 0)))
    return value.max()


@pytest.mark.parametrize("shape", [(1, 3, 4), (3, 1, 7), (2, 1, 1)])
def test_trws_is_exact_for_one_class_and_on_chains(shape):
    for seed in range(15):
        scores = np.random.default_rng(seed).normal(size=shape).reshape(shape[0], -1)
        program = Program(scores, grid(*shape[1:]), 0.3, 0)
        assert program.objective(solve(program, "mrf")) == pytest.approx(
            best_labelling(scores, grid_pairs(*shape[1:]), 0.3)
        )


def test_trws_finds_the_optimum_of_small_grids_wherever_the_relaxation_is_tight():
    tight = 0
    for seed in range(30):
        program = Program(np.random.default_rng(seed).normal(size=(2, 9)), grid(3, 3), 0.2, 0)
        best = best_labelling(program.scores, grid_pairs(3, 3), 0.2)
        found = program.objective(solve(program, "mrf"))
        assert found <= best + 1e-9
        if program.objective(solve(program, "exact")) < best + 1e-9:
            tight += 1
            assert found == pytest.approx(best)
    assert tight >= 20


def test_voting_is_the_optimum_without_smoothness():
    program = Program(np.random.default_rng(0).normal(-0.5, 1, (3, 25)), grid(5, 5), 0, 0)
    assert vote(program) == pytest.approx(solve(program, "exact"))


@given(st.integers(0, 999), st.booleans(), st.sampled_from([None, 0]))
def test_histograms_add_up_and_the_residual_is_never_negative(seed, rounding, context):
    random = np.random.default_rng(seed)
    histograms = sparse.csr_array(random.poisson(2, (12, 9)).astype(float))
    weights = np.hstack(
        [np.full((2, 3), 0.5), np.full((2, 3), 0.5 + 1e-13), random.dirichlet([1, 1, 1], 6).T[:2]]
    )
    if rounding:
        weights = rounded(weights, np.ones_like(weights))
        assert weights[:, :6].sum(axis=0).tolist() == [1] * 6
    parts = split_histogram(histograms, weights, context)
    assert parts.min() >= 0
    assert parts.sum(axis=0) == pytest.approx(histograms.sum(axis=0))
    assert context is None or not parts[-1].any()
