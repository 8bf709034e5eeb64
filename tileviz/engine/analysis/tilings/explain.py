"""Why tilings rank as they do."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.tilings.repeats import independent_groups
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, sort_tilings
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.price import default_lambda
from tileviz.engine.tiling.ranking import Entry, Ranking

#: The spatial pyramid's levels and the usual hand-made grids, as (columns, rows).
USUAL_GRIDS = {
    (1, 1): "Undivided",
    (2, 2): "2×2 grid",
    (4, 4): "4×4 grid",
    (1, 3): "3 bands",
    (3, 3): "3×3 grid",
    (3, 1): "3 columns",
}
PYRAMID = ((1, 1), (2, 2), (4, 4))

#: Stability compares this many of each size's best tilings, on this many resampled training sets.
_RIVALS = 40
RESAMPLES = 20
_MOST_REGIONS = 32


class ClassBest(NamedTuple):
    """A class's best tiling against the rest, under its own `lam`, and its gain over the undivided frame."""

    name: str
    entry: Entry
    gain: float
    lam: float
    samples: int


def best_by_class(ranked: RankedMask, lam: float | None, progress: Progress = QUIET) -> list[ClassBest]:
    """Find each class's best tiling. Those found so far go out as partial results."""
    comparison = ranked.comparison
    found: list[ClassBest] = []
    for label, name in enumerate(comparison.classes):
        step = progress.step("Ranking for each class", label, len(comparison.classes))
        scorer = ranked.scorer.for_class(label)
        tilings = sort_tilings(scorer, ranked.mask, ranked.tilings.listing, lam, step)
        best = tilings.best()
        price = default_lambda(best, scorer) if lam is None else lam
        entry = Ranking(tilings, price)[0]
        gain = best[entry.regions] - best[1]
        found.append(ClassBest(name, entry, gain, price, len(comparison.members(name))))
        progress.partial(list(found))
    return found


def usual_gains(comparison: Comparison, progress: Progress = QUIET) -> dict[tuple[int, int], float]:
    """Return what each of `USUAL_GRIDS` gains over the undivided frame, whatever the mask."""
    mask = parse_mask("rectangle:12x12")  # All of them are tilings of it.
    scorer = comparison.scorer_on(mask, progress)
    divergences = {shape: scorer.of_tiling(mask.as_grid(*shape) or (), mask.areas) for shape in USUAL_GRIDS}
    undivided = divergences[1, 1]
    return {shape: divergence - undivided for shape, divergence in divergences.items()}


def stability(ranked: RankedMask, progress: Progress = QUIET) -> dict[int, float]:
    """Return, for each size, the share of resampled training sets on which its leader beats its rivals."""
    listing = ranked.tilings.listing
    # For each number of regions, the leader and then its closest rivals.
    contests = {
        size: listing.groups[size][best_first[:_RIVALS]]
        for size, best_first in ranked.tilings.rows.items()
        if size <= _MOST_REGIONS
    }
    used_regions = np.unique(np.concatenate([tilings.ravel() for tilings in contests.values()]))
    groups = independent_groups(ranked.comparison, progress)
    scorers = ranked.comparison.altered_scorers(listing.mask, groups, RESAMPLES, progress, resample=True)

    wins: Counter[int] = Counter()
    for scorer in progress.track("Resampling", scorers):
        by_region = np.zeros(len(listing.regions))
        by_region[used_regions] = scorer(listing.regions[used_regions], progress.silent())
        for size, tilings in contests.items():
            winner = scorer.fitness.over_tilings(by_region, listing.areas, tilings).argmax()
            if winner == 0:
                wins[size] += 1
    return {size: wins[size] / RESAMPLES for size in contests}
