from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.tiling.fitness import FITNESS, RegionScorer, TileCounts
from tileviz.engine.tiling.price import default_lambda, noise_price

WORDS = 12
NO_PATCHES = np.empty((1, 1, 1, 0), np.uint16)


def scattered(points, samples=20, weighted=False):
    """Return samples whose words and places are all drawn at random."""
    random = np.random.default_rng(points)
    pictures = []
    for _ in range(samples):
        xy = random.integers(0, POSITIONS, (points, 2), np.uint16)
        words = random.integers(0, WORDS, points, np.uint16)
        weights = random.random(points, np.float32) if weighted else None
        pictures.append(Codes(xy, words, NO_PATCHES, weights))
    return pictures


def mean_divergence_from_the_mean(pictures, side):
    shares = []
    for codes in pictures:
        entries = np.column_stack([codes.positions, codes.words])
        limits = [(0, 1), (0, 1), (0, WORDS)]
        counts, _ = np.histogramdd(entries, (side, side, WORDS), limits, weights=codes.mass)
        shares.append(counts.ravel() / counts.sum())
    mean = np.mean(shares, axis=0)
    return np.mean([jensenshannon(own, mean) ** 2 for own in shares])


@pytest.mark.parametrize("weighted", [False, True])
def test_the_price_agrees_with_scipy(weighted):
    pictures = [*scattered(30, weighted=weighted), *scattered(400, weighted=weighted)]
    added = mean_divergence_from_the_mean(pictures, 4) - mean_divergence_from_the_mean(pictures, 1)
    assert noise_price(pictures, WORDS) == pytest.approx(0.12 * added / 15, rel=1e-4)


def test_fewer_points_cost_more():
    prices = [noise_price(scattered(points), WORDS) for points in (30, 120, 480, 1920)]
    assert all(fewer > 1.3 * more > 0 for fewer, more in pairwise(prices))


def test_samples_that_are_all_alike_cost_nothing():
    assert noise_price(scattered(50, samples=1) * 5, WORDS) == pytest.approx(0, abs=1e-8)


def test_unused_words_and_the_order_of_samples_change_nothing():
    pictures = scattered(50)
    assert noise_price(pictures[::-1], 5 * WORDS) == pytest.approx(noise_price(pictures, WORDS), rel=1e-4)


def test_a_sample_without_points_has_a_finite_price():
    assert 0 < noise_price([*scattered(50), *scattered(0, samples=1)], WORDS) < 1


@pytest.mark.parametrize(
    ("fitness", "gain", "expected"),
    [
        ("weighted", 0.02, 0.0043),  # The noise's price is more than a twentieth of the gain.
        ("weighted", 0.4, 0.02),
        ("authors", 0.02, 0.001),  # The other fitnesses do not pay for noise.
        ("paper", 0.02, 0.001),
        ("joint", 0.02, 0.002),
    ],
)
def test_the_default_lambda_is_a_share_of_the_gain_or_the_price_of_noise(fitness, gain, expected):
    inside = np.ones((2, 1, WORDS))
    counts = TileCounts(inside, inside.sum(axis=0), np.ones(2), 2, np.ones(1))
    scorer = RegionScorer(counts, FITNESS[fitness], least_price=0.00432)
    assert default_lambda({1: 0.1, 2: 0.1 + gain, 3: 0.1}, scorer) == expected
