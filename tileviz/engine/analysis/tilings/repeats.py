"""Repeat a ranking on altered data, with near-copies, groups and neighbouring windows counted as one."""

from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask
from tileviz.engine.dataset.windows import in_stretches
from tileviz.engine.features.copies.groups import group_numbers
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.chance import SHUFFLES
from tileviz.engine.tiling.fitness import RegionScorer
from tileviz.engine.tiling.search import Search


class Leaders(NamedTuple):
    """The best tiling of each size: their `divergences`, (sizes,), and `memberships`, (sizes, tiles).

    The first has one region, the next two, and so on.
    """

    divergences: np.ndarray
    memberships: np.ndarray


def independent_groups(comparison: Comparison, progress: Progress = QUIET) -> np.ndarray:
    """Return a number for each of the comparison's `ready` samples. Those with one number count as one."""
    return group_numbers(in_stretches(comparison.ready), progress)


def leaders_under(scorer: RegionScorer, ranked: RankedMask, progress: Progress = QUIET) -> Leaders:
    """Return a ranked mask's leaders under another scorer: by a short search, if it is not listed."""
    listing = ranked.tilings.listing
    if not listing.complete:
        listing = Search(ranked.mask, scorer, short=True).run(ranked.default_lambda, progress).listing
    by_region = scorer(listing.regions, progress)
    divergences = []
    memberships = []
    for size in sorted(listing.groups):
        group = listing.groups[size]
        scores = scorer.fitness.over_tilings(by_region, listing.areas, group)
        best = scores.argmax()
        divergences.append(scores[best])
        memberships.append(listing.membership(group[best]))
    return Leaders(np.array(divergences), np.array(memberships))


def shuffled_bests(ranked: RankedMask, groups: np.ndarray, progress: Progress = QUIET) -> np.ndarray:
    """Return the greatest divergence of each size of tiling on shifted pictures, as (shuffles, sizes)."""
    stage = "Measuring chance"
    steps = 1 + SHUFFLES  # One pass pools all the shuffles, and then each is scored.
    scorers = ranked.comparison.altered_scorers(ranked.mask, groups, SHUFFLES, progress.step(stage, 0, steps))
    rows = [
        leaders_under(scorer, ranked, progress.step(stage, step, steps)).divergences
        for step, scorer in enumerate(scorers, 1)
    ]
    return np.array(rows) + _missed_by_a_short_search(ranked, progress.silent())


def _missed_by_a_short_search(ranked: RankedMask, progress: Progress) -> np.ndarray:
    """Return, for each size, how much more the whole search found on the real pictures than a short one does.

    Shifted pictures get only a short search, so they are credited with this. Otherwise the longer search
    alone would pass for a layout.
    """
    best = ranked.tilings.best()
    if ranked.exhaustive:
        return np.zeros(len(best))
    whole = np.array([best[size] for size in sorted(best)])
    return (whole - leaders_under(ranked.scorer, ranked, progress).divergences).clip(0)
