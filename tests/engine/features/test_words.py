"""The search for the nearest words, and k-means, against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.fft import idct
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from tileviz.engine.features.vocabulary import Vocabulary, cluster
from tileviz.engine.settings import FeatureSettings


def nearest(centres, descriptors, count=1):
    return Vocabulary(FeatureSettings(), centres, ()).nearest(descriptors, count)


def vectors(random, count, dimensions, decay):
    """Vectors whose spread falls by `decay` from one direction to the next, so that sketches say much."""
    along_axes = random.normal(size=(count, dimensions)) * decay ** np.arange(dimensions)
    turned = idct(along_axes, norm="ortho")
    return (turned + 1).astype(np.float32)


def test_words_are_the_nearest_centres():
    random = np.random.default_rng(0)
    centres, descriptors = random.random((50, 128), np.float32), random.random((1100, 128), np.float32)
    assert (nearest(centres, descriptors, 3) == cdist(descriptors, centres).argsort(axis=1)[:, :3]).all()


@pytest.mark.parametrize("decay", [0.5, 0.97, 1])
@pytest.mark.parametrize(
    ("words", "dimensions"), [(1, 128), (5, 1), (16, 3), (333, 128), (64, 384), (40, 4096)]
)
def test_no_nearer_word_is_ever_ruled_out(words, dimensions, decay):
    random = np.random.default_rng([words, dimensions])
    centres = vectors(random, words, dimensions, decay)
    descriptors = np.vstack([vectors(random, 1500, dimensions, decay), centres, 0 * centres[:1]])
    distances = cdist(descriptors, centres)
    for count in {1, min(words, 5)}:
        found = nearest(centres, descriptors, count).astype(int)
        expected = np.sort(distances)[:, :count]
        assert np.allclose(np.take_along_axis(distances, found, axis=1), expected, rtol=1e-5, atol=0)
        assert all(len(set(row)) == count for row in found.tolist())


def test_a_tie_goes_to_the_lower_word_and_no_descriptors_get_no_words():
    centres = np.tile(np.eye(8, dtype=np.float32), (5, 1))
    assert nearest(centres, centres[8:16], 2).tolist() == [[word, word + 8] for word in range(8)]
    assert nearest(centres, centres[:0], 2).shape == (0, 2)


def test_the_centres_are_those_of_scikit_learns_k_means():
    points = vectors(np.random.default_rng(1), 5000, 32, decay=0.8)
    start = points[np.random.default_rng(0).permutation(len(points))[:20]]
    means = KMeans(20, init=start, n_init=1, max_iter=12, tol=0).fit(points)
    assert np.abs(cluster(points, 20) - means.cluster_centers_).max() < 0.02
    assert np.abs(start - means.cluster_centers_).max() > 0.2


def test_there_are_no_more_words_than_distinct_descriptors():
    points = np.tile(np.eye(3, 128, dtype=np.float32), (40, 1))
    assert sorted(cluster(points, 16).argmax(axis=1)) == [0, 1, 2]
