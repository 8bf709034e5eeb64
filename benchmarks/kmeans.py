"""Our own k-means beside scikit-learn's, in processor time. The first ranking of a dataset waits for it."""

from common import data, header, row  # isort: skip

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min

from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.vocabulary import _ITERATIONS, DESCRIPTORS_PER_WORD, cluster
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.images import read_image
from tileviz.engine.settings import FeatureSettings

SETTINGS = FeatureSettings(kind="sift")
PICTURES = 60


def some_descriptors() -> np.ndarray:
    """Return as many of scene15's descriptors as a vocabulary is fitted on."""
    samples = stratified(open_dataset(data("scene15")).samples)[:PICTURES]
    described = [KINDS["sift"].describe(read_image(sample.path), SETTINGS) for sample in samples]
    descriptors = np.concatenate([each.descriptors for each in described])
    return np.random.default_rng(0).permutation(descriptors)[: SETTINGS.words * DESCRIPTORS_PER_WORD]


def by_scikit_learn(descriptors: np.ndarray, words: int) -> np.ndarray:
    model = KMeans(words, init="random", n_init=1, max_iter=_ITERATIONS, random_state=0)
    return model.fit(descriptors).cluster_centers_


def measure(find_centres: Callable[[], np.ndarray], descriptors: np.ndarray) -> tuple[float, float]:
    """Return the processor's seconds, and the mean squared distance to the nearest centre."""
    start = time.process_time()
    centres = find_centres()
    seconds = time.process_time() - start
    _, distances = pairwise_distances_argmin_min(descriptors, centres)
    return seconds, float(np.square(distances).mean())


def main() -> None:
    descriptors = some_descriptors()
    ours, our_error = measure(partial(cluster, descriptors, SETTINGS.words), descriptors)
    theirs, their_error = measure(partial(by_scikit_learn, descriptors, SETTINGS.words), descriptors)
    header("k-means", "Processor seconds", "Ratio to ours", "Mean squared distance")
    row("Ours", f"{ours:.1f}", "1.0", f"{our_error:.4f}")
    row("scikit-learn", f"{theirs:.1f}", f"{theirs / ours:.1f}", f"{their_error:.4f}")


if __name__ == "__main__":
    main()
