"""Search against exhaustive ranking, the largest listable mask, and the time to rank a hand edit."""

from common import data, header, row, timed  # isort: skip

import tracemalloc

import numpy as np

from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, rank_mask
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.ranking import Ranking
from tileviz.engine.tiling.search import Search


def exhaustive(question: Comparison, name: str) -> RankedMask:
    return rank_mask(question, parse_mask(name), list_tilings(parse_mask(name)))


def study(name: str) -> Comparison:
    dataset = open_dataset(data(name))
    vocabulary = obtain_vocabulary(dataset.samples, FeatureSettings())
    question = Comparison(encode_samples(dataset.samples, vocabulary), dataset.samples)
    coarse = exhaustive(question, "rectangle:3x3")
    baseline, ranked = timed(lambda: exhaustive(question, "rectangle:4x4"))
    lam, best = ranked.default_lambda, ranked.ranking()[0]
    found = [Ranking(Search(ranked.mask, ranked.scorer, seed).run(lam), lam)[0] for seed in range(20)]
    cells = [f"{sum(entry.membership == best.membership for entry in found)} of 20"]
    for mask, contained in (("rectangle:6x6", coarse), ("rectangle:8x8", ranked)):
        seconds, finer = timed(lambda mask=mask: rank_mask(question, parse_mask(mask), None, lam=lam))
        margin = finer.ranking(lam)[0].fitness - contained.ranking(lam)[0].fitness
        cells.append(f"{round(margin, 5) + 0.0:+.5f} in {seconds:.1f} s ({seconds / baseline:.1f}×)")
    ranking = ranked.ranking()
    edits = [
        ranking[index].membership for index in np.random.default_rng(0).integers(0, len(ranking), 30).tolist()
    ]
    slowest = max(timed(lambda kappa=kappa: ranking.find(kappa))[0] for kappa in edits)
    row(name, f"{baseline:.1f} s", *cells, f"{1000 * slowest:.0f} ms (1/{baseline / slowest:.0f})")
    return question


def main() -> None:
    header(
        "Data",
        "Baseline: rank all of 4×4",
        "Search finds its optimum",
        "6×6 over the best 3×3",
        "8×8 over the best 4×4",
        "Slowest hand edit",
    )
    scenes = study("scene15")
    study("caltech20")
    peaks = []
    for name in ("rectangle:4x4", "diamond:5x4"):
        tracemalloc.start()
        count = len(exhaustive(scenes, name).ranking())
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print(
        f"\nAll {count:,} tilings of diamond:5x4 take {peaks[1]:.0f} MB at the peak, "
        f"{peaks[1] / peaks[0]:.1f}× rectangle:4x4."
    )


if __name__ == "__main__":
    main()
