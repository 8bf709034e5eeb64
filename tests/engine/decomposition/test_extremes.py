"""Extreme but finite numbers get the right answer or a plain message, from every solver."""

import numpy as np
import pytest

import tileviz
from tests.oracles import grid_pairs, textbook_optimum
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.exact import LinearProgram
from tileviz.engine.decomposition.methods import SOLVERS, solve, vote
from tileviz.engine.decomposition.program import Program
from tileviz.engine.errors import UserError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SIDE = 4
SCORES = np.random.default_rng(3).normal(0.1, 1, (3, SIDE, SIDE))
BY_CELL = SCORES.reshape(len(SCORES), -1)
#: At this γ the best weights for `SCORES` are already as smooth as they can be.
RIGID = 1e3


def optimum(scores, gamma, coverage):
    areas = np.full(SIDE**2, 1 / SIDE**2)
    return textbook_optimum(scores, grid_pairs(SIDE, SIDE), areas, gamma, coverage)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("scale", [1e-310, 1e-200, 1e-40, 1e40, 1e300])
def test_any_scale_of_the_whole_program_gives_the_optimum(solver, scale):
    found = tileviz.decompose(SCORES * scale, 0.1 * scale, 0.5, solver)
    assert found.objective / scale == pytest.approx(optimum(BY_CELL, 0.1, 0.5), rel=0.005)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shift", [0, -2])
@pytest.mark.parametrize(
    ("scale", "gamma"), [(1, 10), (1, 1e6), (1, 1e15), (1, 1e308), (1e-300, 0.05), (1e-300, 1e308)]
)
def test_a_smoothness_that_dwarfs_the_scores_gives_the_best_flat_answer(solver, shift, scale, gamma):
    found = tileviz.decompose((SCORES + shift) * scale, gamma, 0.3, solver)
    assert found.objective / scale == pytest.approx(optimum(BY_CELL + shift, RIGID, 0.3), rel=0.005)


def test_a_rigid_mrf_takes_the_class_with_the_best_total():
    program = Program(BY_CELL, grid(SIDE, SIDE), 1e308, 0)
    assert program.objective(solve(program, "mrf")) == pytest.approx(BY_CELL.sum(axis=1).max())


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_objective_that_overflows_is_refused(solver):
    with pytest.raises(ValueError, match="too large to compute"):
        tileviz.decompose(np.full((2, 3, 3), 1e308), solver=solver)


def test_voting_cannot_smooth_so_its_objective_overflows():
    program = Program(BY_CELL, grid(SIDE, SIDE), 1e308, 0)
    with pytest.raises(UserError, match="Lower the smoothness"):
        program.objective(vote(program))


def test_a_failure_inside_glop_is_a_plain_message():
    one = np.ones(1)
    impossible = LinearProgram(gains=one, matrix=np.ones((1, 1)), limits=-one, lower=0 * one, upper=one)
    with pytest.raises(UserError, match="found no optimum"):
        impossible.solve()
