"""Which default λ makes fitness predict classification best? On training pictures only.

Those are the first random split's. A tiling's MAP comes from ten-fold cross-validation within them.
Each cell gives Pearson's r and, for the fittest tiling, its MAP and its number of regions.
"""

from common import data, header, row  # isort: skip

from functools import cache

import numpy as np

from tileviz.engine.analysis.tilings.cached import with_softness
from tileviz.engine.analysis.tilings.pooler import Pooler
from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.dataset.splits import folds, random_split
from tileviz.engine.evaluation.metrics import score
from tileviz.engine.evaluation.selection import histogram_kernel, unseen_scores
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Tiling

SHARES = (0, 1 / 40, 1 / 20, 1 / 10)
LISTING = list_tilings(parse_mask("rectangle:4x4"))


def study(name: str, per_class: int) -> None:
    dataset = open_dataset(data(name))
    samples = tuple(random_split(dataset.samples, 0, per_class)[0])
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings()))
    truth = np.array([[c in s.labels for c in dataset.classes] for s in samples])
    comparison = with_softness(Comparison(encoded, samples, edges="soft"))
    pooled = Pooler(encoded, samples, comparison.softness)

    @cache
    def mean_ap(membership: tuple[int, ...]) -> float:
        kernel = histogram_kernel(pooled(Tiling(LISTING.mask.name, membership), QUIET))
        return score(truth, unseen_scores(kernel, truth, np.array(folds(samples, 10)))).values["map"]

    random = np.random.default_rng(1)
    drawn = {
        tuple(LISTING.membership(random.choice(group)).tolist())
        for group in LISTING.groups.values()
        for _ in range(2)
    }
    ranked, cells = rank_mask(comparison, LISTING.mask, LISTING), []
    gain = max(ranked.tilings.best().values()) - ranked.tilings.best()[1]
    for lam in (*(share * gain for share in SHARES), None):
        ranking = ranked.ranking(lam)
        r = np.corrcoef([(ranking.find(kappa).fitness, mean_ap(kappa)) for kappa in drawn], rowvar=False)[
            0, 1
        ]
        cells.append(f"{r:.2f} ({mean_ap(ranking[0].membership):.1f}, {ranking[0].regions})")
    row(f"{name}, {per_class} a class", *cells)


if __name__ == "__main__":
    header("λ ÷ the greatest gain", *(f"1/{1 / share:.0f}" if share else 0 for share in SHARES), "Default")
    for case in (("scene15", 100), ("caltech20", 25)):
        study(*case)
