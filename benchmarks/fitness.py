"""Does fitness predict classification? Tests the three functions, and the default λ.

Only a development subset is used: the first samples of each class in the fixed stratified order.
"""

from common import data, row  # isort: skip

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC

from tileviz.engine.data.opening import open_dataset
from tileviz.engine.data.splits import stratified
from tileviz.engine.features.kinds import FeatureSettings
from tileviz.engine.progress import QUIET
from tileviz.engine.tiling.chance import LAMBDA_SHARE
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.pooling import TilePool
from tileviz.engine.tiling.ranking import Ranking, SortedTilings
from tileviz.engine.workflows.rank import Question
from tileviz.engine.workflows.words import encode_samples, obtain_vocabulary

SHARES = (0, 1 / 40, LAMBDA_SHARE, 1 / 10)
LISTING = list_tilings(parse_mask("rectangle:4x4"))


def mean_ap(histograms: np.ndarray, labels: np.ndarray, known: int, membership: tuple[int, ...]) -> float:
    """One-against-all SVMs with the Hellinger kernel, learned on the first `known` samples."""
    pooled = (np.eye(max(membership) + 1, dtype=np.float32)[list(membership)].T @ histograms).reshape(
        len(labels), -1
    )
    roots = np.sqrt(pooled / pooled.sum(axis=1, keepdims=True))
    kernel = roots @ roots[:known].T
    scores = []
    for truth in labels == np.unique(labels)[:, None]:
        machine = SVC(kernel="precomputed", C=10).fit(kernel[:known], truth[:known])
        scores.append(average_precision_score(truth[known:], machine.decision_function(kernel[known:])))
    return 100 * float(np.mean(scores))


def study(name: str, classes: int, learn: int, check: int) -> None:
    dataset = open_dataset(data(name))
    samples = [s for s in stratified(dataset.samples) if s.labels[0] in dataset.classes[:classes]]
    samples, known = samples[: classes * (learn + check)], classes * learn
    encoded = encode_samples(samples, obtain_vocabulary(dataset.root, samples[:known], FeatureSettings()))
    histograms = []
    for _, codes in encoded.read(samples, "", QUIET):
        pool = TilePool(LISTING.mask, 0, len(encoded.store.vocabulary))
        pool.add(codes.xy, codes.words, codes.mass, [])
        histograms.append(pool.counts()[0].total)
    arrays = np.array(histograms, np.float32), np.array([sample.labels[0] for sample in samples]), known
    random = np.random.default_rng(0)
    drawn = [
        LISTING.membership(group[random.integers(len(group))])
        for group in LISTING.groups.values()
        for _ in "ab"
    ]
    truth = {kappa: mean_ap(*arrays, kappa) for kappa in {tuple(kappa.tolist()) for kappa in drawn}}
    cells = []
    for title, fitness in FITNESS.items():
        [scorer] = Question(encoded, tuple(samples[:known]), fitness=title).scorers(LISTING.mask)
        tilings = SortedTilings.by_fitness(LISTING, scorer(LISTING.regions), fitness)
        gain = max(tilings.best().values()) - tilings.best()[1]
        for share in SHARES if title == "weighted" else [LAMBDA_SHARE]:
            ranking = Ranking(tilings, share * gain)
            r = np.corrcoef([ranking.find(kappa).fitness for kappa in truth], list(truth.values()))[0, 1]
            cells.append(f"{r:.2f} ({mean_ap(*arrays, ranking[0].membership):.1f}, {ranking[0].regions})")
    row(f"{name}, {classes}×{learn}", *cells)


if __name__ == "__main__":
    row("Data", "weighted, λ = 0", "1/40", "1/20 (default)", "1/10", "authors", "paper")
    row(*["---"] * 7)
    for case in (
        ("scene15", 15, 70, 30),
        ("scene15", 15, 15, 50),
        ("scene15", 6, 8, 60),
        ("caltech20", 20, 15, 10),
    ):
        study(*case)
