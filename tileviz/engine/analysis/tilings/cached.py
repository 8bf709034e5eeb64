"""Keep the latest rankings and what is said of them in the cache, so that reopened work is ranked at once."""

import io
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tileviz.engine.analysis.tilings.repeats import bests_by_chance, independent_groups
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, rank_mask
from tileviz.engine.analysis.tilings.softness import USUAL_WIDTH, softness_for, trial_samples
from tileviz.engine.errors import UserError
from tileviz.engine.features.fingerprints import fingerprint
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.fitness import TileCounts
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import SortedTilings

#: Raise this whenever pooling, fitness, prices, chance or the estimates change, since it is in every key.
REVISION = 9
#: This many entries are kept for each vocabulary.
KEPT = 48
_LARGEST_BYTES = 16_000_000


def entry_for(what: object, comparison: Comparison, listing: Listing | None, progress: Progress) -> Path:
    """Name a cache entry by `what` it holds and all that it depends on. With no `listing`, masks share it."""
    store = comparison.encoded.store
    samples = [
        (sample.id, fingerprint(sample), sample.classes(comparison.source))
        for sample in progress.track("Looking in the cache", comparison.ready)
    ]
    settings = (comparison.classes, comparison.fitness, comparison.target, comparison.softness, store.ignored)
    tilings = (listing.mask.name, np.packbits(listing.regions).tobytes()) if listing is not None else ()
    name = key(what, REVISION, settings, *tilings, samples)
    return _folder(comparison) / name


def _folder(comparison: Comparison) -> Path:
    return cache_root() / "rankings" / comparison.encoded.store.vocabulary.digest


def read_or_compute(entry: Path, compute: Callable[[], Sequence[ArrayLike]]) -> list[np.ndarray]:
    if (saved := read_entry(entry)) is not None:
        return list(np.load(io.BytesIO(saved)).values())
    arrays = [np.asarray(values) for values in compute()]
    if sum(array.nbytes for array in arrays) <= _LARGEST_BYTES:
        stream = io.BytesIO()
        np.savez(stream, *arrays)
        with suppress(UserError, OSError):  # The result is good even if it cannot be kept.
            write_entry(entry, stream.getvalue())
            oldest_first = sorted(entry.parent.glob("[!.]*"), key=os.path.getmtime)
            for old in oldest_first[:-KEPT]:
                old.unlink()
    return arrays


def with_softness(comparison: Comparison, progress: Progress = QUIET) -> Comparison:
    """Return the comparison with the width of its soft edges chosen, unless it has one or they are hard."""
    if comparison.edges == "hard" or comparison.softness:
        return comparison
    if comparison.encoded.provisional:
        return replace(comparison, softness=USUAL_WIDTH)
    store = comparison.encoded.store
    samples = [
        (sample.id, fingerprint(sample), sample.group, sample.classes(comparison.source))
        for sample in trial_samples(comparison.ready)
    ]
    name = key("softness", REVISION, comparison.classes, store.ignored, samples)
    [softness] = read_or_compute(_folder(comparison) / name, lambda: [softness_for(comparison, progress)])
    return replace(comparison, softness=float(softness))


def cached_ranking(
    comparison: Comparison,
    mask: Mask,
    listing: Listing | None,
    lam: float | None = None,
    progress: Progress = QUIET,
) -> RankedMask:
    """Return what `rank_mask` would, from the cache if it can. Searches and provisional ones are not kept."""
    comparison = with_softness(comparison, progress)
    if listing is None or comparison.encoded.provisional:
        return rank_mask(comparison, mask, listing, lam, progress)

    def compute() -> list[ArrayLike]:
        counts = comparison.counts(mask, progress)
        by_region = comparison.scorer(counts, comparison.noise)(listing.regions, progress)
        return [counts.inside, counts.total, counts.sizes, counts.samples, comparison.noise, by_region]

    entry = entry_for("ranking", comparison, listing, progress)
    inside, total, sizes, samples, noise, by_region = read_or_compute(entry, compute)
    scorer = comparison.scorer(TileCounts(inside, total, sizes, float(samples), mask.areas), float(noise))
    return RankedMask(comparison, scorer, SortedTilings.by_fitness(listing, by_region, scorer.fitness))


def with_chance(ranked: RankedMask, progress: Progress = QUIET) -> RankedMask:
    """Return the ranking with its chance level, where that can be measured."""
    comparison = ranked.comparison
    if comparison.encoded.provisional or not ranked.can_measure_chance:
        return ranked
    groups = independent_groups(comparison, progress)
    best = ranked.tilings.best()
    entry = entry_for(("chance", groups.tobytes(), best), comparison, ranked.tilings.listing, progress)
    [halves] = read_or_compute(entry, lambda: [bests_by_chance(ranked, groups, progress)])
    shuffled, relabelled = (
        tuple(dict(zip(sorted(best), row, strict=True)) for row in rows) for rows in halves.tolist()
    )
    checked = replace(ranked, shuffled=shuffled, relabelled=relabelled, independent=len(np.unique(groups)))
    checked.gain()  # Its first call imports SciPy, which must not happen on the window's thread.
    return checked
