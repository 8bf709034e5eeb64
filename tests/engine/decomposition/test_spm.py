"""LP-SPM against its written-out program, which SciPy's HiGHS solves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from tests.oracles import grid_pairs
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.exact import LinearProgram
from tileviz.engine.decomposition.program import Program
from tileviz.engine.decomposition.pyramid import BANDS, PARTS, QUARTERS, SUB_REGIONS, WHOLE_OBJECT
from tileviz.engine.decomposition.spm import solve_spm
from tileviz.engine.decomposition.transport import equalising_prices

SIDE = 3
CELLS = SIDE * SIDE
WORDS = 12
seeds = st.integers(0, 999)


def variables(*shapes):
    """Return an array for each shape, whose last axis gives each of its entries as a row of the program."""
    sizes = [np.prod(shape) for shape in shapes]
    blocks = np.split(np.eye(sum(sizes)), np.cumsum(sizes)[:-1])
    return [block.reshape(*shape, -1) for block, shape in zip(blocks, shapes, strict=True)]


def written_out(histograms, classifiers, gamma, coverage):
    """Return the optimum as Section 3 prints it, with a variable for each class, sub-region and word."""
    classes = len(classifiers)
    pairs = grid_pairs(SIDE, SIDE)
    weights, jumps, placed = variables(
        (classes, CELLS), (classes, len(pairs)), classifiers[:, SUB_REGIONS].shape
    )
    whole = np.einsum("iv,pix->pvx", histograms, weights)
    gains = np.einsum("pkv,pkvx->x", classifiers[:, SUB_REGIONS], placed)
    gains += np.einsum("pv,pvx->x", classifiers[:, WHOLE_OBJECT], whole)
    gains -= gamma * jumps.sum(axis=(0, 1))

    equalities = []
    for group in (BANDS, QUARTERS):
        every_word_is_placed = placed[:, group].sum(axis=1) - whole
        counts_are_equal = np.diff(placed[:, group].sum(axis=2), axis=1)
        equalities += [*every_word_is_placed, *counts_are_equal]
    equalities = np.vstack(equalities)

    jump_bounds = []
    for edge, (first, second, _) in enumerate(pairs):
        difference = weights[:, first] - weights[:, second]
        jump_bounds += [*(difference - jumps[:, edge]), *(-difference - jumps[:, edge])]
    inequalities = np.vstack([*jump_bounds, weights.sum(axis=0), -weights.sum(axis=(0, 1))])
    limits = np.concatenate([np.zeros(len(jump_bounds)), np.ones(CELLS), [-coverage * CELLS]])
    return -linprog(-gains, inequalities, limits, equalities, np.zeros(len(equalities))).fun


def solved(histograms, classifiers, gamma, coverage):
    """Return LP-SPM's objective, once its weights are known to be feasible."""
    program = Program(classifiers[:, WHOLE_OBJECT] @ histograms.T, grid(SIDE, SIDE), gamma, coverage)
    weights, objective = solve_spm(program, sparse.csr_array(histograms), classifiers[:, SUB_REGIONS])
    assert weights.sum(axis=0).max() <= 1 + 1e-9
    assert weights.sum(axis=0).mean() >= coverage - 1e-9
    return objective


def plain_case(seed, classes):
    random = np.random.default_rng(seed)
    histograms = random.poisson(0.5, (CELLS, WORDS)).astype(float)
    return histograms, random.normal(-0.35, 0.5, (classes, PARTS, WORDS))


@given(seeds, st.integers(1, 3), st.sampled_from([0, 0.3, 2]), st.sampled_from([0, 0.6]))
def test_lp_spm_equals_the_written_out_model(seed, classes, gamma, coverage):
    case = (*plain_case(seed, classes), gamma, coverage)
    assert solved(*case) == pytest.approx(written_out(*case), rel=1e-4, abs=1e-4)


@given(seeds, st.sampled_from([1e-12, 1, 1e12]), st.sampled_from([0, 0.6]))
def test_lp_spm_is_right_on_badly_scaled_programs(seed, scale, coverage):
    """Words' weights span fifteen powers of ten, and cancel but for rounding, as those of rare words do."""
    histograms, classifiers = plain_case(seed, classes=2)
    random = np.random.default_rng(seed)
    classifiers *= 10.0 ** -random.integers(0, 16, WORDS)
    classifiers[:, WHOLE_OBJECT, :3] += 1
    histograms *= random.random(histograms.shape) < 0.5
    expected = written_out(histograms, classifiers, 0.05, coverage)
    found = solved(histograms, classifiers * scale, 0.05 * scale, coverage) / scale
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_glop_is_given_no_coefficient_that_is_only_rounding_noise(monkeypatch):
    """GLOP fails on such coefficients only now and then, on large programs, so look at what it is given."""
    sizes = []
    solve = LinearProgram.solve

    def watched(linear, progress):
        sizes.extend(np.abs(linear.matrix.data))
        return solve(linear, progress)

    monkeypatch.setattr(LinearProgram, "solve", watched)
    classifiers = np.random.default_rng(0).normal(size=(2, PARTS, CELLS))
    classifiers[:, SUB_REGIONS, 0] *= 1e-19
    one_word_a_cell = np.diag([1e-12, *np.ones(CELLS - 1)])
    case = (one_word_a_cell, classifiers, 0.05, 0)
    assert solved(*case) == pytest.approx(written_out(*case), rel=1e-4)
    assert min(sizes) > 1e-9
    assert max(sizes) < 100


@pytest.mark.parametrize("gamma", [1e3, 1e12, 1e308])
def test_any_great_smoothness_gives_the_best_flat_answer(gamma):
    histograms, classifiers = plain_case(0, classes=3)
    expected = written_out(histograms, classifiers, 1e3, 0.6)
    assert solved(histograms, classifiers, gamma, 0.6) == pytest.approx(expected, rel=1e-4)


@given(seeds, st.sampled_from([3, 4]), st.sampled_from([0, 1, 15]))
def test_prices_prove_the_best_equal_sharing_even_with_ties(seed, regions, decimals):
    random = np.random.default_rng(seed)
    counts = random.poisson(2, 30) * 10.0 ** -random.choice([0, 0, 14], 30)
    worth = random.normal(size=(regions, 30)).round(decimals)
    [placed] = variables(worth.shape)
    totals = np.vstack([placed.sum(axis=0), placed.sum(axis=1)])
    wanted = np.append(counts, np.full(regions, counts.sum() / regions))
    expected = -linprog(-worth.ravel(), A_eq=totals, b_eq=wanted).fun

    prices = equalising_prices(counts, worth)
    bound = counts @ (worth - prices[:, None]).max(axis=0) + counts.sum() * prices.mean()
    assert bound == pytest.approx(expected, abs=1e-6)
