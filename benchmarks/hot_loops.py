"""The hot loops, each beside the plain way of doing the same."""

from common import data, header, in_turns, row, timed  # isort: skip

import os
import tempfile
from functools import partial
from unittest.mock import patch

import cv2
import numba
import numpy as np
from ortools.linear_solver import pywraplp

from tileviz.engine.dataset.splits import stratified, training
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import Program
from tileviz.engine.features import sift
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.images import read_image
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import DEFAULT_STEP, FeatureSettings, Recipe
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import FITNESS, RegionScorer
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.pooling import TilePool
from tileviz.engine.tiling.ranking import SortedTilings

SCENES = open_dataset(data("scene15"))
SOME = stratified(SCENES.samples)[:600]
VOCABULARY = obtain_vocabulary(SCENES.samples, FeatureSettings())


def report(work: str, ours: float, baseline: str, theirs: float, goal: str) -> None:
    if theirs > ours:
        ratio = f"{theirs / ours:,.{int(theirs < 20 * ours)}f}× faster"
    else:
        ratio = f"{ours / theirs:.1f}× the time"
    row(work, f"{ours:.3g}", baseline, f"{theirs:.4g}", ratio, goal)


@numba.njit
def algorithm_1(adjacent: np.ndarray) -> int:
    """Visit every set partition, and count those whose parts are connected."""
    tiles = len(adjacent)
    kappa = np.zeros(tiles, np.int64)
    most = np.zeros(tiles, np.int64)
    stack = np.zeros(tiles, np.int64)
    count = 0
    reached, met = np.zeros(tiles, np.bool_), np.zeros(tiles, np.bool_)
    while True:
        reached[:], met[:], connected = False, False, True
        for first in range(tiles):
            if not reached[first]:
                if met[kappa[first]]:
                    connected = False
                    break
                met[kappa[first]], reached[first], stack[0], size = True, True, first, 1
                while size:
                    size -= 1
                    for other in adjacent[stack[size]]:
                        if not reached[other] and kappa[other] == kappa[first]:
                            reached[other], stack[size] = True, other
                            size += 1
        count += connected
        place = tiles - 1
        while place and kappa[place] > most[place - 1]:
            place -= 1
        if not place:
            return count
        kappa[place] += 1
        most[place] = max(kappa[place], most[place])
        kappa[place + 1 :], most[place + 1 :] = 0, most[place]


def listing() -> None:
    mask = parse_mask("rectangle:3x4")
    adjacent = np.array([[*others, tile, tile][:4] for tile, others in enumerate(mask.neighbours)])
    (ours, found), (theirs, count) = in_turns(9, lambda: list_tilings(mask), lambda: algorithm_1(adjacent))
    assert len(found) == count
    report("List rectangle:3x4", ours, "Algorithm 1, compiled", theirs, "100×")


def ranking() -> None:
    mask, fitness = parse_mask("rectangle:4x4"), FITNESS["weighted"]
    pool, tilings = TilePool(mask, 15, len(VOCABULARY)), list_tilings(mask)
    for sample, codes in encode_samples(SOME, VOCABULARY).read(SOME, "", QUIET):
        pool.add(codes.xy, codes.words, codes.mass, [SCENES.classes.index(sample.labels[0])])
    [counts] = pool.counts()
    sides = counts.inside, (counts.total - counts.inside) / np.float32(14)

    def directly(kappa: np.ndarray) -> float:
        regions = np.eye(kappa.max() + 1, dtype=np.float32)[kappa].T
        p, q = ((pooled := regions @ side + 1) / pooled.sum(axis=2, keepdims=True) for side in sides)
        divergences = (p * np.log(2 * p / (p + q)) + q * np.log(2 * q / (p + q))).sum(axis=2) / 2
        return divergences.mean(axis=0) @ regions.mean(axis=1)

    def rank() -> SortedTilings:
        every = list_tilings(mask)
        return SortedTilings.by_fitness(every, RegionScorer(counts, fitness)(every.regions), fitness)

    sample = tilings.memberships()[::3000]
    (ours, _), (theirs, values) = in_turns(3, rank, lambda: list(map(directly, sample)))
    assert np.isclose(
        values[5], RegionScorer(counts, fitness).of_tiling(sample[5].tolist(), mask.areas), rtol=1e-3
    )
    report(
        "List and rank rectangle:4x4",
        ours,
        "Each tiling in NumPy, extrapolated",
        theirs * len(tilings) / len(sample),
        "1,500×",
    )


def dense_sift() -> None:
    pictures = [read_image(sample.path, sift.MAX_PIXELS) for sample in SOME[:30]]
    extractor = cv2.SIFT.create()
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]
    grids = [
        sift.lattice(*(round(side / DEFAULT_STEP) for side in grey.shape[::-1])) * grey.shape[::-1]
        for grey in greys
    ]
    points = [
        [cv2.KeyPoint(x, y, size / 1.5, 0) for size in sift.BIN_SIZES for x, y in each.tolist()]
        for each in grids
    ]
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    (ours, _), (theirs, _) = in_turns(
        3,
        lambda: [len(sift.dense_sift(picture)) for picture in pictures],
        lambda: [len(extractor.compute(*pair)) for pair in zip(greys, points, strict=True)],
    )
    cv2.setNumThreads(threads)
    report("Dense SIFT, 30 images, one thread", ours, "`cv2.SIFT.compute`", theirs, "8×")


def nearest_words() -> None:
    each = [sift.dense_sift(read_image(sample.path, sift.MAX_PIXELS))[1] for sample in SOME[:30]]
    centres = VOCABULARY.centres
    half_squares = np.vecdot(centres, centres) / 2
    (ours, found), (theirs, expected) = in_turns(
        3,
        lambda: [VOCABULARY.nearest(descriptors).ravel() for descriptors in each],
        lambda: [(descriptors @ centres.T - half_squares).argmax(axis=1) for descriptors in each],
    )
    assert np.mean(np.concatenate(found) == np.concatenate(expected)) > 0.9999
    report("Nearest of 1,024 words, 30 images", ours, "Every distance, by a matrix product", theirs, "1.5×")


def words() -> None:
    sizes = [len(codes) for _, codes in encode_samples(SOME, VOCABULARY).read(SOME, "", QUIET)]
    descriptors = np.ones((max(sizes), 128), np.float32)

    def uncached() -> None:
        with patch.dict(os.environ, TILEVIZ_CACHE=tempfile.mkdtemp(dir=folder)):
            encode_samples(SOME, VOCABULARY)

    def products() -> None:
        list(parallel_map(lambda size: (descriptors[:size] @ VOCABULARY.centres.T).shape, sizes))

    with tempfile.TemporaryDirectory() as folder:
        (ours, _), (theirs, _) = in_turns(3, uncached, products)
    report("600 image files to cached words", ours, "The bare matrix products", theirs, "within 2×")


def textbook(program: Program) -> tuple[float, float]:
    """The seconds that GLOP's defaults take to solve it, without building it, and the optimum."""
    solver = pywraplp.Solver.CreateSolver("GLOP")
    weights = np.array([[solver.NumVar(0, 1, "") for _ in scores] for scores in program.scores])
    jumps = []
    for own in weights:
        for first, second in own[program.cells.edges]:
            jumps.append(solver.NumVar(0, solver.infinity(), ""))
            solver.Add(jumps[-1] >= first - second)
            solver.Add(jumps[-1] >= second - first)
    for cell in weights.T:
        solver.Add(solver.Sum(cell) <= 1)
    solver.Add(solver.Sum(weights.ravel()) >= program.coverage * len(program.cells))
    solver.Maximize(solver.Sum((weights * program.scores).ravel()) - program.gamma * solver.Sum(jumps))
    return timed(solver.Solve)[0], solver.Objective().Value()


def exact() -> None:
    voc = open_dataset(data("voc"))
    samples, cells = training(voc.samples), grid(16, 16)
    model = learn_classes(
        encode_samples(samples, obtain_vocabulary(samples, FeatureSettings())), samples, "boxes", Recipe()
    ).model
    scores = [
        model.classifier.scores(model.store.codes(sample), cells)[:5].astype(float) for sample in samples[:10]
    ]
    programs = [Program(each, cells, 0.15, coverage) for each in scores for coverage in (0, 0.5)]
    ours = theirs = 0.0
    for program in programs:
        runs = [(*timed(partial(solve, program, "exact")), *textbook(program)) for _ in range(2)]
        seconds, weights, baseline, optimum = zip(*runs, strict=True)
        assert np.isclose(program.objective(weights[0]), optimum[0], atol=1e-4)
        ours, theirs = ours + min(seconds), theirs + min(baseline)
    report("Exact LP, 5 classes, 20 programs", ours, "GLOP's defaults on the textbook model", theirs, "3×")


if __name__ == "__main__":
    header("Work", "Seconds", "Baseline", "Seconds", "Ratio", "Goal")
    for benchmark in (listing, ranking, dense_sift, nearest_words, words, exact):
        benchmark()
