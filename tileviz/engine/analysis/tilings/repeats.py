"""Repeat a ranking on altered data, with near-copies, groups and neighbouring windows counted as one."""

from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask
from tileviz.engine.dataset.windows import in_stretches
from tileviz.engine.features.copies.groups import group_numbers
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.chance import SHUFFLES, shuffled_order
from tileviz.engine.tiling.fitness import RegionScorer
from tileviz.engine.tiling.pooling import TilePool, tile_histograms
from tileviz.engine.tiling.search import Search


class Leaders(NamedTuple):
    """The best tiling of each size: their `divergences`, (sizes,), and `memberships`, (sizes, tiles).

    The first has one region, the next two, and so on.
    """

    divergences: np.ndarray
    memberships: np.ndarray


def independent_groups(comparison: Comparison, progress: Progress = QUIET) -> np.ndarray:
    """Return a number for each of the comparison's `ready` samples. Those with one number count as one."""
    return group_numbers(in_stretches(comparison.ready), progress, ignored=comparison.encoded.store.ignored)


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


def bests_by_chance(ranked: RankedMask, groups: np.ndarray, progress: Progress = QUIET) -> np.ndarray:
    """Return the greatest divergence of each size of tiling by chance, as (2, shuffles, sizes).

    The first half is on shifted pictures, and the second under shuffled labels.
    """
    steps = 2 * (1 + SHUFFLES)  # In each half, one pass pools all the copies, and then each is scored.
    upcoming = (progress.step("Measuring chance", step, steps) for step in range(steps))
    halves = []
    for scorers_of in (_shifted_scorers, _relabelled_scorers):
        scorers = scorers_of(ranked, groups, next(upcoming))
        halves.append([leaders_under(scorer, ranked, next(upcoming)).divergences for scorer in scorers])
    return np.array(halves) + _missed_by_a_short_search(ranked, progress.silent())


def _shifted_scorers(ranked: RankedMask, groups: np.ndarray, progress: Progress) -> list[RegionScorer]:
    return ranked.comparison.altered_scorers(ranked.mask, groups, SHUFFLES, progress)


def _relabelled_scorers(ranked: RankedMask, groups: np.ndarray, progress: Progress) -> list[RegionScorer]:
    comparison = ranked.comparison
    labels = [tuple(comparison.labels(sample)) for sample in comparison.ready]
    number_of = {own: number for number, own in enumerate(dict.fromkeys(labels))}
    kinds = np.array([number_of[own] for own in labels])
    random = np.random.default_rng(0)
    orders = [shuffled_order(groups, kinds, random) for _ in range(SHUFFLES)]
    pools = [TilePool(ranked.mask, len(comparison.classes), comparison.words) for _ in orders]
    for place, (_, codes) in enumerate(comparison.encoded.read(comparison.ready, "Pooling words", progress)):
        histograms = tile_histograms(codes, ranked.mask, comparison.words, comparison.softness)
        for pool, order in zip(pools, orders, strict=True):
            pool.add_histograms(histograms, labels[order[place]])
    return [comparison.scorer(counts, 0) for pool in pools for counts in pool.counts()]


def _missed_by_a_short_search(ranked: RankedMask, progress: Progress) -> np.ndarray:
    """Return, for each size, how much more the whole search found on the real pictures than a short one does.

    Altered copies get only a short search, so they are credited with this. Otherwise the longer search
    alone would pass for a layout.
    """
    best = ranked.tilings.best()
    if ranked.exhaustive:
        return np.zeros(len(best))
    whole = np.array([best[size] for size in sorted(best)])
    return (whole - leaders_under(ranked.scorer, ranked, progress).divergences).clip(0)
