"""Outlines on the fine grid, and the priors."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from scipy.optimize import linprog

from tileviz.engine.dataset.model import Paint
from tileviz.engine.decomposition import methods, outlines
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.evidence import probabilities
from tileviz.engine.decomposition.exact import solve_exact
from tileviz.engine.decomposition.fine_grid import solve_fine
from tileviz.engine.decomposition.program import Program
from tileviz.engine.decomposition.segmentation import Segmentation
from tileviz.engine.errors import UserError

SIZE = (160, 120)
ANY_SHARE = (0, 1)


def star():
    """A star whose points are far finer than the 8×6 scores that tell roughly where it is."""
    ys, xs = np.mgrid[:120, :160]
    inside = np.hypot(xs - 80, ys - 60) < 38 + 12 * np.cos(5 * np.arctan2(ys - 60, xs - 80))
    noise = np.random.default_rng(0).normal(0, 4, (120, 160, 3))
    picture = (np.where(inside[..., None], (200, 60, 50), (70, 140, 90)) + noise).astype(np.uint8)
    shares = cv2.resize(inside.astype(np.float32), (8, 6), interpolation=cv2.INTER_AREA)
    return picture, inside, probabilities(cv2.resize((shares - 0.5) / 2, SIZE)[None])


def outline_of(picture, likelihoods, gamma=0.05, ranges=(ANY_SHARE, ANY_SHARE), size=SIZE):
    in_play, strengths = outlines.solve_outlines(likelihoods, picture, gamma, np.array(ranges))
    layers = {(None, "star")[layer]: strength for layer, strength in zip(in_play, strengths, strict=True)}
    return Segmentation.of_strongest(("star",), layers, min(size, (1024, 768)), size)


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def test_an_outline_follows_edges_that_the_scores_are_too_coarse_for():
    picture, inside, likelihoods = star()
    blind = iou(outline_of(np.zeros_like(picture), likelihoods).label_image() == 1, inside)
    assert blind < 0.85
    assert iou(outline_of(picture, likelihoods).label_image() == 1, inside) > 0.95


@pytest.mark.parametrize(("rows", "columns"), [(9, 12), (1, 7), (7, 1), (2, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_the_fine_solver_reaches_the_exact_optimum_of_the_same_program(rows, columns, seed):
    random = np.random.default_rng(seed)
    scores = random.uniform(-1, 1, (3, rows, columns))
    capacities = 0.15 * outlines.edge_weights(random.integers(0, 255, (rows, columns, 3), np.uint8))
    direction, row, column = np.nonzero(capacities)
    down, right = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])[direction].T
    edges = np.column_stack([row * columns + column, (row + down) * columns + column + right])
    assert {*map(frozenset, edges.tolist())} == {*map(frozenset, grid(rows, columns).edges.tolist())}
    cells = replace(
        grid(rows, columns), edges=edges, weights=capacities[direction, row, column].astype(float)
    )
    program = Program(scores.reshape(3, -1), cells, 1, 0)

    weights = solve_fine(scores, capacities, np.zeros_like(scores)).reshape(3, -1)
    assert weights.min() >= 0 and weights.sum(axis=0).max() <= 1 + 1e-5
    assert program.objective(weights) == pytest.approx(program.objective(solve_exact(program)), rel=0.005)


@pytest.mark.parametrize("size", [(160, 120), (333, 251), (3001, 2250)])
def test_areas_count_the_label_image_and_agree_with_the_polygons(size):
    picture, _, likelihoods = star()
    outline = outline_of(picture, likelihoods, size=size)
    image = outline.label_image()
    assert image.shape == size[::-1]
    assert outline.areas == {"star": (image == 1).sum()}
    shape = outline.outline("star")
    assert shape.is_valid and shape.contains(shapely.Point(0.5, 0.5))
    assert shape.area == pytest.approx((image == 1).mean(), rel=0.01)


@pytest.mark.parametrize(
    ("ranges", "share"),
    [((ANY_SHARE, (0, 0.1)), 0.1), ((ANY_SHARE, (0.6, 1)), 0.6), (((0, 0.5), ANY_SHARE), 0.5)],
)
def test_an_outline_keeps_to_a_range_and_to_the_coverage(ranges, share):
    picture, _, likelihoods = star()
    image = outline_of(picture, likelihoods, ranges=ranges).label_image()
    assert (image == 1).mean() == pytest.approx(share, abs=0.01)


def test_paint_overrules_an_outline_at_any_smoothness():
    picture, _, likelihoods = star()
    paint = [Paint("star", ((0, 5), (10, 5)), 9), Paint(None, ((75, 60), (85, 60)), 9)]
    for gamma in (0.05, 1e300):
        image = outline_of(picture, likelihoods, gamma).painted(paint, SIZE).label_image()
        assert image[:10, :10].all() and not image[55:65, 75:85].any()


def written_out(program):
    """The optimum by HiGHS, from a plain statement of the program with a slack for each |difference|."""
    classes, cells = program.scores.shape
    edges = program.cells.edges
    incidence = np.eye(cells)[edges[:, 0]] - np.eye(cells)[edges[:, 1]]
    differences = np.kron(np.eye(classes), incidence)
    slacks = np.eye(len(differences))
    shares = np.kron(np.eye(classes), program.cells.areas)
    on_weights = np.vstack([np.tile(np.eye(cells), classes), shares, -shares, -shares.sum(axis=0)])
    matrix = np.block(
        [
            [differences, -slacks],
            [-differences, -slacks],
            [on_weights, np.zeros((len(on_weights), len(slacks)))],
        ]
    )
    least, most = program.ranges.T
    limits = np.concatenate([np.zeros(2 * len(slacks)), np.ones(cells), most, -least, [-program.coverage]])
    return -linprog(
        np.concatenate([-program.scores.ravel(), np.full(len(slacks), program.gamma)]), matrix, limits
    ).fun


@pytest.mark.parametrize("solver", methods.SOLVERS)
@pytest.mark.parametrize(("seed", "gamma"), [(0, 0), (1, 0.1), (2, 0.3), (3, 1e4)])
def test_ranges_of_shares_give_the_optimum_of_another_solver(seed, gamma, solver):
    scores = np.random.default_rng(seed).normal(size=(3, 20)) + np.array([[1], [-2], [0]])
    ranges = np.array([(0, 0.15), (0.33, 0.5), ANY_SHARE])
    program = Program(scores, grid(4, 5), gamma, 0.7, ranges=ranges)
    weights = methods.solve(program, solver)
    assert program.objective(weights) == pytest.approx(written_out(program), abs=1e-5)
    assert weights.mean(axis=1)[:2] == pytest.approx([0.15, 0.33])


def test_ranges_that_leave_no_room_for_the_coverage_are_refused():
    with pytest.raises(UserError, match="allow only 20%"):
        Program(np.ones((1, 4)), grid(2, 2), 0, 0.5, ranges=np.array([[0, 0.2]]))


def test_the_pull_to_the_centre_favours_the_middle_and_adds_nothing_in_all():
    centrality = grid(9, 9).centrality
    assert centrality.argmax() == 40
    assert centrality.mean() == pytest.approx(0, abs=1e-3)
